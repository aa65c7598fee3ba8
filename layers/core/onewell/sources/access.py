"""Decides which sources one caller may read, and in whose names they may write."""

from collections.abc import Callable

from onewell.auth.principal import Principal, Role
from onewell.osdu.acl import default_acl
from onewell.osdu.types import Acl
from onewell.records.metadata import SenderRights
from onewell.sources.registry import fold_name
from onewell.wells.source_document import Sources


class SourceAccess:
    """Checks a caller against sources' ACLs. A source without a document has the default ACL.

    `key` says which names count as the same. If several sources share one, each of their ACLs must allow the caller.
    """

    def __init__(
        self, sources: Sources, caller: Principal, partition: str, key: Callable[[str], str] = fold_name
    ) -> None:
        self._caller, self._partition, self._key = caller, partition, key
        self._default = [default_acl(partition)]
        self._acls: dict[str, list[Acl]] = {}
        for name in sources.names():
            self._acls.setdefault(key(name), []).append(sources[name].acl)

    def may_read(self, name: str) -> bool:
        acls = self._acls.get(self._key(name), self._default)
        return all(self._caller.may_read(acl, self._partition) for acl in acls)

    def may_know_of(self, name: str) -> bool:
        """Tell whether the caller may see a source's name. Only a source document can restrict that."""
        return self._key(name) not in self._acls or self.may_read(name)

    def owns(self, name: str) -> bool:
        return self._owns(self._acls.get(self._key(name), self._default))

    def rights(self) -> SenderRights | None:
        """List the sources that the caller owns, in a form to store with a record. None if that is all of them."""
        by_default = self._owns(self._default)
        exceptions = frozenset(name for name, acls in self._acls.items() if self._owns(acls) != by_default)
        return None if by_default and not exceptions else SenderRights(by_default, exceptions)

    def _owns(self, acls: list[Acl]) -> bool:
        return self._caller.role is Role.admin or all(self._caller.owns(acl, self._partition) for acl in acls)
