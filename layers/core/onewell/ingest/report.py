"""What follows a load's last part: the search for missing rows, the report, and the word to monitoring."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import orjson

from onewell.core.csv_files import write_report_csv
from onewell.core.external_sort import ExternalSorter
from onewell.core.json import Json, digest
from onewell.ingest.load_store import Load, LoadStore, looks_for_missing
from onewell.ingest.partitioner import save_parts
from onewell.records.statuses import StatusLog
from onewell.sources.entities import UNMASTERED
from onewell.sources.row_index import SHARE, missing_ids
from onewell.sources.tally import REJECT_COLUMNS, Tally, decode_tally
from onewell.sources.watermark import Watermark
from onewell.storage.context import Context
from onewell.storage.messages import IDS_PER_MESSAGE, FinishLoad

_MISSING = "missing"
_MOST_NOTES = 100


class LoadFinisher:
    def __init__(self, context: Context, statuses: StatusLog, report_delivery: Callable[..., None]) -> None:
        self._context, self._statuses, self._report_delivery = context, statuses, report_delivery

    def finish(self, message: FinishLoad) -> None:
        load_store = LoadStore(self._context, message.load)
        revision, load = load_store.read()
        if load.state == "done":
            load_store.tidy()
        if load.state != "running":
            return
        plans = load_store.plans()
        if load_store.count()["pending"]:
            return
        with ExternalSorter() as rejects, ExternalSorter() as keys, ExternalSorter() as vanished:
            finisher = _Finisher(self._context, self._statuses, load_store, load, plans.values())
            finisher.gather(rejects, keys, vanished)
            if load_store.read()[0] != revision:  # Another finisher has begun to tidy away what this one gathered.
                return
            replaceable = finisher.replaceable()
            if replaceable and _MISSING not in plans:
                parts = finisher.missing_parts(replaceable, keys)
                load_store.enter_plan(_MISSING, save_parts(self._context.backend.files, load_store, parts))
                return
            result = finisher.report(rejects, vanished)
        finisher.tell_monitoring(self._report_delivery)
        if load_store.save(load._replace(state="done", result=result), revision):
            load_store.tidy()


class _Finisher:
    def __init__(
        self, context: Context, statuses: StatusLog, load_store: LoadStore, load: Load, plans: Iterable[Json]
    ) -> None:
        self._context, self._statuses, self._load_store, self._load = context, statuses, load_store, load
        # Each slice of a share has a plan of its own, for the one file that the share counts as.
        slices = [plan["readings"] for plan in plans if "readings" in plan]
        self._readings = [_joined(readings) for readings in zip(*slices, strict=True)]
        self._tallies = [Tally() for _ in self._readings]
        self._latest = ""
        self._vanished = 0

    def gather(self, rejects: ExternalSorter, keys: ExternalSorter, vanished: ExternalSorter) -> None:
        for reading, tally in zip(self._readings, self._tallies, strict=True):
            for remark in reading["remarks"]:
                tally.warn(0, "the file", remark)
        for part in self._load_store.parts():
            for file, packed in part["tallies"]:
                self._tallies[file].add(decode_tally(packed))
                for line, column, reason, text in packed["rejects"]:
                    rejects.add(
                        (file, line), (self._readings[file]["shown"]["file"], line, column, reason, text.rstrip("\r\n"))
                    )
            for key in part.get("keys", ()):
                keys.add(key, None)
            for row in part.get("vanished", ()):
                vanished.add(row[:2], row)
                self._vanished += 1
            self._latest = max(self._latest, part.get("latest", ""))

    def replaceable(self) -> dict[str, int]:
        """The sources whose missing rows are wanted, each with the number of its last file."""
        if not looks_for_missing(self._load):
            return {}
        if self._load.share:
            return {} if self._is_refused(0) else {SHARE: 0}
        last = {reading["source"]: file for file, reading in enumerate(self._readings) if not self._is_refused(file)}
        for source, file in list(last.items()):
            theirs = [file for file, reading in enumerate(self._readings) if reading["source"] == source]
            is_whole = not any(self._is_refused(each) or self._tallies[each].rejected for each in theirs)
            if not (is_whole and any(self._tallies[each].accepted for each in theirs)):
                reason = "nothing was deleted, as a well may be in a row or file that was not taken"
                self._tallies[file].warn(0, "--replace", reason)
                del last[source]
        return last

    def missing_parts(self, sources: dict[str, int], keys: ExternalSorter) -> Iterator[bytes]:
        for source, file in sources.items():
            for ids in batched(missing_ids(self._context, source, (key for key, _ in keys)), IDS_PER_MESSAGE):
                yield orjson.dumps({"missing": ids, "file": file})

    def report(self, rejects: ExternalSorter, vanished: ExternalSorter) -> Json:
        files = [
            reading["shown"] if self._is_refused(file) else {**reading["shown"], **self._tallies[file].report()}
            for file, reading in enumerate(self._readings)
        ]
        result: Json = {"files": files, "notes": self._notes()}
        if any(tally.rejected for tally in self._tallies):
            result["rejectsFile"] = self._keep("rejects.csv", REJECT_COLUMNS, rejects)
        if self._load.share and self._load.share["full"]:
            result["vanished"] = self._vanished
        if self._vanished:
            result["vanishedFile"] = self._keep("vanished.csv", ("DATASOURCE", "CHOSEN_ID", "PROJECT_NAME"), vanished)
        text = orjson.dumps({"id": self._load.id, **result}, option=orjson.OPT_INDENT_2)
        self._context.backend.files.put(f"{self._load.reports}/report.json", text)
        return result

    def tell_monitoring(self, report_delivery: Callable[..., None]) -> None:
        total, contents = Tally(), dict[str, list[str]]()
        for file, reading in enumerate(self._readings):
            if "layout" in reading and not self._is_refused(file):
                tally = self._tallies[file]
                theirs = (
                    {reading["source"]}
                    if reading["layout"]["is_list"]
                    else set(tally.accepted or tally.rejected) - {""}
                )
                # A row too broken to name its source may be any of the file's.
                nobodys = sum(count for source, count in tally.rejected.items() if source not in theirs)
                total.rejected.update({source: tally.rejected[source] + nobodys for source in theirs})
                total.accepted.update(tally.accepted)
                total.changed.update(tally.changed)
                for source in theirs:
                    contents.setdefault(source, []).append(reading.get("content", ""))
        sources = set(contents)
        if (share := self._load.share) and not self._is_refused(0):
            sources = Watermark(self._context, share["share"]).advance(self._latest, sources)
        for source in sorted(sources):
            # Rows that come again, in the same files or through the look-back, must not make a short day look full.
            is_partial = share and not share["full"]
            accepted, rejected = (total.changed if is_partial else total.accepted)[source], total.rejected[source]
            no_news = bool(is_partial and not accepted and not rejected)
            id = self._load.id if share else f"files-{digest([sorted(contents[source]), accepted])[:16]}"
            report_delivery(source, id, self._load.started, accepted=accepted, rejected=rejected, no_news=no_news)

    def _is_refused(self, file: int) -> bool:
        return "refused" in self._readings[file]["shown"]

    def _notes(self) -> list[Json]:
        notes: dict[tuple[str, str], Json] = {}
        for note in self._statuses.troubles():
            if note["status"] != "SKIPPED" or not any(part in note["example"] for part in UNMASTERED):
                message = "Held for review" if note["message"].startswith("Held for review") else note["message"]
                alike = notes.setdefault((note["status"], message), {**note, "message": message, "records": 0})
                alike["records"] += note["records"]
        return sorted(notes.values(), key=lambda note: (note["status"] != "FAILED", -note["records"]))[:_MOST_NOTES]

    def _keep(self, name: str, header: Sequence[str], rows: Iterable[tuple[Any, Any]]) -> str:
        with tempfile.TemporaryDirectory() as folder:
            write_report_csv(path := Path(folder, name), header, (row for _, row in rows))
            self._context.backend.files.put(kept := f"{self._load.reports}/{name}", path)
        return kept


def _joined(slices: Sequence[Json]) -> Json:
    if refused := [each for each in slices if "refused" in each["shown"]]:
        return refused[0]
    return {**slices[0], "shown": {**slices[0]["shown"], "rows": sum(each["shown"]["rows"] for each in slices)}}
