"""Turns the rows of a plain well list into `WELL_HEADERS` rows."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePath

from onewell.errors import Invalid
from onewell.records.terms import squashed
from onewell.report import Report
from onewell.values import Json, canonical, digest
from onewell.wells.columns import API_COLUMNS, COORDINATES, POSITIONS
from onewell.wells.layout import Layout
from onewell.wells.normalising import Identifiers, has_location
from onewell.wells.rows import RowReader, WellRow, present
from onewell.wells.sources import MAX_KEY_LENGTH, Source
from onewell.wells.table import Row

_LONGEST_NAMEABLE_SOURCE = 25
_NO_ID = ("", "na", "none", "null", "nan", "unknown", "tbd")
_HASHED = (
    "there is no API number or id, so a changed row will be a new well; "
    "reload with --source and --replace, and best with a stable column named by --column CHOSEN_ID=HEADER"
)


def source_name_for(file: str) -> str:
    """A name short enough for match and merge rules to use."""
    name = re.sub(r"[^\w.-]+", "-", PurePath(file).stem).strip("-") or "wells"
    return name if len(name) <= _LONGEST_NAMEABLE_SOURCE else f"{name[:18]}-{digest(name)[:6]}"


@dataclass
class Listing:
    """What the files of one list share."""

    at: datetime
    dated: bool
    """Whether `at` is the source's own time."""
    ids: Counter[str] = field(default_factory=Counter)
    waiting: dict[str, list[WellRow]] = field(default_factory=dict)


class WellList:
    """Sees every row twice: `survey` counts the ids, so that `take` holds back only rows with repeats to come."""

    def __init__(self, layout: Layout, source: Source, listing: Listing, report: Report) -> None:
        self._layout, self._source, self._report = layout, source, report
        self._listing = listing
        self._identifying = [
            (name, layout.columns[name]) for name in (*API_COLUMNS, "UWI", "STATE") if name in layout.columns
        ]
        self._names = [squashed(header) for header in layout.headers]
        self._fingerprint = 0

    @property
    def fingerprint(self) -> str:
        """The same for the same rows in any order."""
        return f"{self._fingerprint % 2**256:x}"

    def survey(self, row: Row) -> None:
        self._fingerprint += int(self._row_hash(row), 16)
        self._listing.ids[self._chosen_id(row)[0]] += 1

    def take(self, row: Row, reader: RowReader) -> WellRow | None:
        """The well, once its last row has been seen. Raises `Invalid` for a row that is rejected."""
        if "CHOSEN_ID" in self._layout.columns:
            reader.required(row, "CHOSEN_ID")
        id, caution = self._chosen_id(row)
        name = self._source.name
        parsed = {
            "CHOSEN_ID": id,
            "DATASOURCE": name,
            "__RECORD_SOURCE": name,
            **reader.optional_values(row, self._source),
        }
        if caution is _HASHED and not self._describes_a_well(parsed):
            raise Invalid("", "the row has no valid API number, and no name or position, so it is not taken for a well")
        if caution:
            self._report.warn(row.line, "CHOSEN_ID", caution)
        well = WellRow(
            row.line,
            parsed,
            [reader.unknown_values(row)],
            [reader.delivered(row)],
            self._listing.at,
            False,
            self._listing.dated,
        )
        if self._listing.ids[id] == 1:
            return well
        self._listing.waiting.setdefault(id, []).append(well)
        if len(self._listing.waiting[id]) < self._listing.ids[id]:
            return None
        self._report.repeats += self._listing.ids[id] - 1
        return self._combined(self._listing.waiting.pop(id))

    def _describes_a_well(self, parsed: Json) -> bool:
        """Tables often have a row of units or totals."""
        return "WELL_NAME" in parsed or has_location(parsed, POSITIONS["SURFACE"], self._source)

    def _chosen_id(self, row: Row) -> tuple[str, str]:
        """The id, and what the user should know about it."""
        if "CHOSEN_ID" in self._layout.columns:
            return row.cells[self._layout.columns["CHOSEN_ID"]] or "", ""
        found = Identifiers.of({name: text for name, index in self._identifying if (text := present(row.cells[index]))})
        if identifier := found.api or found.uwi:
            return identifier, ""
        id = "" if self._layout.id_column is None else present(row.cells[self._layout.id_column])
        if squashed(id) not in _NO_ID and len(id) <= MAX_KEY_LENGTH:
            return id, "there is no API number, so the id column is used; it must stay the same from load to load"
        return self._row_hash(row)[:32], _HASHED

    def _combined(self, repeats: list[WellRow]) -> WellRow:
        """The fullest row, with its blanks filled from the others. The order of the rows makes no difference."""
        rows = sorted(
            repeats, key=lambda row: (-len(row.parsed), -len(row.unknown[0]), canonical([row.parsed, row.unknown]))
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
            located = [each for each in fitting if has_location(each, pair, self._source)]
            if best := next(iter(located or [each for each in fitting if pair[0] in each or pair[1] in each]), None):
                parsed.update((name, best[name]) for name in (*pair, "DATUM") if name in best)
                datum = best.get("DATUM", "")
        return rows[0]._replace(
            line=repeats[0].line,
            parsed=parsed,
            unknown=[row.unknown[0] for row in rows],
            delivered=[row.delivered[0] for row in rows],
        )

    def _row_hash(self, row: Row) -> str:
        """Unchanged by the order of the columns, by empty ones, by padding and by how headers are written."""
        return digest(
            sorted((name, text) for name, cell in zip(self._names, row.cells, strict=True) if (text := present(cell)))
        )
