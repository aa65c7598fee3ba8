"""API keys. Only a key's hash is stored, so the key itself is shown once."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import timedelta

from onewell.auth.principal import Principal, Role
from onewell.core.errors import Invalid, NotFound, Unauthenticated
from onewell.core.json import Json
from onewell.osdu.acl import check_group, default_acl, parse_partition
from onewell.storage.documents import Documents, Put
from onewell.storage.ports import Backend

_KEY = re.compile(r"ow_([0-9a-f]{12})_[0-9a-f]{64}")
_NAME = "keys"
_INVITATIONS = "invitations"

WORKING_DAY = timedelta(hours=12)
"""How long an invitation stays open, and then how long the key that it gave lasts."""


class ApiKeys:
    def __init__(self, backend: Backend) -> None:
        self._documents = Documents(backend, partition="")
        self._clock = backend.clock

    def create(
        self,
        role: Role,
        partitions: Sequence[str],
        groups: Sequence[str] = (),
        email: str | None = None,
        lasting: timedelta | None = None,
    ) -> str:
        partitions = [parse_partition(partition) for partition in partitions]
        try:
            named = [check_group(group).lower() for group in groups]
        except ValueError as error:
            raise Invalid("group", str(error)) from error
        usual = [group for name in partitions for members in default_acl(name).values() for group in members]
        id = secrets.token_hex(6)
        key = f"ow_{id}_{secrets.token_hex(32)}"
        holder = Principal(email or f"key-{id}@onewell.local", role, tuple(partitions), frozenset(named or usual))
        created = self._clock().isoformat(timespec="seconds")
        self._keep(_NAME, id, {"hash": _hash(key), "created": created, **holder.to_json()}, lasting)
        return key

    def invite(self, partition: str, email: str) -> str:
        """A secret that can be exchanged, once, for an admin's key."""
        secret = secrets.token_urlsafe(32)
        self._keep(_INVITATIONS, _hash(secret), {"partition": parse_partition(partition), "email": email}, WORKING_DAY)
        return secret

    def redeem(self, secret: str) -> str:
        id = _hash(secret)
        revision, invited = self._documents.get(_INVITATIONS, id) or (0, None)
        if not (invited and self._is_current(invited) and self._documents.put(Put(_INVITATIONS, id, None, revision))):
            raise Unauthenticated("this link has been used or has expired; `onewell serve` prints a new one")
        return self.create(Role.admin, [invited["partition"]], email=invited["email"], lasting=WORKING_DAY)

    def authenticate(self, key: str) -> Principal:
        if match := _KEY.fullmatch(key):
            stored = self._documents.get(_NAME, match[1])
            if stored and hmac.compare_digest(stored.value["hash"], _hash(match[0])) and self._is_current(stored.value):
                return Principal.from_json(stored.value)
        raise Unauthenticated("send a valid key in the header 'Authorization: Bearer KEY'")

    def all(self) -> list[Json]:
        return [
            {"id": id, "created": stored["created"], **Principal.from_json(stored).to_json()}
            for id, (_, stored) in self._documents.parts(_NAME)
            if self._is_current(stored)
        ]

    def revoke(self, id_or_key: str) -> None:
        match = _KEY.fullmatch(id_or_key)
        id = match[1] if match else id_or_key
        if id not in {key["id"] for key in self.all()}:
            raise NotFound("there is no such key; `onewell key list` shows the ids")
        self._documents.put(Put(_NAME, id, None))

    def _keep(self, name: str, id: str, value: Json, lasting: timedelta | None) -> None:
        if lasting:
            value = {**value, "expires": (self._clock() + lasting).timestamp()}
        self._documents.put(Put(name, id, value, keep_seconds=int(lasting.total_seconds()) if lasting else None))

    def _is_current(self, stored: Json) -> bool:
        """The store removes what has expired, but only some time later."""
        return "expires" not in stored or self._clock().timestamp() < stored["expires"]


def _hash(key: str) -> str:
    # A key is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
