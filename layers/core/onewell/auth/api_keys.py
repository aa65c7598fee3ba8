"""API keys. Only a key's hash is stored, so the key itself is shown once."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import NotRequired, TypedDict, cast

from onewell.auth.principal import Principal, PrincipalJson, Role
from onewell.core.errors import Invalid, NotFound, Unauthenticated
from onewell.osdu.acl import check_group, default_acl, parse_partition
from onewell.storage import keys
from onewell.storage.documents import Documents, Put
from onewell.storage.ports import Backend

_KEY = re.compile(r"ow_([0-9a-f]{12})_[0-9a-f]{64}")

WORKING_DAY = timedelta(hours=12)
"""How long an invitation stays open, and then how long the key that it gave lasts."""


class StoredKey(PrincipalJson):
    """An API key's hash, with the caller that the key stands for."""

    hash: str
    created: str
    expires: NotRequired[float]
    """In epoch seconds."""


class StoredInvitation(TypedDict):
    """An invitation, stored under the hash of its secret."""

    partition: str
    email: str
    expires: NotRequired[float]
    """In epoch seconds."""


class KeySummary(PrincipalJson):
    """An API key, as it is listed."""

    id: str
    created: str


class ApiKeys:
    """The API keys and invitations of the whole installation."""

    def __init__(self, backend: Backend) -> None:
        self._documents = Documents(backend, keys.SHARED)
        self._clock = backend.clock

    def create(
        self,
        role: Role,
        partitions: Sequence[str],
        groups: Sequence[str] = (),
        email: str | None = None,
        lifetime: timedelta | None = None,
    ) -> str:
        """Make a key, and return it. Without `groups`, it is in those of its partitions' default ACLs."""
        partitions = [parse_partition(partition) for partition in partitions]
        try:
            given_groups = [check_group(group).lower() for group in groups]
        except ValueError as error:
            raise Invalid("group", str(error)) from error
        default_groups = [group for acl in map(default_acl, partitions) for group in (*acl["viewers"], *acl["owners"])]
        id = secrets.token_hex(6)
        key = f"ow_{id}_{secrets.token_hex(32)}"
        member_of = frozenset(given_groups or default_groups)
        holder = Principal(email or f"key-{id}@onewell.local", role, tuple(partitions), member_of)
        stored = cast("StoredKey", holder.to_json())
        stored["hash"], stored["created"] = _hash(key), self._clock().isoformat(timespec="seconds")
        self._save(keys.API_KEYS, id, stored, lifetime)
        return key

    def invite(self, partition: str, email: str) -> str:
        """Make a secret that can be exchanged, once, for an admin's key."""
        secret = secrets.token_urlsafe(32)
        invitation = StoredInvitation(partition=parse_partition(partition), email=email)
        self._save(keys.INVITATIONS, _hash(secret), invitation, WORKING_DAY)
        return secret

    def redeem(self, secret: str) -> str:
        """Exchange an invitation's secret for a key, or raise `Unauthenticated`."""
        id = _hash(secret)
        invitation: StoredInvitation | None
        revision, invitation = self._documents.get(keys.INVITATIONS, id) or (0, None)
        if not (
            invitation
            and self._is_current(invitation)
            and self._documents.put(Put(keys.INVITATIONS, id, None, revision))
        ):
            raise Unauthenticated("this link has been used or has expired; `onewell serve` prints a new one")
        return self.create(Role.admin, [invitation["partition"]], email=invitation["email"], lifetime=WORKING_DAY)

    def authenticate(self, key: str) -> Principal:
        """Return the caller that a key stands for, or raise `Unauthenticated`."""
        if found := self._find(key):
            return Principal.from_json(found[1])
        raise Unauthenticated("send a valid key in the header 'Authorization: Bearer KEY'")

    def all(self) -> list[KeySummary]:
        """List the keys that have not expired."""
        return [
            {"id": id, "created": stored["created"], **Principal.from_json(stored).to_json()}
            for id, (_, stored) in self._documents.parts(keys.API_KEYS)
            if self._is_current(stored)
        ]

    def revoke(self, id_or_key: str) -> None:
        match = _KEY.fullmatch(id_or_key)
        id = match[1] if match else id_or_key
        if id not in {key["id"] for key in self.all()}:
            raise NotFound("there is no such key; `onewell key list` shows the ids")
        self._documents.put(Put(keys.API_KEYS, id, None))

    def end_session(self, key: str) -> None:
        """Revoke a key if an invitation gave it. One made with `onewell key create` may serve elsewhere, and stays."""
        if (found := self._find(key)) and "expires" in found[1]:
            self._documents.put(Put(keys.API_KEYS, found[0], None))

    def _find(self, key: str) -> tuple[str, StoredKey] | None:
        """Find the id and the stored form of a valid key."""
        if match := _KEY.fullmatch(key):
            stored: StoredKey | None
            _, stored = self._documents.get(keys.API_KEYS, match[1]) or (0, None)
            if stored and hmac.compare_digest(stored["hash"], _hash(match[0])) and self._is_current(stored):
                return match[1], stored
        return None

    def _save(self, name: str, id: str, value: StoredKey | StoredInvitation, lifetime: timedelta | None) -> None:
        if lifetime:
            value["expires"] = (self._clock() + lifetime).timestamp()
        self._documents.put(Put(name, id, value, keep_seconds=int(lifetime.total_seconds()) if lifetime else None))

    def _is_current(self, stored: StoredKey | StoredInvitation) -> bool:
        """Tell whether it has not expired. The store removes what has, but only some time later."""
        return "expires" not in stored or self._clock().timestamp() < stored["expires"]


def _hash(key: str) -> str:
    # A key is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
