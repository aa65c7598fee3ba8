"""Wires the use cases together for one request or message.

The engines are imported on first use, so that a function which needs none of them starts sooner.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from onewell.access.principal import Principal
from onewell.context import Context
from onewell.mastering.entries import Entries, Entry
from onewell.records.repository import Repository
from onewell.records.storage import Storage
from onewell.status.log import StatusLog

if TYPE_CHECKING:
    from onewell.mapping.library import MappingLibrary
    from onewell.mapping.transformation import Transformation
    from onewell.mastering.area import Area
    from onewell.mastering.rule_store import RuleStore
    from onewell.mastering.worker import Mastering
    from onewell.wells.sources import SourceStore


class Workspace:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.records = Repository(context)
        self.statuses = StatusLog(context)
        self.entries = Entries(context.documents, context.partition)

    @cached_property
    def sources(self) -> "SourceStore":
        from onewell.wells.sources import SourceStore

        return SourceStore(self.context)

    @cached_property
    def mappings(self) -> "MappingLibrary":
        from onewell.mapping.library import MappingLibrary
        from onewell.wells.mappings import MAPPINGS

        return MappingLibrary(self.context, MAPPINGS)

    @cached_property
    def transformation(self) -> "Transformation":
        from onewell.mapping.transformation import Transformation

        return Transformation(self.context, self.mappings)

    @cached_property
    def rules(self) -> "RuleStore":
        from onewell.mastering.rule_store import RuleStore
        from onewell.wells.rules import RULES

        return RuleStore(self.context, RULES)

    @cached_property
    def mastering(self) -> "Mastering":
        from onewell.mastering.worker import Mastering

        return Mastering(self.context, self.rules)

    def area(self, ids: Iterable[str], supposing: Mapping[str, Entry] | None = None) -> "Area":
        """All that bears on where these WKS records belong."""
        from onewell.mastering.area import AreaReader
        from onewell.mastering.todo import Leads

        return AreaReader(self.context, self.rules.current(), supposing).read(Leads(set(ids)))

    def storage(self, caller: Principal) -> Storage:
        return Storage(self.context, caller, self.entries.pointing_at_masters)
