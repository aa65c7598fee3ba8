"""Copies all partitions to a file, and from it into any empty backend.

Queued work is not copied, and a scan of DynamoDB may see half of a change. So a restore ends by mending,
which works out again whatever follows from the records, rules and decisions.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from onewell.admin.archive import Archive, Packed, write_archive
from onewell.admin.faults import OnProgress, Verification
from onewell.admin.installation import Installation, StoredItem
from onewell.admin.verification import verify
from onewell.core.errors import Conflict, NotFound
from onewell.core.json import Json
from onewell.storage.codec import check_body, encode, referenced_file
from onewell.storage.documents import MAIN, Documents, Put

_UNFINISHED = "restore"
_NOT_COPIED = {
    _UNFINISHED,
    *("keys", "invitations"),  # A restore must neither revive a revoked key, nor open a stack to a laptop's.
    *("load", "loads", "latest-sync"),  # These are about files and messages that stay behind.
    "watermarks",  # One could be ahead of the rows that a scan saw. Without it, the next read is a full one.
}


class Backup(NamedTuple):
    rows: int
    left_out: list[str]
    """Items whose file was gone: purged meanwhile, or lost."""


def back_up(installation: Installation, path: Path, advance: OnProgress) -> Backup:
    require_whole(installation)
    left_out = []

    def contents() -> Iterator[Packed]:
        for row in filter(_is_copied, installation.table.scan()):
            advance("Copying", 1)
            if row.body:
                check_body(row.body)
            name = referenced_file(row.body or b"")
            try:
                yield Packed(row, installation.backend.files.get(name) if name else None)
            except NotFound:
                left_out.append(row.name)

    return Backup(write_archive(path, contents(), installation.backend.clock()), left_out)


def restore(installation: Installation, archive: Archive, advance: OnProgress) -> Verification:
    """If this is interrupted, running it again finishes it."""
    documents, marker = Documents(installation.backend, partition=""), {"id": archive.id, "taken": archive.taken}
    if (unfinished := documents.get(_UNFINISHED)) and unfinished.value["id"] != archive.id:
        require_whole(installation)
    if not unfinished and any(
        row.partition and not row.expires and _is_copied(row) for row in installation.table.scan()
    ):
        raise Conflict("there is data here already; restore into a new folder or stack, and nothing is overwritten")
    if not (unfinished and unfinished.value.get("copied")):
        installation.table.fill(_rows(installation, archive, marker, advance))
        documents.put(Put(_UNFINISHED, MAIN, {**marker, "copied": True}))
    outcome = verify(installation, advance, mend=True)
    documents.put(Put(_UNFINISHED, MAIN, None))
    return outcome


def require_whole(installation: Installation) -> None:
    """Mending half a restore would take the missing records for deleted ones."""
    if unfinished := Documents(installation.backend, partition="").get(_UNFINISHED):
        taken = unfinished.value["taken"]
        raise Conflict(f"the restore of the backup taken at {taken} has not finished; run it again first")


def _rows(installation: Installation, archive: Archive, marker: Json, advance: OnProgress) -> Iterator[StoredItem]:
    yield StoredItem((f"|{_UNFINISHED}", MAIN), encode(marker), 1)
    for row, file in archive:
        advance("Copying", 1)
        if _is_copied(row):
            if file and (name := referenced_file(row.body or b"")):
                installation.backend.files.put(name, file)
            yield row


def _is_copied(row: StoredItem) -> bool:
    return row.name.partition("|")[0] not in _NOT_COPIED and not (row.expires and row.expires < time.time())
