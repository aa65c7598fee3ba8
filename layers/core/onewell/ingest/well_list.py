"""Turns the rows of a plain well list into `WELL_HEADERS` rows, and rejects those that are not wells."""

import re
from datetime import datetime
from functools import lru_cache

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.ingest.list_ids import HASHED, RowIds
from onewell.ingest.readers.table import Row
from onewell.ingest.row_parser import RowParser
from onewell.sources.tally import Tally
from onewell.wells.columns import POSITIONS
from onewell.wells.datums import is_datum_of_heights
from onewell.wells.layout import Layout, present
from onewell.wells.placeholders import is_placeholder
from onewell.wells.row_positions import wgs84_position
from onewell.wells.rows import WellRow
from onewell.wells.source_document import Source

_TOTAL = re.compile(
    r"(grand |sub-? ?|county |state |operator |field )?(tot(al|ale|ales|alt|aal|ais)|sum|average|count)s?"
    r"( ?[:=(].*| (of|for|number|count|wells?|rows|records|general|geral|de)\b.*)?"
    r"|[a-z .]+ (sub)?totals?:?|\(?[0-9,]+ (rows?|records?|wells?)( [a-z ]+)?\)?\.?"
    r"|(number|no\.?) of (wells|records).*",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"[*©†].*|(sources?|notes?|disclaimer|page|printed|generated|exported|updated|copyright|data|report|end of)\b.*"
    r"|(\S+ ){8}.*",
    re.IGNORECASE | re.DOTALL,
)


class WellList:
    """Reads the rows of one well list."""

    def __init__(self, layout: Layout, parser: RowParser, source: Source, at: datetime, *, dated: bool) -> None:
        """`dated` says whether `at` is the source's own time."""
        self._layout, self._parser, self._source, self._at, self._dated = layout, parser, source, at, dated
        self._ids = RowIds(layout)

    def take(self, row: Row, tally: Tally) -> WellRow:
        """Parse a row, or raise `Invalid` if it is rejected."""
        parser, source = self._parser, self._source
        is_chosen = "CHOSEN_ID" in self._layout.columns
        if is_chosen:
            parser.required(row, "CHOSEN_ID")
        id, caution = self._ids.chosen_id(row.cells)
        parsed = {**list_key(source.name, id), **parser.optional_values(row, source)}
        if "DATUM" in parsed and _states_no_datum(parsed["DATUM"]):
            del parsed["DATUM"]
        is_placed = "WELL_NAME" in parsed and 0 < abs(parsed.get("SURFACE_LATITUDE", 0)) <= 90
        if (caution or is_chosen) and not is_placed:
            self._check_is_a_well(row, parsed, has_id=caution is not HASHED)
        if caution:
            tally.warn(row.line, "CHOSEN_ID", caution)
        unknown, delivered = parser.unknown_values(row), parser.delivered(row)
        return WellRow(row.line, parsed, [unknown], [delivered], self._at, False, self._dated)

    def _check_is_a_well(self, row: Row, parsed: Json, *, has_id: bool) -> None:
        """Reject a total, a note or a row of units, which has no official identifier and no position."""
        first = next(filter(None, map(present, row.cells)), "")[:200]
        is_alone = len(row.cells) > 1 and sum(map(bool, row.cells)) == 1
        is_total = _TOTAL.fullmatch(first) or _TOTAL.fullmatch(parsed.get("WELL_NAME", "")[:200])
        if not has_id and "WELL_NAME" not in parsed:
            problem = "the row has no valid API number, and no name or position, so it is not taken for a well"
        elif is_total and "SPUD_DATE" not in parsed and parsed.get("CURRENT_OPERATOR") != first:
            problem = "the row is a total, not a well"
        elif is_alone and _NOTE.fullmatch(first):
            problem = "the row is a note, not a well"
        else:
            return
        if not wgs84_position(parsed, POSITIONS["SURFACE"], self._source):
            raise Invalid("", problem)


@lru_cache(maxsize=256)
def _states_no_datum(text: str) -> bool:
    """Tell a cell such as `Unknown` or `Mean Sea Level`, which says no more of the position than an empty one."""
    return is_datum_of_heights(text) or is_placeholder(text)


def list_key(source: str, id: str) -> Json:
    """Return the key of a well list's row."""
    return {"CHOSEN_ID": id, "DATASOURCE": source, "__RECORD_SOURCE": source}
