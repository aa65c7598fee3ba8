"""Wires the use cases together for one request or message."""

from collections.abc import Iterable, Mapping

from onewell.access.principal import Principal
from onewell.context import Context
from onewell.mapping.library import MappingLibrary
from onewell.mapping.transformation import Transformation
from onewell.mastering.area import Area, AreaReader
from onewell.mastering.entries import Entries, Entry
from onewell.mastering.rule_store import RuleStore
from onewell.mastering.todo import Leads
from onewell.mastering.worker import Mastering
from onewell.records.repository import Repository
from onewell.records.storage import Storage
from onewell.status.log import StatusLog
from onewell.wells.mappings import MAPPINGS
from onewell.wells.rules import RULES
from onewell.wells.sources import SourceStore


class Workspace:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.records = Repository(context)
        self.statuses = StatusLog(context)
        self.sources = SourceStore(context)
        self.mappings = MappingLibrary(context, MAPPINGS)
        self.transformation = Transformation(context, self.mappings)
        self.rules = RuleStore(context, RULES)
        self.entries = Entries(context.documents, context.partition)
        self.mastering = Mastering(context, self.rules)

    def area(self, ids: Iterable[str], supposing: Mapping[str, Entry] | None = None) -> Area:
        """All that bears on where these WKS records belong."""
        return AreaReader(self.context, self.rules.current(), supposing).read(Leads(set(ids)))

    def storage(self, caller: Principal) -> Storage:
        return Storage(self.context, caller, self.entries.pointing_at_masters)
