"""What the dataset, calendar and group APIs share: their partition header, refusals and lists."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypedDict

import orjson
from pydantic import with_config

from onewell.api.datasets.listing import PARAMETERS, Listing
from onewell.api.routing import ApiStyle, Call, Reply
from onewell.core.errors import Invalid, OnewellError
from onewell.core.json import Json
from onewell.datasets.access import DatasetAccess
from onewell.datasets.errors import TooLarge
from onewell.datasets.text import one_line
from onewell.osdu.acl import DEFAULT_PARTITION

LIST = " ".join(PARAMETERS)

_MAX_REPLY_BYTES = 6_000_000  # what Lambda returns, in which the body's quotes are escaped


@with_config(extra="allow")
class Projection(TypedDict):
    """A record with only its `_id` and the fields that `_project` names."""

    _id: str


type DistinctValue = str | float | bool | Json
"""A value of the field that `_distinct` names."""

type Listed[T] = list[T] | list[Projection] | list[DistinctValue]


def _refusal(error: OnewellError) -> Reply[Any]:
    line = one_line(str(error)).encode("ascii", "backslashreplace").decode()[:1000]
    return Reply(error.status, {"error": {"status": error.status, "message": str(error)}}, {"x-odsl-error": line})


DATASETS = ApiStyle(
    "x-odsl-environment", _refusal, {"production": DEFAULT_PARTITION}, DEFAULT_PARTITION, "DatasetError"
)


def access(call: Call) -> DatasetAccess:
    return call.services.dataset_access(call.caller)


def listing(call: Call, others: Collection[str] = ()) -> Listing:
    return Listing(call.event.get("multiValueQueryStringParameters") or {}, others)


def listed[T: Mapping[str, object]](query: Listing, records: Iterable[T]) -> Reply[Listed[T]]:
    return page(query, *query.select(records))


def page(query: Listing, records: Iterable[Any], total: int) -> Reply[Any]:
    return sized([query.project(record) for record in records], {"x-total-count": str(total)})


def sized[T](body: T, headers: Mapping[str, str] | None = None) -> Reply[T]:
    text = orjson.dumps(body)
    if len(text) + text.count(b'"') + text.count(b"\\") > _MAX_REPLY_BYTES:
        raise TooLarge("", "the reply would be over 6 MB", "ask for less, with _project, _limit or fewer days")
    return Reply(200, body, headers or {}, text.decode())


def reason(call: Call) -> str:
    if len(text := call.query("_reason", "")) > 500:
        raise Invalid("_reason", "has more than 500 characters")
    return text
