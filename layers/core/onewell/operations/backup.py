"""Copies all partitions to a file, and from it into any empty backend.

Queued work is not copied, and a scan of DynamoDB may see half of a change. So a restore ends by mending,
which works out again whatever follows from the records, rules and decisions.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from onewell.bodies import encode, file_of, require_known
from onewell.documents import MAIN, Documents, Put
from onewell.errors import Conflict, NotFound
from onewell.operations.archive import Archive, Packed, write_archive
from onewell.operations.faults import Advance, Outcome
from onewell.operations.site import Row, Site
from onewell.operations.verifying import verify
from onewell.values import Json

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


def back_up(site: Site, path: Path, advance: Advance) -> Backup:
    require_whole(site)
    left_out = []

    def contents() -> Iterator[Packed]:
        for row in filter(_is_copied, site.table.scan()):
            advance("Copying", 1)
            if row.body:
                require_known("stored data", row.body[0])
            name = file_of(row.body or b"")
            try:
                yield Packed(row, site.backend.files.get(name) if name else None)
            except NotFound:
                left_out.append(row.name)

    return Backup(write_archive(path, contents(), site.backend.clock()), left_out)


def restore(site: Site, archive: Archive, advance: Advance) -> Outcome:
    """If this is interrupted, running it again finishes it."""
    documents, marker = Documents(site.backend, partition=""), {"id": archive.id, "taken": archive.taken}
    if (unfinished := documents.get(_UNFINISHED)) and unfinished.value["id"] != archive.id:
        require_whole(site)
    if not unfinished and any(row.partition and not row.expires and _is_copied(row) for row in site.table.scan()):
        raise Conflict("there is data here already; restore into a new folder or stack, and nothing is overwritten")
    if not (unfinished and unfinished.value.get("copied")):
        site.table.fill(_rows(site, archive, marker, advance))
        documents.put(Put(_UNFINISHED, MAIN, {**marker, "copied": True}))
    outcome = verify(site, advance, mend=True)
    documents.put(Put(_UNFINISHED, MAIN, None))
    return outcome


def require_whole(site: Site) -> None:
    """Mending half a restore would take the missing records for deleted ones."""
    if unfinished := Documents(site.backend, partition="").get(_UNFINISHED):
        taken = unfinished.value["taken"]
        raise Conflict(f"the restore of the backup taken at {taken} has not finished; run it again first")


def _rows(site: Site, archive: Archive, marker: Json, advance: Advance) -> Iterator[Row]:
    yield Row((f"|{_UNFINISHED}", MAIN), encode(marker), 1)
    for row, file in archive:
        advance("Copying", 1)
        if _is_copied(row):
            if file and (name := file_of(row.body or b"")):
                site.backend.files.put(name, file)
            yield row


def _is_copied(row: Row) -> bool:
    return row.name.partition("|")[0] not in _NOT_COPIED and not (row.expires and row.expires < time.time())
