"""API keys. Only a key's hash is stored, so the key itself is shown once."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

from onewell.access.principal import Principal, Role, check_group, default_acl, parse_partition
from onewell.documents import Documents, Put
from onewell.errors import Invalid, NotFound, Unauthenticated
from onewell.ports import Backend
from onewell.values import Json

_KEY = re.compile(r"ow_([0-9a-f]{12})_[0-9a-f]{64}")
_NAME = "keys"


class Keys:
    def __init__(self, backend: Backend) -> None:
        self._documents = Documents(backend, partition="")

    def create(
        self, role: Role, partitions: Sequence[str], groups: Sequence[str] = (), email: str | None = None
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
        created = datetime.now(UTC).isoformat(timespec="seconds")
        self._documents.put(Put(_NAME, id, {"hash": _hash(key), "created": created, **holder.to_json()}))
        return key

    def authenticate(self, key: str) -> Principal:
        if match := _KEY.fullmatch(key):
            stored = self._documents.get(_NAME, match[1])
            if stored and hmac.compare_digest(stored.value["hash"], _hash(match[0])):
                return Principal.from_json(stored.value)
        raise Unauthenticated("send a valid key in the header 'Authorization: Bearer KEY'")

    def all(self) -> list[Json]:
        return [
            {"id": id, "created": stored["created"], **Principal.from_json(stored).to_json()}
            for id, (_, stored) in self._documents.parts(_NAME)
        ]

    def revoke(self, id_or_key: str) -> None:
        match = _KEY.fullmatch(id_or_key)
        id = match[1] if match else id_or_key
        if id not in {key["id"] for key in self.all()}:
            raise NotFound("there is no such key; `onewell key list` shows the ids")
        self._documents.put(Put(_NAME, id, None))


def _hash(key: str) -> str:
    # A key is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
