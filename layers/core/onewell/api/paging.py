"""Pages of a listing, and the cursors between them."""

import base64
from collections.abc import Iterable
from typing import TypedDict

import orjson

from onewell.core.errors import Invalid
from onewell.osdu.records import MAX_ID_BYTES

_LOOKS_FOR_AN_ITEM = 5
_MAX_PAGE_BYTES = 4 * 1024 * 1024  # a Lambda reply holds 6 MB, with its quotes escaped


class Page[T](TypedDict):
    results: list[T]
    cursor: str | None
    """Give this back for the next page. Null on the last."""


class Results[T](TypedDict):
    results: list[T]


def after(cursor: str) -> str:
    """The place that a cursor stands for."""
    try:
        place = base64.urlsafe_b64decode(cursor).decode()
    except ValueError:
        place = ""
    if cursor and not (place.isascii() and place.isprintable() and 0 < len(place) <= MAX_ID_BYTES):
        raise Invalid("cursor", "is not one that this API gave")
    return place


def page[T](items: Iterable[tuple[str, T | None]], limit: int) -> Page[T]:
    """The first items, each given after its place, and the cursor for the rest if there are more.

    None stands for an item that is passed over. So that a reply stays quick, a page may end short, or empty.
    """
    taken: list[T] = []
    size, last = 0, ""
    for seen, (place, item) in enumerate(items):
        size += len(orjson.dumps(item))
        if len(taken) == limit or (taken and size > _MAX_PAGE_BYTES) or seen == _LOOKS_FOR_AN_ITEM * limit:
            return {"results": taken, "cursor": base64.urlsafe_b64encode(last.encode()).decode()}
        taken += [] if item is None else [item]
        last = place
    return {"results": taken, "cursor": None}
