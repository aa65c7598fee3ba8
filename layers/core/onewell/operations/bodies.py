"""The bodies of scanned items, which come without their `Documents`."""

import re
from typing import Any

from onewell.documents import FORMAT_VERSION, Documents
from onewell.errors import UnknownFormat
from onewell.ports import Backend

_IN_FILE = re.compile(rb".f(bodies/[0-9a-f]{64}/[0-9a-f]{64})", re.DOTALL)


class Bodies(Documents):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, partition="")

    def value(self, body: bytes) -> Any:
        return self._decode(body)


def file_of(body: bytes) -> str | None:
    """Where a document that is too big for its item is."""
    return found[1].decode() if (found := _IN_FILE.fullmatch(body)) else None


def require_known(what: str, format: int, known: int = FORMAT_VERSION) -> None:
    if format > known:
        raise UnknownFormat(f"{what} has format {format}, and this release reads format {known}; upgrade onewell")
