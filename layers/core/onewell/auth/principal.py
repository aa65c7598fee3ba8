"""A caller: their role, partitions and ACL groups."""

from dataclasses import dataclass
from enum import IntEnum

from onewell.core.errors import Forbidden
from onewell.core.json import Json
from onewell.osdu.acl import admin_group
from onewell.osdu.types import Acl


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
    has_store_access: bool = False
    """True on the command line of an embedded folder, whose user could edit the files anyway."""

    @classmethod
    def operator(cls, partition: str, name: str = "onewell") -> Principal:
        return cls(name, Role.admin, (partition,), frozenset(), has_store_access=True)

    @classmethod
    def from_json(cls, stored: Json) -> Principal:
        groups = frozenset(stored["groups"])
        return cls(stored["email"], Role[stored["role"]], tuple(stored["partitions"]), groups, "operator" in stored)

    def to_json(self) -> Json:
        return {
            "email": self.email,
            "role": self.role.name,
            "partitions": list(self.partitions),
            "groups": sorted(self.groups),
            **({"operator": True} if self.has_store_access else {}),
        }

    def require(self, role: Role) -> None:
        if self.role < role:
            raise Forbidden(f"this needs the role {role.name}, and the caller's is {self.role.name}")

    def reads_everything(self, partition: str) -> bool:
        return self.role is Role.admin or admin_group(partition) in self.groups

    def may_read(self, acl: Acl, partition: str) -> bool:
        groups = (*acl["viewers"], *acl["owners"])
        return self.reads_everything(partition) or any(group.lower() in self.groups for group in groups)

    def owns(self, acl: Acl, partition: str) -> bool:
        owners = {group.lower() for group in acl["owners"]}
        as_admin = self.role is Role.admin and admin_group(partition) in owners
        return self.has_store_access or as_admin or not owners.isdisjoint(self.groups)
