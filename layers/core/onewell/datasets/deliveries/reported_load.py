"""A report of a load, as it comes through the API or the queue."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from onewell.core.errors import Invalid
from onewell.core.json import Json, digest
from onewell.core.validation import Model
from onewell.datasets.checks.tenors import read_tenor, tenor_of
from onewell.datasets.errors import TooLarge
from onewell.datasets.ids import DeliveryId, parse_date
from onewell.datasets.text import quoted

MAX_EVENTS_IN_A_LOAD = 10_000

_Text = Annotated[str, Field(min_length=1, max_length=200)]
_LONGEST = {"_id": 200, "relative": 64, "absolute": 64}


class RowCounts(NamedTuple):
    """A load of wells, which are counted and not listed."""

    accepted: int
    rejected: int
    unchanged: bool
    """The source was read, and had no changes to load."""


class ReportedLoad(NamedTuple):
    id: str
    at: datetime
    origin: str
    reason: str
    events: dict[str, Json]
    """By `event_key`."""
    history: bool = False
    """A past load, which is scored but raises no alerts and sends no notices."""
    rows: RowCounts | None = None

    @property
    def fingerprint(self) -> str:
        return digest([self.id, self.events])[:20]


class Report(Model):
    id: _Text | None = None
    origin: _Text | None = None
    reason: _Text | None = None
    events: list[Any] | None = None
    tenors: list[Any] | None = None
    history: bool = False
    timestamp: str | None = None
    dsid: str | None = None
    ondate: str | None = None


def parse_load(body: Any, delivery: DeliveryId, *, at: datetime, id: str, origin: str) -> ReportedLoad:
    """Validate a report of a load. `at`, `id` and `origin` are defaults for what it leaves out."""
    report = Report.parse(body)
    if report.dsid not in (None, delivery.dsid):
        raise Invalid("dsid", f"{quoted(report.dsid)} is not {delivery.dsid}")
    if report.ondate is not None and parse_date(report.ondate) != delivery.ondate:
        raise Invalid("ondate", f"{report.ondate} is not {delivery.ondate}")
    if report.events is None and report.tenors is None:
        raise Invalid("events", "is required", "or send tenors, an array of codes")
    if len(report.events or ()) + len(report.tenors or ()) > MAX_EVENTS_IN_A_LOAD:
        raise TooLarge("events", f"a load has at most {MAX_EVENTS_IN_A_LOAD:,} entries", "send several under one id")
    events: dict[str, Json] = {}
    for field, entries in (("events", report.events), ("tenors", report.tenors)):
        for index, entry in enumerate(entries or ()):
            try:
                event = _event(entry, delivery.dsid) if field == "events" else _bare_event(entry)
            except Invalid as error:
                raise error.within(f"{field}[{index}]") from error
            events.setdefault(event_key(event), {}).update(event)
    origin = as_origin(report.origin or origin)
    return ReportedLoad(report.id or id, _time(report, at), origin, report.reason or "Unknown", events, report.history)


def event_key(event: Json) -> str:
    return f"id {event['_id']}" if "_id" in event else str(tenor_of(event))


def as_origin(text: str) -> str:
    """Turn a user's name into one word, as a timeline's parts are separated by spaces."""
    return re.sub(r"\s", "_", text)


def _event(given: Any, dsid: str) -> Json:
    if not isinstance(given, dict):
        raise Invalid("", "must be an object")
    event = dict(given)
    event.pop("_type", None)
    if (stated := event.pop("_dsid", dsid)) != dsid:
        raise Invalid("_dsid", f"{quoted(stated)} is not {dsid}")
    for field in _LONGEST:
        if (text := event.pop(field, None)) not in (None, ""):
            event[field] = _identifier(text, field)
    if "_id" not in event and not tenor_of(event):
        raise Invalid("", "needs an _id, or a relative or absolute tenor")
    return event


def _bare_event(tenor: Any) -> Json:
    try:
        code = _identifier(tenor, "relative")
    except Invalid as error:
        raise Invalid("", error.problem) from error
    return {"absolute" if code[:4].isdigit() else "relative": code}


def _identifier(text: Any, field: str) -> str:
    if not isinstance(text, str) or not text.strip() or len(text) > _LONGEST[field]:
        raise Invalid(field, f"must be a string of 1 to {_LONGEST[field]} characters")
    return text if field == "_id" else read_tenor(text)[0]


def _time(report: Report, received: datetime) -> datetime:
    if report.timestamp is None:
        return received
    if not report.history:
        raise Invalid("timestamp", "a load is timed when it is received", 'for a past one, add "history": true')
    with suppress(ValueError, OverflowError):
        if (given := datetime.fromisoformat(report.timestamp)).tzinfo and given.year >= 1900 and given <= received:
            return given
    raise Invalid("timestamp", f"{quoted(report.timestamp)} is not a past instant", "write 2025-01-15T22:10:00Z")
