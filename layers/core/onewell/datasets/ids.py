"""The ids of feeds, datasets and deliveries, and dates and instants as text."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from onewell.core.errors import Invalid
from onewell.datasets.text import quoted

DAY = timedelta(days=1)

_PART = re.compile(r"[A-Za-z0-9_-]{1,64}")
_DATE = re.compile(r"(19|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}")
_SHAPES = {1: "NAME", 2: "PROVIDER.FEED", 3: "PROVIDER.FEED.PRODUCT"}


class DeliveryId(NamedTuple):
    dsid: str
    ondate: date

    def __str__(self) -> str:
        return f"{self.dsid}:{self.ondate}"

    @classmethod
    def parse(cls, text: str) -> DeliveryId:
        if text[-11:-10] not in (":", "."):
            raise Invalid("_id", f"{quoted(text)} is not a delivery's id", "write PROVIDER.FEED.PRODUCT:YYYY-MM-DD")
        return cls(parse_id(text[:-11], 3, "dsid"), parse_date(text[-10:]))


def parse_id(text: Any, parts: int, at: str = "_id") -> str:
    if isinstance(text, str) and text.count(".") == parts - 1 and all(map(_PART.fullmatch, text.split("."))):
        return text
    hint = "a part has 1 to 64 letters, digits, '_' or '-'"
    raise Invalid(at, f"{quoted(text)} is not an id of the form {_SHAPES[parts]}", hint)


def is_dataset(id: str) -> bool:
    return id.count(".") == 2


def feed_of(dsid: str) -> str:
    return dsid.rpartition(".")[0]


def parse_date(text: Any, at: str = "ondate") -> date:
    if isinstance(text, str) and _DATE.fullmatch(text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    raise Invalid(at, f"{quoted(text)} is not a date from 1900 to 2999", "write YYYY-MM-DD")


def days(first: date, last: date) -> list[date]:
    return [first + number * DAY for number in range((last - first).days + 1)]


def format_instant(instant: datetime) -> str:
    """Format an instant as text that sorts in order of time."""
    return instant.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
