"""Decides which feeds and datasets one caller may read and change. One that watches a source has the source's ACL."""

from onewell.auth.principal import Principal
from onewell.core.errors import Forbidden
from onewell.datasets.well_feeds import provider_of, watched_provider
from onewell.sources.access import SourceAccess
from onewell.wells.source_document import Sources


class DatasetAccess:
    def __init__(self, sources: Sources, caller: Principal, partition: str) -> None:
        self._sources = SourceAccess(sources, caller, partition, lambda name: provider_of(name.strip()).casefold())

    def may_read(self, id: str) -> bool:
        return (provider := watched_provider(id)) is None or self._sources.may_read(provider)

    def may_change(self, id: str) -> bool:
        return (provider := watched_provider(id)) is None or self._sources.owns(provider)

    def require_readable(self, id: str) -> None:
        if not self.may_read(id):
            raise Forbidden(f"the caller is in no group that may read the source of {id}")

    def require_changeable(self, id: str) -> None:
        if not self.may_change(id):
            raise Forbidden(f"the caller is in no group that owns the source of {id}")
