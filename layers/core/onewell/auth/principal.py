"""A caller: their role, partitions and ACL groups."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NotRequired, TypedDict

from onewell.core.errors import Forbidden
from onewell.osdu.acl import admin_group
from onewell.osdu.types import Acl


class Role(IntEnum):
    """A caller's level of access. Each role may do all that the lower ones may."""

    viewer = 1
    editor = 2
    steward = 3
    admin = 4


class PrincipalJson(TypedDict):
    """A caller, as stored with an API key or a load, and as the authorizer passes it to the routes."""

    email: str
    role: str
    partitions: list[str]
    groups: list[str]
    operator: NotRequired[bool]
    """Present only if the caller has access to the store."""


@dataclass(frozen=True)
class Principal:
    """An authenticated caller."""

    email: str
    role: Role
    partitions: tuple[str, ...]
    groups: frozenset[str]
    has_store_access: bool = False
    """True on the command line of an embedded folder, whose user could edit the files anyway."""

    @classmethod
    def operator(cls, partition: str, name: str = "onewell") -> Principal:
        """Make an admin who has access to the store, for work that comes with no credential."""
        return cls(name, Role.admin, (partition,), frozenset(), has_store_access=True)

    @classmethod
    def from_json(cls, stored: PrincipalJson) -> Principal:
        groups = frozenset(stored["groups"])
        return cls(stored["email"], Role[stored["role"]], tuple(stored["partitions"]), groups, "operator" in stored)

    def to_json(self) -> PrincipalJson:
        stored = PrincipalJson(
            email=self.email, role=self.role.name, partitions=list(self.partitions), groups=sorted(self.groups)
        )
        if self.has_store_access:
            stored["operator"] = True
        return stored

    def require(self, role: Role) -> None:
        """Raise `Forbidden` unless the caller has at least this role."""
        if self.role < role:
            raise Forbidden(f"this needs the role {role.name}, and the caller's is {self.role.name}")

    def reads_everything(self, partition: str) -> bool:
        return self.role is Role.admin or admin_group(partition) in self.groups

    def may_read(self, acl: Acl, partition: str) -> bool:
        groups = (*acl["viewers"], *acl["owners"])
        return self.reads_everything(partition) or any(group.lower() in self.groups for group in groups)

    def owns(self, acl: Acl, partition: str) -> bool:
        """Tell whether the caller may change a record with this ACL."""
        owners = {group.lower() for group in acl["owners"]}
        as_admin = self.role is Role.admin and admin_group(partition) in owners
        return self.has_store_access or as_admin or not owners.isdisjoint(self.groups)
