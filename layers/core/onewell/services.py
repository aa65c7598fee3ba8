"""Wires the use cases together for one request or message.

The engines are imported on first use, so that a function which needs none of them starts sooner.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from onewell.auth.principal import Principal
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.match_index import MatchIndex
from onewell.records.repository import Repository
from onewell.records.service import RecordService
from onewell.records.statuses import StatusLog
from onewell.storage.context import Context

if TYPE_CHECKING:
    from onewell.mastering.rule_store import RuleStore
    from onewell.mastering.subgraph import Subgraph
    from onewell.mastering.worker import MasteringWorker
    from onewell.sources.store import SourceStore
    from onewell.transformation.library import MappingLibrary
    from onewell.transformation.transformer import Transformer


class Services:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.records = Repository(context)
        self.statuses = StatusLog(context)
        self.entries = MatchIndex(context.documents, context.partition)

    @cached_property
    def sources(self) -> SourceStore:
        from onewell.sources.store import SourceStore

        return SourceStore(self.context)

    @cached_property
    def mappings(self) -> MappingLibrary:
        from onewell.transformation.library import MappingLibrary
        from onewell.wells.mappings import MAPPINGS

        return MappingLibrary(self.context, MAPPINGS)

    @cached_property
    def transformation(self) -> Transformer:
        from onewell.transformation.transformer import Transformer

        return Transformer(self.context, self.mappings)

    @cached_property
    def rules(self) -> RuleStore:
        from onewell.mastering.rule_store import RuleStore
        from onewell.wells.rules import RULES

        return RuleStore(self.context, RULES)

    @cached_property
    def mastering(self) -> MasteringWorker:
        from onewell.mastering.worker import MasteringWorker

        return MasteringWorker(self.context, self.rules)

    def subgraph(self, ids: Iterable[str], supposing: Mapping[str, MatchEntry] | None = None) -> Subgraph:
        """All that bears on where these WKS records belong."""
        from onewell.mastering.checkpoint import DirtySet
        from onewell.mastering.subgraph import SubgraphReader

        return SubgraphReader(self.context, self.rules.current(), supposing).read(DirtySet(set(ids)))

    def storage(self, caller: Principal) -> RecordService:
        return RecordService(self.context, caller, self.entries.with_master_references)
