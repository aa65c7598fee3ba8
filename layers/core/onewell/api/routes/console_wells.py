"""Lists golden records in brief, for the console's map and its search."""

import heapq
from collections.abc import Sequence
from itertools import batched, islice
from typing import Any, TypedDict

from onewell.api import paging
from onewell.api.routing import Call
from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.paths import parse_path, value_at
from onewell.osdu.kinds import parse_kind
from onewell.osdu.types import RecordContent
from onewell.storage.messages import IDS_PER_MESSAGE

_ENTITIES = ("Well", "Wellbore")
_MAX_SUGGESTIONS = 50
_ON_A_PAGE = 3 * IDS_PER_MESSAGE
_MAX_QUERY_LENGTH = 600
_POINT = parse_path("SpatialLocation.Wgs84Coordinates.features[0].geometry.coordinates")
_FIELDS = ("id", "name", "api", "records", "longitude", "latitude")
_DESCRIBED_BY = ("CURRENT_OPERATOR", "STATUS", "COUNTY", "PROJECT_NAME")


class WellTable(TypedDict):
    idPrefix: str
    """Comes before each row's `id`."""
    fields: Sequence[str]
    rows: list[list[str | int | float | list[str] | None]]


class WellPositions(WellTable):
    cursor: str | None


class WellSuggestions(WellTable):
    more: bool


def positions(call: Call) -> WellPositions:
    """List a page of wells. It ends after a fixed number of records, however few of them the caller may read."""
    entity, records = _entity(call), call.services.records
    after = paging.after(call.query("cursor", ""))
    kinds = {kind._replace(version=()) for kind in map(parse_kind, records.kind_index.kinds()) if kind.is_golden}
    scans = [records.scan(kind, after) for kind in kinds if kind.entity == entity]
    masters = heapq.merge(*scans, key=lambda head: head.record["id"])
    rows, last, seen = [], "", 0
    for some in batched(islice(masters, _ON_A_PAGE), IDS_PER_MESSAGE):
        rows += [_row(record) for record in call.services.reads(call.caller).contents(some)]
        last, seen = some[-1].record["id"], seen + len(some)
    cursor = paging.cursor_after(last) if seen == _ON_A_PAGE else None
    return {**_table(call, _FIELDS, rows), "cursor": cursor}


def search(call: Call) -> WellSuggestions:
    found = list(
        islice(call.services.finder(call.caller).suggestions(_what(call), _entity(call)), _MAX_SUGGESTIONS + 1)
    )
    rows = [
        [*_row(record), [str(value) for name in _DESCRIBED_BY if (value := _column(record["data"], name))]]
        for record in found[:_MAX_SUGGESTIONS]
    ]
    return {**_table(call, (*_FIELDS, "about"), rows), "more": len(found) > _MAX_SUGGESTIONS}


def _entity(call: Call) -> str:
    if (entity := call.query("entity", "Well")) not in _ENTITIES:
        raise Invalid("entity", f"must be {' or '.join(_ENTITIES)}")
    return f"master-data--{entity}"


def _what(call: Call) -> str:
    if len(what := call.query("what").strip()) > _MAX_QUERY_LENGTH:
        raise Invalid("what", f"holds at most {_MAX_QUERY_LENGTH} characters")
    return what


def _row(record: RecordContent) -> list[Any]:
    data = record["data"]
    return [
        record["id"].split(":", 2)[2],
        str(data.get("FacilityName") or ""),
        str(_column(data, "API10") or _column(data, "UWI") or ""),
        len(record["ancestry"]["parents"]),
        *_position(data),
    ]


def _column(data: Json, name: str) -> Any:
    return value_at(data, ("ExtensionProperties", name))


def _position(data: Json) -> list[float] | list[None]:
    match value_at(data, _POINT):
        case [int() | float() as longitude, int() | float() as latitude, *_]:
            if abs(longitude) <= 180 and abs(latitude) <= 90:
                return [longitude, latitude]
    return [None, None]


def _table(call: Call, fields: tuple[str, ...], rows: list[list[Any]]) -> WellTable:
    return {"idPrefix": f"{call.services.context.partition}:{_entity(call)}:", "fields": fields, "rows": rows}
