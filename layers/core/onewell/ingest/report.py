"""Writes a load's report, and its files of rejected and vanished rows."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import orjson

from onewell.core.csv_files import write_report_csv
from onewell.ingest.load_store import Load
from onewell.ingest.outcome import Outcome
from onewell.ingest.plan import FilePlan, is_refused
from onewell.ingest.replies import FileReport, LoadNote, LoadResult
from onewell.records.statuses import StatusLog
from onewell.sources.entities import UNMASTERED
from onewell.sources.tally import REJECT_COLUMNS, Tally
from onewell.storage.ports import FileStore

_MAX_NOTES = 100
_OUTDATED = "Every row is older than what the source already holds, so nothing changed"


class ReportWriter:
    def __init__(self, files: FileStore, load: Load, outcome: Outcome) -> None:
        self._files, self._load, self._outcome = files, load, outcome

    def result(self) -> LoadResult:
        """Report on each file, having stored the rejected and vanished rows."""
        outcome, share = self._outcome, self._load.share
        result: LoadResult = {"files": [self._file_report(file, tally) for file, tally in outcome.each_file()]}
        if any(tally.rejected for tally in outcome.tallies):
            result["rejectsFile"] = self._store("rejects.csv", REJECT_COLUMNS, outcome.rejects)
        if share and share["full"]:
            result["vanished"] = outcome.vanished_count
        if outcome.vanished_count:
            header = ("DATASOURCE", "CHOSEN_ID", "PROJECT_NAME")
            result["vanishedFile"] = self._store("vanished.csv", header, outcome.vanished)
        return result

    def store(self, result: LoadResult) -> None:
        text = orjson.dumps({"id": self._load.id, **result}, option=orjson.OPT_INDENT_2)
        self._files.put(f"{self._load.reports}/report.json", text)

    def _file_report(self, file: FilePlan, tally: Tally) -> FileReport:
        if is_refused(file):
            return file["shown"]
        report: FileReport = {**file["shown"], **tally.report()}
        if self._outcome.is_outdated(tally):
            report["outdated"] = _OUTDATED
        return report

    def _store(self, name: str, header: Sequence[str], rows: Iterable[tuple[Any, Any]]) -> str:
        with tempfile.TemporaryDirectory() as folder:
            write_report_csv(path := Path(folder, name), header, (row for _, row in rows))
            self._files.put(stored := f"{self._load.reports}/{name}", path)
        return stored


def load_notes(statuses: StatusLog) -> list[LoadNote]:
    """Sum up what transformation and mastering skipped or failed, with failures first."""
    notes: dict[tuple[str, str], LoadNote] = {}
    for each in statuses.problems():
        if each["status"] != "SKIPPED" or not any(part in each["example"] for part in UNMASTERED):
            message = "Held for review" if each["message"].startswith("Held for review") else each["message"]
            first = LoadNote(
                stage=each["stage"], status=each["status"], message=message, records=0, example=each["example"]
            )
            notes.setdefault((each["status"], message), first)["records"] += each["records"]
    return sorted(notes.values(), key=lambda note: (note["status"] != "FAILED", -note["records"]))[:_MAX_NOTES]
