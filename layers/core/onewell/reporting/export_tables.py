"""Lays out golden records as the rows of a `WELL_HEADERS` table, and the crosswalk as a table of its own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from onewell.core.external_sort import ExternalSorter
from onewell.core.json import Json, is_container
from onewell.osdu.types import Record
from onewell.reporting.export import CrosswalkEntry
from onewell.wells.columns import AUDIT, KEY, OPTIONAL, POSITIONS, STANDARD, is_kept_column
from onewell.wells.facts import fact_of
from onewell.wells.normalisation import full_name
from onewell.wells.osdu_forms import columns_of, point_of
from onewell.wells.rows import EXPORTER
from onewell.wells.statuses import STANDARD_STATUS

type Table = Iterable[Sequence[Any]]
"""Rows of cells. None is an empty cell."""

_CROSSWALK = ("DATASOURCE", "CHOSEN_ID", "PROJECT_NAME", "MASTER_ID")
_FIRST = (
    *("MASTER_ID", "API10", "API12", "API14", "WELL_NAME", "WELL_NUMBER", "CURRENT_OPERATOR", "STATUS"),
    *("STATE", "COUNTY", "FIELD", "SURFACE_LATITUDE", "SURFACE_LONGITUDE", "SPUD_DATE", *STANDARD),
)
_LAST = ("LEAD_DATASOURCE", "LEAD_CHOSEN_ID", *KEY, *AUDIT)
_WELL_ORDER = ("PROJECT_NAME", "API10", "API12", "WELL_NAME", "LEAD_DATASOURCE", "LEAD_CHOSEN_ID")
_LOCATIONS = {"SpatialLocation": POSITIONS["SURFACE"], "GeographicBottomHoleLocation": POSITIONS["TOE"]}
_WELL_ENTITIES = ("master-data--Well", "master-data--Wellbore")


def flatten(record: Record) -> Json:
    """Flatten a record to one row, by column name.

    The OSDU attributes take precedence, because a contributor need not have come from a well row.
    """
    data = record["data"]
    row: Json = {"MASTER_ID": record["id"]}
    if record["id"].split(":")[1] not in _WELL_ENTITIES:
        return {**row, **{name: value for name, value in data.items() if not is_container(value)}}
    if type(extensions := data.get("ExtensionProperties")) is dict:
        row.update(
            (name, value)
            for name, value in extensions.items()
            if name in OPTIONAL or name in STANDARD or (is_kept_column(name) and not is_container(value))
        )
    row.update(CHOSEN_ID=data.get("FacilityID"), DATASOURCE=data.get("Source"), WELL_MASTER_ID=data.get("WellID"))
    row["PROJECT_NAME"] = record.get("tags", {}).get("scope")
    if type(row["WELL_MASTER_ID"]) is str:
        row["WELL_MASTER_ID"] = row["WELL_MASTER_ID"].removesuffix(":")
    name, number = str(row.get("WELL_NAME", "")), str(row.get("WELL_NUMBER", ""))
    if data.get("FacilityName", name) not in (name, number, full_name(name, number)):
        row["WELL_NAME"] = data["FacilityName"]
    # Gaps are filled column by column, but one source's name or API number must not get another's ending.
    name = str(row.get("WELL_NAME", ""))
    if any(map(str.isdigit, name)) and data.get("FacilityName") != full_name(name, number):
        row.pop("WELL_NUMBER", None)
    for shorter, longer in (("API10", "API12"), ("API10", "API14"), ("API12", "API14")):
        if not str(row.get(longer, "")).startswith(str(row.get(shorter, ""))):
            row.pop(longer, None)
    if "STATUS" in row and STANDARD_STATUS not in row:  # An alias in the reference data may have given it a code.
        row[STANDARD_STATUS] = columns_of(fact_of("STATUS"), data.get("FacilityStates")).get(STANDARD_STATUS)
    for attribute, (latitude, longitude) in _LOCATIONS.items():
        if point := point_of(data.get(attribute)):
            row[longitude], row[latitude] = point
    return {name: value for name, value in row.items() if value is not None}


def header_row(record: Record) -> Json:
    """Build a row of `WELL_HEADERS`. Its key is the golden id, which lasts when the leading source changes."""
    row = flatten(record)
    if record["id"].split(":")[1] not in _WELL_ENTITIES:
        return row
    row.pop("CHOSEN_KEY_ID", None)
    return {
        **row,
        "LEAD_DATASOURCE": row.get("DATASOURCE"),
        "LEAD_CHOSEN_ID": row.get("CHOSEN_ID"),
        "CHOSEN_ID": record["id"],
        "DATASOURCE": "other",
        "__RECORD_SOURCE": EXPORTER,
        "__UPDATED_AT": record.get("modifyTime", record["createTime"]),
        "__SOFT_DELETE": False,
        "__CREATED_AT": record["createTime"],
    }


def is_well_entity(entity: str) -> bool:
    return entity.lower().removeprefix("master-data--") in ("well", "wellbore")


def golden_table(records: Iterable[Record], entity: str) -> Table:
    """Lay out a header and sorted rows, with the usual columns and whichever others some record fills."""
    wells = is_well_entity(entity)
    return _sorted_table(
        map(header_row, records), _FIRST if wells else ["MASTER_ID"], _LAST if wells else (), _WELL_ORDER
    )


def crosswalk_table(entries: Iterable[CrosswalkEntry]) -> Table:
    """Lay out a header and a row for each contributor, sorted by source and id."""
    return _sorted_table((row for entry in entries for row in entry["rows"]), _CROSSWALK, (), _CROSSWALK)


def _sorted_table(
    rows: Iterable[Mapping[str, Any]], first: Sequence[str], last: Sequence[str], order_by: Sequence[str]
) -> Iterator[Sequence[Any]]:
    used: set[str] = set()
    with ExternalSorter() as sorter:
        for row in rows:
            used.update(row)
            sorter.add("\0".join([str(row.get(name) or "") for name in order_by]), row)
        yield (header := _header(first, used, last))
        yield from (list(map(row.get, header)) for _, row in sorter)


def _header(first: Sequence[str], used: set[str], last: Sequence[str]) -> list[str]:
    middle = (*(name for name in OPTIONAL if name in used), *sorted(used.difference(last)))
    return list(dict.fromkeys([*first, *middle, *last]))


def golden_page(records: Iterable[Record], kept: Iterable[str], *, with_header: bool) -> Table:
    """Lay out one page of wells or wellbores. Later rows are not known yet, so it has every column.

    `kept` are the columns that sources keep. They come last, so that a new one cannot shift the others between pages.
    """
    every = {*OPTIONAL, "WELL_MASTER_ID"} - {"API", "DATUM", "CHOSEN_KEY_ID"}
    return _page(
        map(header_row, records),
        _header(_FIRST, every, (*_LAST, *sorted(filter(is_kept_column, kept)))),
        with_header=with_header,
    )


def crosswalk_page(entries: Iterable[CrosswalkEntry], *, with_header: bool) -> Table:
    """Lay out one page of the crosswalk."""
    return _page((row for entry in entries for row in entry["rows"]), _CROSSWALK, with_header=with_header)


def _page(rows: Iterable[Mapping[str, Any]], header: Sequence[str], *, with_header: bool) -> Table:
    return chain([header] if with_header else [], (list(map(row.get, header)) for row in rows))
