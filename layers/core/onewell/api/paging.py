"""Pages of a listing, and the cursors between them."""

import base64
from collections.abc import Iterable
from typing import TypedDict

import orjson

from onewell.core.errors import Invalid
from onewell.osdu.records import MAX_ID_BYTES

_SCANNED_PER_RESULT = 5
_MAX_PAGE_BYTES = 4 * 1024 * 1024  # a Lambda reply holds 6 MB, with its quotes escaped


class Page[T](TypedDict):
    results: list[T]
    cursor: str | None
    """Give this back for the next page. Null on the last."""


class Results[T](TypedDict):
    results: list[T]


def after(cursor: str) -> str:
    """Decode a cursor into the sort key after which the next page starts."""
    try:
        key = base64.urlsafe_b64decode(cursor).decode()
    except ValueError:
        key = ""
    if cursor and not (key.isascii() and key.isprintable() and 0 < len(key) <= MAX_ID_BYTES):
        raise Invalid("cursor", "is not one that this API gave")
    return key


def cursor_after(key: str) -> str:
    return base64.urlsafe_b64encode(key.encode()).decode()


def page[T](items: Iterable[tuple[str, T | None]], limit: int) -> Page[T]:
    """Take one page from pairs of a sort key and an item, with the cursor for the rest if there are more.

    An item of None is skipped. So that a reply stays quick, a page may end short, or empty.
    """
    taken: list[T] = []
    size, last = 0, ""
    for seen, (key, item) in enumerate(items):
        size += len(orjson.dumps(item))
        if len(taken) == limit or (taken and size > _MAX_PAGE_BYTES) or seen == _SCANNED_PER_RESULT * limit:
            return {"results": taken, "cursor": cursor_after(last)}
        taken += [] if item is None else [item]
        last = key
    return {"results": taken, "cursor": None}
