"""Pages of records in id order."""

import base64
from collections.abc import Iterator

import orjson

from onewell.errors import Invalid
from onewell.records.model import is_id
from onewell.values import Json

_MAX_PAGE_BYTES = 4 * 1024 * 1024  # a Lambda reply holds 6 MB, with its quotes escaped


def after(cursor: str) -> str:
    """The id that a cursor stands for."""
    try:
        id = base64.urlsafe_b64decode(cursor).decode()
    except ValueError:
        id = ""
    if cursor and not is_id(id):
        raise Invalid("cursor", "is not one that this API gave")
    return id


def page(items: Iterator[Json], limit: int) -> tuple[list[Json], str | None]:
    """The first items, and the cursor for the rest if there are more."""
    taken: list[Json] = []
    size = 0
    for item in items:
        size += len(orjson.dumps(item))
        if len(taken) == limit or (taken and size > _MAX_PAGE_BYTES):
            return taken, base64.urlsafe_b64encode(taken[-1]["id"].encode()).decode()
        taken.append(item)
    return taken, None
