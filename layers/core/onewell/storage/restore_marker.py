"""The marker that says that a restore has begun and not finished. While it is stored, the data is not to be used."""

from typing import NotRequired, TypedDict

from onewell.core.errors import Conflict, Unavailable
from onewell.storage import keys
from onewell.storage.documents import MAIN, Documents, Put
from onewell.storage.ports import Backend


class RestoreMarker(TypedDict):
    """Says which backup is being restored. It is a restore's first write, and its last write removes it."""

    id: str
    taken: str
    copied: NotRequired[bool]
    """Present once every item has been written, and only mending is left."""


class UnfinishedRestore(Unavailable, Conflict):
    """The data is incomplete until a restore is finished."""

    def __init__(self, marker: RestoreMarker) -> None:
        super().__init__(
            f"the data is incomplete, as the restore of the backup taken at {marker['taken']} has not finished; "
            "unless it is still running, finish it by running `onewell restore` again with that backup"
        )


def read_marker(backend: Backend) -> RestoreMarker | None:
    stored = Documents(backend, keys.SHARED).get(keys.UNFINISHED_RESTORE)
    return stored.value if stored else None


def write_marker(backend: Backend, marker: RestoreMarker | None, *, only_if_absent: bool = False) -> bool:
    """Store the marker, or with None remove it, and tell whether that was done."""
    put = Put(keys.UNFINISHED_RESTORE, MAIN, marker, 0 if only_if_absent else None)
    return Documents(backend, keys.SHARED).put(put)


def require_whole(backend: Backend) -> None:
    """Raise `UnfinishedRestore` if a restore has begun and not finished."""
    if marker := read_marker(backend):
        raise UnfinishedRestore(marker)
