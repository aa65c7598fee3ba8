"""Loads a CSV file of wells. The whole file is read once before anything is stored, so a refusal leaves no trace."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from onewell.context import MESSAGE_IDS, Context
from onewell.errors import Invalid
from onewell.report import Rejected, Report
from onewell.values import batched
from onewell.wells.dates import DateOrder
from onewell.wells.layout import Layout, check_target, familiarity, recognise
from onewell.wells.lists import Listing, WellList, source_name_for
from onewell.wells.rows import Habits, RowReader, WellRow, present
from onewell.wells.sources import MAX_KEY_LENGTH, Source, SourceStore
from onewell.wells.table import Table
from onewell.wells.writer import RowWriter

Progress = Callable[[int, int], None]
"""Takes how many rows are done, and how many there are."""

_CLOCK_SKEW = timedelta(minutes=5)


@dataclass(frozen=True)
class Options:
    source: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None
    as_of: datetime | None = None
    replace: bool = False
    received: datetime | None = None
    """When the file arrived, if not now. It orders a well list's versions, but is not the source's own time."""


class Surveyed(NamedTuple):
    """A file that has been read once, and can now be stored."""

    table: Table
    reader: RowReader
    wells: WellList | None
    report: Report


class WellLoader:
    """Loads files that have the same options. Its well lists count as one, so their order makes no difference."""

    def __init__(self, context: Context, options: Options) -> None:
        self._sources = SourceStore(context)
        self._writer = RowWriter(context)
        self._options = options
        self._listing = Listing(options.as_of or options.received or datetime.now(UTC), options.as_of is not None)
        self._listed_source: str | None = None

    def survey(self, content: bytes, report: Report) -> Surveyed:
        """Raises `Invalid` if the file is refused."""
        options = self._options
        source = self._source(options.source if options.source is not None else source_name_for(report.file))
        table, layout = self._open(content, source, options)
        if not layout.is_list:
            if options.as_of or options.replace:
                raise Invalid("", "--as-of and --replace are for well lists", "WELL_HEADERS rows carry their own")
            if options.source is None and (own := self._first_source(table, layout)):
                table, layout = self._open(content, own, options)
        _describe(layout, report)
        wells = WellList(layout, source, self._listing, report) if layout.is_list else None
        habits = Habits(layout, table.separator)
        for row in table.rows():
            report.rows += 1
            if not row.fault:
                habits.observe(row.cells)
                if wells:
                    wells.survey(row)
        if wells:
            self._sources.claim(source.name, wells.fingerprint, made=options.source is None)
            self._listed_source = source.name
        return Surveyed(table, RowReader(layout, habits, options.date_order, report), wells, report)

    def store(self, file: Surveyed, progress: Progress) -> None:
        table, reader, wells, report = file
        for rows in batched(self._accepted(table, reader, wells, report, progress), MESSAGE_IDS):
            for name in {row.parsed["DATASOURCE"] for row in rows} - report.sources.keys() if not wells else ():
                self._sources.claim(name, "", made=False)
            report.sources.update(row.parsed["DATASOURCE"] for row in rows)
            self._writer.store(rows, report)
        progress(report.rows, report.rows)

    def withdraw_missing(self, reports: Sequence[Report]) -> None:
        """With `--replace`, and after the last file: delete the wells that the files lack."""
        listing, source = self._listing, self._listed_source
        if not self._options.replace or source is None:
            return
        report = next(each for each in reversed(reports) if not each.refused)
        if not listing.ids or any(each.rejected or each.refused for each in reports):
            report.warn(0, "--replace", "nothing was deleted, as a well may be in a row or file that was not taken")
            return
        key = {"DATASOURCE": source, "__RECORD_SOURCE": source}
        missing = (
            WellRow(0, {**key, "CHOSEN_ID": parsed["CHOSEN_ID"]}, [], [], listing.at, True, listing.dated)
            for parsed in self._writer.live_rows(source)
            if parsed["CHOSEN_ID"] not in listing.ids and "PROJECT_NAME" not in parsed
        )
        deletes = Report(report.file)
        for rows in batched(missing, MESSAGE_IDS):
            self._writer.store(rows, deletes)
        report.outcomes["deleted"] += deletes.outcomes["deleted"]
        if kept := deletes.outcomes["stale"]:
            report.warn(0, "--replace", f"{kept:,} of the wells that the files lack are newer than them, and were kept")

    def _source(self, name: str) -> Source:
        if not name.strip() or len(name) > MAX_KEY_LENGTH:
            raise Invalid("--source", f"must be a name of 1 to {MAX_KEY_LENGTH} characters")
        return self._writer.sources[name]

    def _open(self, content: bytes, source: Source, options: Options) -> tuple[Table, Layout]:
        given = (*source.declared.columns.items(), *options.columns.items())
        chosen = {check_target(target): header for target, header in given}
        table = Table(content, source.declared.dialect, lambda cells: familiarity(cells, chosen))
        return table, recognise(table.header, chosen)

    def _first_source(self, table: Table, layout: Layout) -> Source | None:
        """The source whose document says how this `WELL_HEADERS` file is written, if it says anything."""
        names = (row.cells[layout.columns["DATASOURCE"]] or "" for row in table.rows() if not row.fault)
        name = next((name for name in names if present(name) and len(name) <= MAX_KEY_LENGTH), None)
        source = self._writer.sources[name] if name else None
        return source if source and (source.declared.columns or source.declared.dialect != "plain") else None

    def _accepted(
        self, table: Table, reader: RowReader, wells: WellList | None, report: Report, progress: Progress
    ) -> Iterator[WellRow]:
        horizon = datetime.now(UTC) + _CLOCK_SKEW
        for done, row in enumerate(table.rows()):
            if done % MESSAGE_IDS == 0:
                progress(done, report.rows)
            try:
                if row.fault:
                    raise Invalid("", row.fault)
                well = wells.take(row, reader) if wells else reader.header_row(row, self._writer.sources)
            except Invalid as error:
                report.rejected.append(Rejected(row.line, error.at, error.detail, row.text))
                continue
            if well:
                if well.updated_at > horizon:
                    reason = "the time is in the future, so rows dated before then will be ignored"
                    report.warn(row.line, "__UPDATED_AT", reason, well.updated_at.isoformat())
                yield well


def _describe(layout: Layout, report: Report) -> None:
    report.format = "well list" if layout.is_list else "WELL_HEADERS"
    report.recognised = {
        name: layout.headers[at] for name, at in sorted(layout.columns.items(), key=lambda each: each[1])
    }
    unknown = (layout.headers[index] for index in layout.unknown)
    report.unrecognised = [header for header in unknown if not header.startswith("(column ")]
