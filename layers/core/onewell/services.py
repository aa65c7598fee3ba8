"""Builds the stores and use cases for one request or message, each at most once, and wires them together.

Most are imported on first use, so that a function or command which does without them starts sooner.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cache, cached_property
from typing import TYPE_CHECKING

from onewell.auth.principal import Principal
from onewell.mastering.match_index import MatchIndex
from onewell.osdu.types import RecordContent
from onewell.pipeline.jobs import Jobs
from onewell.records.partial_master import Merger
from onewell.records.read_access import ReadAccess
from onewell.records.repository import Repository
from onewell.records.service import RecordService
from onewell.records.statuses import StatusLog
from onewell.records.write_access import WriteAccess
from onewell.storage.context import Context

if TYPE_CHECKING:
    from onewell.admin.applier import Applier
    from onewell.datasets.access import DatasetAccess
    from onewell.datasets.actions import DeliveryActions
    from onewell.datasets.alerts.holds import HoldAlerts
    from onewell.datasets.alerts.notifications import Notifier
    from onewell.datasets.alerts.service import AlertService
    from onewell.datasets.configurator import Configurator
    from onewell.datasets.definitions.configuration import Configuration, Dataset
    from onewell.datasets.definitions.store import DefinitionStore
    from onewell.datasets.deliveries.store import DeliveryStore
    from onewell.datasets.expected_counts import ExpectedCounts
    from onewell.datasets.reports import DeliveryReports
    from onewell.datasets.scheduling.loaders import SmartFeed
    from onewell.datasets.scheduling.monitor import Monitor
    from onewell.datasets.scheduling.scheduler import Scheduler
    from onewell.ingest.claims import SourceClaims
    from onewell.ingest.finisher import LoadFinisher
    from onewell.ingest.load_store import Load
    from onewell.ingest.loads import Loads
    from onewell.ingest.part_checker import PartChecker
    from onewell.ingest.part_loader import PartLoader
    from onewell.ingest.planner import LoadPlanner
    from onewell.ingest.share_sync import ShareSync
    from onewell.mapping.definition import SavedMapping
    from onewell.mastering.rule_store import RuleStore
    from onewell.mastering.standard_operators import StandardOperators
    from onewell.mastering.stores import MasteringStores
    from onewell.mastering.worker import MasteringWorker
    from onewell.pipeline.job_runner import JobRunner
    from onewell.pipeline.stages import Stages
    from onewell.reporting.export import Exporter
    from onewell.reporting.search import Search, SearchRequest
    from onewell.reporting.statuses import StatusSearch
    from onewell.sources.access import SourceAccess
    from onewell.sources.aliases import AliasStore
    from onewell.sources.near_misses import NearMisses
    from onewell.sources.registry import SourceRegistry
    from onewell.sources.row_store import RowStore
    from onewell.sources.store import SourceStore
    from onewell.sources.stored_rows import StoredRows
    from onewell.sources.summaries import SourceSummary
    from onewell.sources.write_guard import SourceGuard
    from onewell.stewardship.explainer import Explainer
    from onewell.stewardship.finder import Finder
    from onewell.stewardship.review import Review
    from onewell.stewardship.rule_views import RuleViews
    from onewell.transformation.library import MappingLibrary
    from onewell.transformation.transformer import Transformer


class Services:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.records = Repository(context)
        self.statuses = StatusLog(context)
        self.match_index = MatchIndex(context.documents, context.partition)
        self.jobs = Jobs(context)

    def close(self) -> None:
        """Let go of all that was built. It refers back to this, so a batch's cache would wait for the collector."""
        vars(self).clear()

    # Stored domains

    def reads(self, caller: Principal) -> ReadAccess:
        @cache
        def merger() -> Merger:
            from onewell.mastering.partial_merger import PartialMerger

            return PartialMerger(self.mastering_stores)

        return ReadAccess(self.records, caller, self.context.partition, merger)

    def storage(self, caller: Principal) -> RecordService:
        reads = self.reads(caller)
        writes = WriteAccess(self.records, reads, caller, self.context.partition, lambda: self._source_guard(caller))
        operators = cache(lambda: self._standard_operators(reads))

        def present[T: RecordContent](golden: Sequence[T]) -> list[T]:
            return operators().add_to(self.match_index.with_master_references(golden)) if golden else []

        return RecordService(self.context, self.records, caller, reads, writes, present)

    def _standard_operators(self, reads: ReadAccess) -> StandardOperators:
        from onewell.mastering.standard_operators import StandardOperators

        return StandardOperators(self.records, reads, lambda: self.aliases.operators())

    @cached_property
    def aliases(self) -> AliasStore:
        from onewell.sources.aliases import AliasStore

        return AliasStore(self.context)

    @cached_property
    def sources(self) -> SourceStore:
        from onewell.sources.store import SourceStore

        return SourceStore(self.context, self.aliases)

    @cached_property
    def source_registry(self) -> SourceRegistry:
        from onewell.sources.registry import SourceRegistry

        return SourceRegistry(self.context.documents, self.sources)

    def source_access(self, caller: Principal) -> SourceAccess:
        from onewell.sources.access import SourceAccess

        return SourceAccess(self.sources.current(), caller, self.context.partition)

    def _source_guard(self, caller: Principal) -> SourceGuard:
        from onewell.sources.write_guard import SourceGuard

        return SourceGuard(self.source_access(caller).rights(), lambda: self.transformer.forecast())

    def source_summaries(self, caller: Principal) -> list[SourceSummary]:
        from onewell.sources.summaries import summarise_sources

        return summarise_sources(self.source_registry.all(), self.sources.current(), self.source_access(caller))

    def near_misses(self) -> NearMisses:
        from onewell.sources.near_misses import NearMisses

        return NearMisses(self.source_registry.all(), self.sources.current().names())

    def row_store(self) -> RowStore:
        """Build a store of well rows, under the source documents as they are now."""
        from onewell.sources.entities import RelatedEntities
        from onewell.sources.row_store import RowStore

        # The operators and places that rows name are left to the relay, even where the rows themselves are not.
        entities = RelatedEntities(Repository(replace(self.context, deferred_statuses=None)), self.context.partition)
        return RowStore(self.context, self.records, entities, self.sources, self.source_registry)

    @cached_property
    def stored_rows(self) -> StoredRows:
        from onewell.sources.stored_rows import StoredRows

        return StoredRows(self.context, self.records)

    @cached_property
    def mappings(self) -> MappingLibrary:
        from onewell.transformation.library import MappingLibrary
        from onewell.wells.mappings import MAPPINGS

        return MappingLibrary(self.context, MAPPINGS)

    def readable_mappings(self, caller: Principal) -> dict[str, SavedMapping]:
        """List the mapping definitions by id, without those that name a source which is hidden from the caller."""
        from onewell.admin.source_mentions import in_mapping

        may_know_of = self.source_access(caller).may_know_of
        return {
            id: definition
            for id, definition in self.mappings.all().items()
            if all(may_know_of(name) for name, _ in in_mapping(dict(definition)))
        }

    @cached_property
    def transformer(self) -> Transformer:
        from onewell.transformation.transformer import Transformer

        return Transformer(self.context, self.records, self.mappings)

    @cached_property
    def rules(self) -> RuleStore:
        from onewell.mastering.rule_store import RuleStore
        from onewell.wells.rules import RULES

        return RuleStore(self.context, RULES)

    @cached_property
    def mastering_stores(self) -> MasteringStores:
        from onewell.mastering.decisions import Decisions
        from onewell.mastering.stores import MasteringStores

        return MasteringStores(self.context, self.records, self.match_index, Decisions(self.context), self.rules)

    @cached_property
    def mastering(self) -> MasteringWorker:
        from onewell.mastering.worker import MasteringWorker

        return MasteringWorker(self.mastering_stores)

    # Dataset monitoring

    @cached_property
    def definitions(self) -> DefinitionStore:
        from onewell.datasets.definitions.store import DefinitionStore
        from onewell.storage.settings import Settings

        return DefinitionStore(self.context, Settings(self.context, "calendars"), Settings(self.context, "groups"))

    def configuration(self) -> Configuration:
        """Read the definitions afresh. The result caches what it reads, so it serves one step of work."""
        from onewell.datasets.definitions.configuration import Configuration

        return Configuration(self.definitions)

    @cached_property
    def deliveries(self) -> DeliveryStore:
        from onewell.datasets.deliveries.store import DeliveryStore

        return DeliveryStore(self.context, self.definitions)

    def smart_feed(self, feed: str, ondate: date) -> SmartFeed:
        from onewell.datasets.scheduling.loaders import SmartFeed

        return SmartFeed(self.context, self.definitions, self.deliveries, feed, ondate)

    @cached_property
    def monitor(self) -> Monitor:
        from onewell.datasets.scheduling.monitor import Monitor

        return Monitor(self.context, self.definitions, self.deliveries, self.smart_feed)

    @cached_property
    def scheduler(self) -> Scheduler:
        from onewell.datasets.scheduling.scheduler import Scheduler

        return Scheduler(self.context, self.monitor, self.smart_feed)

    @cached_property
    def configurator(self) -> Configurator:
        from onewell.datasets.configurator import Configurator

        return Configurator(self.context, self.definitions, self.monitor, self.near_misses)

    @cached_property
    def delivery_actions(self) -> DeliveryActions:
        from onewell.datasets.actions import DeliveryActions

        return DeliveryActions(self.context, self.definitions, self.deliveries, self.configurator, self.smart_feed)

    @cached_property
    def expected_counts(self) -> ExpectedCounts:
        from onewell.datasets.expected_counts import ExpectedCounts

        return ExpectedCounts(self.context, self.deliveries, self.configurator)

    def delivery_reports(self, datasets: Sequence[Dataset], first: date, last: date) -> DeliveryReports:
        from onewell.datasets.reports import DeliveryReports

        return DeliveryReports(self.deliveries, datasets, first, last)

    def alerts(self, caller: Principal) -> AlertService:
        from onewell.datasets.alerts.service import AlertService

        return AlertService(self.context, self.definitions, self.deliveries, self.dataset_access(caller))

    @cached_property
    def hold_alerts(self) -> HoldAlerts:
        from onewell.datasets.alerts.holds import HoldAlerts

        return HoldAlerts(self.context, self.definitions, self.deliveries)

    def dataset_access(self, caller: Principal) -> DatasetAccess:
        from onewell.datasets.access import DatasetAccess

        return DatasetAccess(self.sources.current(), caller, self.context.partition)

    @cached_property
    def notifier(self) -> Notifier:
        from onewell.datasets.alerts.notifications import Notifier

        return Notifier(self.context)

    # Pipeline

    @cached_property
    def stages(self) -> Stages:
        from onewell.pipeline.stages import Stages

        return Stages(self.context, self.transformer, self.mastering)

    @cached_property
    def job_runner(self) -> JobRunner:
        from onewell.pipeline.job_runner import JobRunner

        return JobRunner(self.jobs, self.mastering_stores, self.stages, self.row_store)

    # Ingest

    def loads(self, caller: Principal) -> Loads:
        from onewell.ingest.loads import Loads

        return Loads(self.context, lambda: self.load_planner, caller)

    def source_claims(self, load: Load) -> SourceClaims:
        from onewell.ingest.claims import SourceClaims

        return SourceClaims(
            load, self.context.partition, self.sources.current(), self.source_registry, self.stored_rows
        )

    @cached_property
    def load_planner(self) -> LoadPlanner:
        from onewell.ingest.planner import LoadPlanner

        return LoadPlanner(self.context, self.source_claims)

    @cached_property
    def share_sync(self) -> ShareSync:
        from onewell.ingest.share_sync import ShareSync

        return ShareSync(self.context, self.sources, self.source_claims)

    @cached_property
    def part_loader(self) -> PartLoader:
        from onewell.ingest.part_loader import PartLoader

        return PartLoader(self.context, self.stages, self.row_store, self._storage_as)

    @cached_property
    def part_checker(self) -> PartChecker:
        from onewell.ingest.part_checker import PartChecker

        return PartChecker(self.context, self.records, self.source_registry, self.row_store, self._storage_as)

    def _storage_as(self, caller: Principal) -> RecordService:
        return Services(replace(self.context, user=caller.email)).storage(caller)

    @cached_property
    def load_finisher(self) -> LoadFinisher:
        from onewell.ingest.finisher import LoadFinisher

        return LoadFinisher(
            self.context,
            self.statuses,
            self.sources,
            self.source_registry,
            self.stored_rows,
            self.delivery_actions,
            lambda: self.hold_alerts,
        )

    # Stewardship

    def finder(self, caller: Principal) -> Finder:
        from onewell.stewardship.finder import Finder

        return Finder(
            self.context, self.records, self.match_index, self.reads(caller), lambda: self.mappings.target_families()
        )

    def explainer(self, caller: Principal) -> Explainer:
        from onewell.stewardship.explainer import Explainer

        finder = self.finder(caller)
        return Explainer(
            self.mastering_stores,
            finder,
            self.source_access(caller).may_know_of,
            self._standard_operators(finder.reads),
        )

    def rule_views(self, caller: Principal) -> RuleViews:
        from onewell.stewardship.rule_views import RuleViews

        return RuleViews(self.rules, self.source_access(caller).may_know_of)

    def review(self, caller: Principal) -> Review:
        from onewell.sources.entities import RelatedEntities
        from onewell.stewardship.override_reach import OverrideReach
        from onewell.stewardship.review import Review

        finder, entities = self.finder(caller), RelatedEntities(self.records, self.context.partition)
        return Review(
            self.mastering_stores, finder, OverrideReach(self.mastering_stores, finder, entities, self.sources.current)
        )

    # Reporting

    def exporter(self, caller: Principal) -> Exporter:
        from onewell.reporting.export import Exporter

        return Exporter(self.records, self.storage(caller))

    def search(self, caller: Principal, request: SearchRequest) -> Search:
        from onewell.reporting.search import Search

        return Search(self.records, self.match_index, self.storage(caller), request)

    def status_search(self, caller: Principal) -> StatusSearch:
        from onewell.reporting.statuses import StatusSearch

        return StatusSearch(self.statuses, self.records, self.reads(caller))

    # Administration

    def applier(self) -> Applier:
        from onewell.admin.applier import Applier

        return Applier(
            self.jobs, self.sources, self.near_misses(), self.mappings, self.rules, lambda: self.configurator
        )
