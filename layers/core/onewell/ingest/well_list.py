"""Turns the rows of a plain well list into `WELL_HEADERS` rows."""

from collections.abc import Sequence
from datetime import datetime

from onewell.core.errors import Invalid
from onewell.core.json import Json, canonical_json, digest
from onewell.core.text import alphanumeric
from onewell.ingest.readers.table import Row
from onewell.ingest.row_parser import RowParser, present
from onewell.sources.tally import Tally
from onewell.wells.columns import API_COLUMNS, COORDINATES, POSITIONS
from onewell.wells.designations import wellbore_number
from onewell.wells.identifiers import has_lost_digits
from onewell.wells.layout import Layout
from onewell.wells.normalisation import Identifiers, has_location
from onewell.wells.north_sea import norwegian_name
from onewell.wells.rows import WellRow
from onewell.wells.source_document import MAX_KEY_LENGTH, Source

_IDENTIFYING = (*API_COLUMNS, "UWI", "STATE", "COUNTRY", "NPDID", "NLOG_CODE", "NITG_NUMBER")
_NO_ID = ("", "na", "none", "null", "nan", "unknown", "tbd")
_HASHED = (
    "there is no API number or id, so a changed row will be a new well; "
    "reload with --source and --replace, and best with a stable column named by --column CHOSEN_ID=HEADER"
)


class RowIds:
    """What identifies the rows of a table, read without the rest of them."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._identifying = [(name, layout.columns[name]) for name in _IDENTIFYING if name in layout.columns]
        self._by_name = sorted((alphanumeric(header), index) for index, header in enumerate(layout.headers))

    def identifier(self, cells: Sequence[str | None]) -> str | None:
        row = {name: text for name, at in self._identifying if (text := present(cells[at]))}
        api, uwi = Identifiers.of(row)
        return api or uwi or wellbore_number(row)

    def chosen_id(self, cells: Sequence[str | None]) -> tuple[str, str]:
        """A well list's id for a row, and what the user should know about it."""
        if "CHOSEN_ID" in self._layout.columns:
            return cells[self._layout.columns["CHOSEN_ID"]] or "", ""
        if identifier := self.identifier(cells):
            return identifier, ""
        id = "" if self._layout.id_column is None else present(cells[self._layout.id_column])
        if alphanumeric(id) not in _NO_ID and len(id) <= MAX_KEY_LENGTH and not has_lost_digits(id):
            return id, "there is no API number, so the id column is used; it must stay the same from load to load"
        name = present(cells[self._layout.columns["WELL_NAME"]]) if "WELL_NAME" in self._layout.columns else ""
        if "WELL_NUMBER" not in self._layout.columns and (designation := norwegian_name(name)):
            return designation.wellbore, ""
        return self.row_hash(cells)[:32], _HASHED

    def row_hash(self, cells: Sequence[str | None]) -> str:
        """Unchanged by the order of the columns, by empty ones, by padding and by how headers are written."""
        return digest([(name, text) for name, at in self._by_name if cells[at] and (text := present(cells[at]))])


class WellList:
    def __init__(self, layout: Layout, reader: RowParser, source: Source, at: datetime, *, dated: bool) -> None:
        """`dated` says whether `at` is the source's own time."""
        self._layout, self._reader, self._source, self._at, self._dated = layout, reader, source, at, dated
        self._ids = RowIds(layout)

    def take(self, row: Row, tally: Tally) -> WellRow:
        """Raises `Invalid` for a row that is rejected."""
        reader, source = self._reader, self._source
        if "CHOSEN_ID" in self._layout.columns:
            reader.required(row, "CHOSEN_ID")
        id, caution = self._ids.chosen_id(row.cells)
        parsed = {**list_key(source.name, id), **reader.optional_values(row, source)}
        # Tables often have a row of units or totals.
        if caution is _HASHED and "WELL_NAME" not in parsed and not has_location(parsed, POSITIONS["SURFACE"], source):
            raise Invalid("", "the row has no valid API number, and no name or position, so it is not taken for a well")
        if caution:
            tally.warn(row.line, "CHOSEN_ID", caution)
        unknown, delivered = reader.unknown_values(row), reader.delivered(row)
        return WellRow(row.line, parsed, [unknown], [delivered], self._at, False, self._dated)


def list_key(source: str, id: str) -> Json:
    return {"CHOSEN_ID": id, "DATASOURCE": source, "__RECORD_SOURCE": source}


def combined(repeats: Sequence[WellRow], source: Source) -> WellRow:
    """The fullest row, with its blanks filled from the others. The order of the rows makes no difference."""
    if len(repeats) == 1:
        return repeats[0]
    rows = sorted(
        repeats, key=lambda row: (-len(row.parsed), -len(row.unknown[0]), canonical_json([row.parsed, row.unknown]))
    )
    parsed: Json = {}
    for row in reversed(rows):
        parsed.update(
            (name, value) for name, value in row.parsed.items() if name not in COORDINATES and name != "DATUM"
        )
    datum = None
    for pair in POSITIONS.values():
        # Positions share the record's one datum, so they must come from rows that agree on it.
        fitting = [row.parsed for row in rows if datum in (None, row.parsed.get("DATUM", ""))]
        partial = [each for each in fitting if pair[0] in each or pair[1] in each]
        located = (each for each in partial if has_location(each, pair, source))
        if best := next(located, partial[0] if partial else None):
            parsed.update((name, best[name]) for name in (*pair, "DATUM") if name in best)
            datum = best.get("DATUM", "")
    return rows[0]._replace(
        line=repeats[0].line,
        parsed=parsed,
        unknown=[row.unknown[0] for row in rows],
        delivered=[row.delivered[0] for row in rows],
    )
