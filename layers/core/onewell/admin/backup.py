"""Copies all partitions to a file, and from it into any empty backend.

Queued work is not copied, and a scan of DynamoDB may see half of a change. So a restore ends by mending,
which works out again whatever follows from the records, rules and decisions.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from onewell.admin.archive import Archive, ArchivedItem, write_archive
from onewell.admin.faults import OnProgress, Verification
from onewell.admin.installation import Installation, StoredItem
from onewell.admin.verification import verify
from onewell.core.errors import Conflict, NotFound
from onewell.storage import keys
from onewell.storage.codec import check_body, encode, referenced_file
from onewell.storage.documents import MAIN, Documents, Put

_NOT_COPIED = {
    keys.UNFINISHED_RESTORE,
    # A restore must neither revive a revoked key, nor open a stack to a laptop's.
    keys.API_KEYS,
    keys.INVITATIONS,
    # These are about files and messages that stay behind.
    keys.LOAD.removesuffix("|"),
    keys.LOADS,
    keys.LATEST_SYNC,
    # A watermark could be ahead of the rows that a scan saw. Without it, the next read is a full one.
    keys.WATERMARKS,
}
"""The names that a backup leaves out, each as far as its first `|`."""


class RestoreMarker(TypedDict):
    """Says which backup is being restored. It is stored from a restore's first write until its end."""

    id: str
    taken: str
    copied: NotRequired[bool]
    """Present once every item has been written, and only mending is left."""


class Backup(NamedTuple):
    """The outcome of a backup."""

    item_count: int
    left_out: list[str]
    """The names of the items whose file was gone: purged meanwhile, or lost."""


def back_up(installation: Installation, path: Path, on_progress: OnProgress) -> Backup:
    """Write every partition's items to a new backup file."""
    require_whole(installation)
    left_out = []

    def contents() -> Iterator[ArchivedItem]:
        for item in filter(_is_copied, installation.table.scan()):
            on_progress("Copying", 1)
            if item.body:
                check_body(item.body)
            name = referenced_file(item.body or b"")
            try:
                yield ArchivedItem(item, installation.backend.files.get(name) if name else None)
            except NotFound:
                left_out.append(item.name)

    return Backup(write_archive(path, contents(), installation.backend.clock()), left_out)


def restore(installation: Installation, archive: Archive, on_progress: OnProgress) -> Verification:
    """Copy a backup into an empty installation, and mend the derived data.

    If this is interrupted, running it again finishes it.
    """
    documents, marker = Documents(installation.backend, keys.SHARED), RestoreMarker(id=archive.id, taken=archive.taken)
    if (unfinished := _read_marker(installation)) and unfinished["id"] != archive.id:
        require_whole(installation)
    if not unfinished and any(
        item.partition and not item.expires and _is_copied(item) for item in installation.table.scan()
    ):
        raise Conflict("there is data here already; restore into a new folder or stack, and nothing is overwritten")
    if not (unfinished and unfinished.get("copied")):
        installation.table.fill(_items_to_restore(installation, archive, marker, on_progress))
        documents.put(
            Put(keys.UNFINISHED_RESTORE, MAIN, RestoreMarker(id=archive.id, taken=archive.taken, copied=True))
        )
    outcome = verify(installation, on_progress, mend=True)
    documents.put(Put(keys.UNFINISHED_RESTORE, MAIN, None))
    return outcome


def require_whole(installation: Installation) -> None:
    """Raise `Conflict` if a restore has not finished.

    Mending half a restore would take the missing records for deleted ones.
    """
    if unfinished := _read_marker(installation):
        taken = unfinished["taken"]
        raise Conflict(f"the restore of the backup taken at {taken} has not finished; run it again first")


def _read_marker(installation: Installation) -> RestoreMarker | None:
    stored = Documents(installation.backend, keys.SHARED).get(keys.UNFINISHED_RESTORE)
    return stored.value if stored else None


def _items_to_restore(
    installation: Installation, archive: Archive, marker: RestoreMarker, on_progress: OnProgress
) -> Iterator[StoredItem]:
    """Yield the marker and then the backup's items, storing each item's file before the item."""
    yield StoredItem((f"{keys.SHARED}|{keys.UNFINISHED_RESTORE}", MAIN), encode(marker), revision=1)
    for item, file in archive:
        on_progress("Copying", 1)
        if _is_copied(item):
            if file and (name := referenced_file(item.body or b"")):
                installation.backend.files.put(name, file)
            yield item


def _is_copied(item: StoredItem) -> bool:
    return item.name.partition("|")[0] not in _NOT_COPIED and not (item.expires and item.expires < time.time())
