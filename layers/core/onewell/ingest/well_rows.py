"""Reads the well rows of a part, and folds those of a list that share an id."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime

from onewell.core.errors import Invalid
from onewell.ingest.load_store import Load
from onewell.ingest.plan import FilePlan
from onewell.ingest.readers.table import Row
from onewell.ingest.repeats import combined, split_into_wells
from onewell.ingest.row_parser import RowParser, Spelling
from onewell.ingest.well_list import WellList
from onewell.sources.row_store import IncomingRow
from onewell.sources.tally import Rejected, Tally
from onewell.wells.dates import Century
from onewell.wells.layout import Layout, present
from onewell.wells.rows import WellRow
from onewell.wells.source_document import MAX_KEY_LENGTH, Sources
from onewell.wells.versions import CLOCK_SKEW

_SHARED_ID = "rows with this id are plainly different wells, so each got an id of its own"


class WellFile:
    """Reads the rows of one file by its plan, and counts what it rejects and warns of in a tally."""

    def __init__(self, load: Load, reading: FilePlan, sources: Sources, tally: Tally, now: datetime) -> None:
        given_order = load.chosen.date_order or reading.get("rememberedOrder")
        self._reading, self._sources, self._tally, self._horizon = reading, sources, tally, now + CLOCK_SKEW
        self._layout = layout = Layout(**reading["layout"])
        self._headers = layout.recognised
        marks = reading.get("marks", dict.fromkeys(layout.columns, reading.get("mark")))
        century = Century.of(reading.get("shortYears", ()), load.started.year)
        self._reader = RowParser(layout, Spelling(given_order, reading["order"], marks, century), tally)
        as_of = load.as_of(reading)
        self._list = WellList(
            layout, self._reader, sources[reading["source"]], as_of or load.started, dated=bool(as_of)
        )

    @property
    def is_list(self) -> bool:
        return self._layout.is_list

    def parse(self, row: Row) -> IncomingRow | None:
        """Parse a row, or return None for one that is rejected."""
        try:
            if row.fault:
                raise Invalid("", row.fault)
            well = self._well(row)
        except Invalid as error:
            self._tally.reject(self._source_of(row), Rejected(row.line, error.at, error.detail, self._text(row)))
            return None
        if well.updated_at > self._horizon:
            reason = "the time is in the future, so any row loaded later will replace this one"
            self._tally.warn(row.line, "__UPDATED_AT", reason, well.updated_at.isoformat())
        self._tally.accepted[well.parsed["DATASOURCE"]] += 1
        return IncomingRow(well, self._tally, self._headers)

    def _well(self, row: Row) -> WellRow:
        return self._list.take(row, self._tally) if self.is_list else self._reader.header_row(row, self._sources)

    def _source_of(self, row: Row) -> str:
        if self.is_list:
            return str(self._reading["source"])
        return "" if row.fault else present(row.cells[self._layout.columns["DATASOURCE"]])[:MAX_KEY_LENGTH]

    def _text(self, row: Row) -> str:
        if len(row.cells) == 1:
            return row.cells[0] or ""
        csv.writer(text := io.StringIO(), delimiter=self._reading["separator"] or ",").writerow(row.cells)
        return text.getvalue()


def folded(listed: list[IncomingRow], sources: Sources) -> Iterator[IncomingRow]:
    """Make one row of those that share an id and are one well."""
    by_key: dict[tuple[str, str], list[IncomingRow]] = {}
    for incoming in listed:
        by_key.setdefault((incoming.row.parsed["DATASOURCE"], incoming.row.parsed["CHOSEN_ID"]), []).append(incoming)
    for (name, id), repeats in by_key.items():
        if len(repeats) == 1:
            yield repeats[0]
            continue
        wells = split_into_wells([incoming.row for incoming in repeats], sources[name])
        for own_id, numbers in wells.items():
            first, *others = (repeats[number] for number in numbers)
            for other in others:
                other.tally.outcomes["repeats"] += 1
            row = combined([each.row for each in (first, *others)], sources[name])
            if len(wells) > 1:
                first.tally.warn(row.line, "CHOSEN_ID", _SHARED_ID, id)
            yield first._replace(row=row._replace(parsed={**row.parsed, "CHOSEN_ID": own_id}))
