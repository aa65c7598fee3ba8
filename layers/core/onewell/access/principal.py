"""A caller: their role, partitions and ACL groups."""

import re
from dataclasses import dataclass
from enum import IntEnum

from onewell.errors import Forbidden, Invalid
from onewell.values import Json

DEFAULT_PARTITION = "main"

_PARTITION = re.compile(r"[a-z0-9][a-z0-9-]{0,62}")
_GROUP = re.compile(r"data(\.[a-zA-Z0-9_+&*-]+)+@([a-zA-Z0-9-]+\.)+[a-zA-Z]{2,7}")


class Role(IntEnum):
    """Each role may do all that the lower ones may."""

    viewer = 1
    editor = 2
    steward = 3
    admin = 4


@dataclass(frozen=True)
class Principal:
    email: str
    role: Role
    partitions: tuple[str, ...]
    groups: frozenset[str]
    holds_the_store: bool = False
    """True on the command line of an embedded folder, whose user could edit the files anyway."""

    @classmethod
    def operator(cls, partition: str, name: str = "onewell") -> "Principal":
        return cls(name, Role.admin, (partition,), frozenset(), holds_the_store=True)

    @classmethod
    def from_json(cls, stored: Json) -> "Principal":
        groups = frozenset(stored["groups"])
        return cls(stored["email"], Role[stored["role"]], tuple(stored["partitions"]), groups, "operator" in stored)

    def to_json(self) -> Json:
        return {
            "email": self.email,
            "role": self.role.name,
            "partitions": list(self.partitions),
            "groups": sorted(self.groups),
            **({"operator": True} if self.holds_the_store else {}),
        }

    def require(self, role: Role) -> None:
        if self.role < role:
            raise Forbidden(f"this needs the role {role.name}, and the caller's is {self.role.name}")

    def reads_everything(self, partition: str) -> bool:
        return self.role is Role.admin or admin_group(partition) in self.groups

    def may_read(self, acl: Json, partition: str) -> bool:
        groups = (*acl["viewers"], *acl["owners"])
        return self.reads_everything(partition) or any(group.lower() in self.groups for group in groups)

    def owns(self, acl: Json, partition: str) -> bool:
        owners = {group.lower() for group in acl["owners"]}
        as_admin = self.role is Role.admin and admin_group(partition) in owners
        return self.holds_the_store or as_admin or not owners.isdisjoint(self.groups)


def parse_partition(text: str) -> str:
    if not _PARTITION.fullmatch(partition := text.strip().lower()):
        raise Invalid("partition", f"{text[:80]!r} is not a partition name", "use letters, digits and '-'")
    return partition


def check_group(group: str) -> str:
    if len(group) > 256 or not _GROUP.fullmatch(group):
        raise ValueError(f"{group[:80]!r} is not a group such as data.default.viewers@main.onewell.local")
    return group


def admin_group(partition: str) -> str:
    return f"data.admins@{partition}.onewell.local"


def default_acl(partition: str) -> Json:
    return {role: [f"data.default.{role}@{partition}.onewell.local"] for role in ("viewers", "owners")}
