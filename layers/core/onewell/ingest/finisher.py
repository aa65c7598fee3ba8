"""Takes a load on once its parts are done: from checking to storing, to deleting missing rows, and to its report."""

from collections.abc import Callable, Iterator

import orjson

from onewell.datasets.actions import DeliveryActions
from onewell.datasets.alerts.holds import HoldAlerts
from onewell.ingest.assessment import Assessment
from onewell.ingest.deliveries import DeliveryCounts
from onewell.ingest.file_names import parse_file_name
from onewell.ingest.load_store import Load, LoadStore
from onewell.ingest.outcome import Outcome
from onewell.ingest.plan import MISSING, STORE, FilePlan, Plan, is_refused
from onewell.ingest.readers.packing import unpacked_name
from onewell.ingest.replies import LoadResult
from onewell.ingest.report import ReportWriter, load_notes
from onewell.pipeline.parts import in_parts
from onewell.records.statuses import StatusLog
from onewell.sources.choices import documented_choices
from onewell.sources.registry import LoadedSource, SourceRegistry
from onewell.sources.row_index import SHARE
from onewell.sources.store import SourceStore
from onewell.sources.stored_rows import StoredRows
from onewell.sources.watermark import Watermark
from onewell.storage.context import Context
from onewell.storage.messages import FinishLoad

_FILE_NAMES_KEPT = 20


class LoadFinisher:
    def __init__(
        self,
        context: Context,
        statuses: StatusLog,
        sources: SourceStore,
        registry: SourceRegistry,
        stored_rows: StoredRows,
        deliveries: DeliveryActions,
        hold_alerts: Callable[[], HoldAlerts],
    ) -> None:
        self._context, self._statuses, self._sources, self._registry = context, statuses, sources, registry
        self._stored_rows, self._deliveries, self._hold_alerts = stored_rows, deliveries, hold_alerts

    def finish(self, message: FinishLoad) -> None:
        load_store = LoadStore(self._context, message.load)
        revision, load = load_store.read()
        if load.state == "running":
            work = load_store.work(load)
            plans = dict(work.plans.all())
            if work.count()["pending"]:
                return
            is_checked = STORE not in plans and any(plan.get("check") for plan in plans.values())
            with Outcome(load, plans.values()) as outcome:
                step = self._conclude_check if is_checked else self._conclude
                step(load_store, revision, load, plans, outcome)
        self._follow_up(load_store)

    def _conclude_check(
        self, load_store: LoadStore, revision: int, load: Load, plans: dict[str, Plan], outcome: Outcome
    ) -> None:
        """End a dry run, hold the load, or have its parts stored."""
        work, assessment = load_store.work(load), Assessment(load, outcome, self._stored_rows)
        assessment.assess(work.checks.all())
        if load_store.read()[0] != revision:  # Another finisher has got further, and may have tidied checks away.
            return
        writer, options = ReportWriter(self._context.backend.files, load, outcome), load.chosen
        if options.dry_run:
            foretold: LoadResult = {**writer.result(), "holds": assessment.holds}
            load_store.save(load._replace(state="checked", result=foretold), revision)
        elif assessment.holds and not (options.confirm or load.is_cleared):
            result: LoadResult = {"files": [file["shown"] for file in outcome.files], "holds": assessment.holds}
            writer.store(result)
            load_store.save(load._replace(state="held", result=result), revision)
        elif load.is_cleared or load_store.save(load._replace(is_cleared=True), revision):
            for source in assessment.renamed_sources:
                self._registry.update(source, lambda loaded: {**loaded, "hasRenamedRows": True})
            checked = {name: plan["parts"] for name, plan in plans.items() if plan.get("check")}
            renames = work.save_renames(assessment.renames)
            work.enter_plan(STORE, {"parts": sum(checked.values()), "checked": checked, "renames": renames})

    def _conclude(
        self, load_store: LoadStore, revision: int, load: Load, plans: dict[str, Plan], outcome: Outcome
    ) -> None:
        """Have the missing rows dealt with or, once that is done, end the load."""
        work = load_store.work(load)
        for _, result in work.results.all():
            outcome.add(result)
        if load_store.read()[0] != revision:  # Another finisher has begun to tidy away what this one added up.
            return
        share = None if is_refused(outcome.files[0]) else load.share
        whole = {SHARE: 0} if share and share["full"] else outcome.whole_lists()
        if whole and MISSING not in plans:
            work.enter_plan(MISSING, work.save_parts(self._missing_parts(load, outcome, whole)))
            return
        writer = ReportWriter(self._context.backend.files, load, outcome)
        report: LoadResult = {**writer.result(), "notes": load_notes(self._statuses)}
        if load.result and "holds" in load.result:
            report["holds"] = load.result["holds"]
        writer.store(report)
        self._remember(load, outcome)
        counts = DeliveryCounts(load, outcome)
        sources = counts.sources
        if share:
            sources = Watermark(self._context, share["share"]).advance(outcome.latest, sources)
        for source, id, accepted, rejected, no_news in counts.deliveries(sources):
            self._deliveries.report_well_load(
                source, id, load.started, accepted=accepted, rejected=rejected, no_news=no_news
            )
        load_store.save(load._replace(state="done", result=report), revision)

    def _missing_parts(self, load: Load, outcome: Outcome, whole: dict[str, int]) -> Iterator[bytes]:
        for source, file in whole.items():
            if source != SHARE:
                # This comes first: an older list's part that stores a row later then sees it, and deletes the row.
                self._registry.enter_whole_list(source, load.version(outcome.files[file]))
            for ids in in_parts(self._stored_rows.ids(source, but=(key for key, _ in outcome.keys))):
                yield orjson.dumps({"missing": ids, "file": file})

    def _remember(self, load: Load, outcome: Outcome) -> None:
        """Store with each source that it was loaded, and how its file was read."""
        for file, tally in outcome.each_file():
            if "layout" in file and not is_refused(file):
                for source in tally.accepted:
                    self._registry.update(source, self._after_load(load, file))

    def _after_load(self, load: Load, file: FilePlan) -> Callable[[LoadedSource], LoadedSource]:
        def change(before: LoadedSource) -> LoadedSource:
            if before.get("loadedAt", "") > load.started.isoformat():
                return before
            name = before["source"]
            after: LoadedSource = {**before, "loadedAt": load.started.isoformat(), "loadedBy": load.caller.email}
            if "sample" in file:
                after["sample"] = file["sample"]
                by_name = parse_file_name(unpacked_name(file["shown"]["file"])).source
                file_names = dict.fromkeys([by_name, *before.get("fileNames", ())])
                after["fileNames"] = list(file_names)[:_FILE_NAMES_KEPT]
            if (choices := file.get("choices", {}).get(name)) is not None:
                after["remembered"], after["documented"] = choices, documented_choices(self._sources.current()[name])
            return after

        return change

    def _follow_up(self, load_store: LoadStore) -> None:
        """Do what follows from the load's state. A second copy of the message does it again, in case this one died."""
        load = load_store.read()[1]
        holds = load.result.get("holds", []) if load.result and (load.drop or load.share) else []
        if load.state == "held":
            what = f"The file {load.drop['key']}" if load.drop else "The sync"
            for hold in holds:
                text = f"{what} is held, as load {load.id}. {hold['message']}"
                self._hold_alerts().raise_hold_alert(hold["source"], load.id, text)
            if not holds or (load := load_store.read()[1]).state == "held":
                return
        for hold in holds:
            self._hold_alerts().clear_hold_alert(hold["source"], load.id)
        if load.state in ("checked", "discarded", "done"):
            work = load_store.work(load)
            work.checks.discard()
            work.results.discard()
            if load.state != "checked":
                load_store.discard_files()
            else:  # The uploads stay, as a dry run can be started again.
                for _, plan in work.plans.all():
                    work.discard_parts(plan)
