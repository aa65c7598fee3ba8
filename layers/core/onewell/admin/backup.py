"""Copies all partitions to a file, and from it into any empty backend.

Messages are not copied, so a backup first finishes those that carry data. A scan of DynamoDB may still see half of a
change. So a restore ends by mending, which works out again whatever follows from the records, rules and decisions.
"""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from onewell.admin.archive import Archive, ArchivedItem, ArchiveWriter, new_archive
from onewell.admin.faults import OnProgress, Verification
from onewell.admin.installation import Installation, StoredItem
from onewell.admin.unfinished_work import finish_work, list_loads
from onewell.admin.upgrade import upgrade_here
from onewell.admin.verification import verify
from onewell.core.errors import Conflict, NotFound
from onewell.datasets.deliveries.encoding import decode_delivery
from onewell.datasets.ids import format_instant
from onewell.storage import keys
from onewell.storage.codec import FORMAT_VERSION, check_body, referenced_file
from onewell.storage.documents import Documents
from onewell.storage.restore_marker import RestoreMarker, UnfinishedRestore, read_marker, require_whole, write_marker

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


class Backup(NamedTuple):
    """The outcome of a backup."""

    item_count: int
    gaps: list[str]
    """What the backup lacks, or may hold only in part. The file keeps this list, and a restore shows it."""
    held_loads: list[str]
    """The loads that wait for approval. They have stored nothing, and cannot be approved after a restore."""


def back_up(
    installation: Installation,
    path: Path,
    on_progress: OnProgress,
    *,
    wait_seconds: float = 0,
    incomplete: bool = False,
) -> Backup:
    """Finish the queued work, and write every partition's items to a new backup file.

    If some work is still unfinished after `wait_seconds`, this raises `Conflict`, unless `incomplete` accepts that.
    """
    require_whole(installation.backend)
    began = installation.backend.clock()
    with new_archive(path, began) as archive:
        unfinished = finish_work(installation, wait_seconds, on_progress)
        if unfinished and not incomplete:
            raise Conflict(
                f"no backup was made, as it would lack data that is not stored yet: {'; '.join(unfinished)}. "
                "Try again later or with a longer --wait, and see `onewell dead-letters`. "
                "To back up what is stored, give --incomplete"
            )
        archive.gaps += unfinished
        copying_began = installation.backend.clock()
        deliveries = _copy_items(installation, archive, on_progress)
        loads = [load for partition in deliveries for load in list_loads(installation, partition)]
        # The first read of a share after a restore is a full one, which makes up for a read that was caught halfway.
        archive.gaps += [
            f"{load} began during the backup"
            for load in loads
            if load.started >= began and load.state in ("running", "done", "failed") and not load.reads_share
        ]
        if not installation.scans_one_moment:
            for partition, ids in deliveries.items():
                archive.gaps += _changed_deliveries(Documents(installation.backend, partition), ids, copying_began)
    return Backup(archive.item_count, archive.gaps, [str(load) for load in loads if load.state == "held"])


def _copy_items(installation: Installation, archive: ArchiveWriter, on_progress: OnProgress) -> dict[str, list[str]]:
    """Copy the items with their files, and return for every partition the ids of its deliveries."""
    deliveries: dict[str, list[str]] = {}
    for item in installation.table.scan():
        if item.partition:
            ids = deliveries.setdefault(item.partition, [])
            if item.name.startswith(keys.DELIVERY):
                ids.append(item.name.removeprefix(keys.DELIVERY))
        if _is_copied(item):
            on_progress("Copying", 1)
            if item.body:
                check_body(item.body)
            name = referenced_file(item.body or b"")
            try:
                archive.add(ArchivedItem(item, installation.backend.files.get(name) if name else None))
            except NotFound:
                archive.gaps.append(f"{item.name} is left out, as its file was purged meanwhile, or is lost")
    return deliveries


def _changed_deliveries(documents: Documents, ids: Sequence[str], since: datetime) -> Iterator[str]:
    """Describe the deliveries that changed during a scan. Each is several items, and a restore cannot mend it."""
    for some in batched(ids, 1000):
        for id, stored in documents.get_many(keys.DELIVERY, some).items():
            if decode_delivery(stored.value).timestamp >= format_instant(since):
                yield f"the delivery {id} changed during the backup"


def restore(installation: Installation, archive: Archive, on_progress: OnProgress) -> Verification:
    """Copy a backup into an empty installation, and mend the derived data.

    If this is interrupted, running it again finishes it.
    """
    backend, marker = installation.backend, RestoreMarker(id=archive.id, taken=archive.taken)
    if not read_marker(backend):
        if any(item.partition and not item.expires and _is_copied(item) for item in installation.table.scan()):
            raise Conflict("there is data here already; restore into a new folder or stack, and nothing is overwritten")
        write_marker(backend, marker, only_if_absent=True)
    stored = read_marker(backend) or marker
    if stored["id"] != archive.id:
        raise UnfinishedRestore(stored)
    if not stored.get("copied"):
        installation.table.fill(_items_to_restore(installation, archive, on_progress))
        write_marker(backend, RestoreMarker(id=archive.id, taken=archive.taken, copied=True))
    if archive.format < FORMAT_VERSION:
        upgrade_here(installation, on_progress)
    outcome = verify(installation, on_progress, mend=True)
    write_marker(backend, None)
    return outcome


def _items_to_restore(installation: Installation, archive: Archive, on_progress: OnProgress) -> Iterator[StoredItem]:
    """Yield the backup's items, storing each item's file before the item."""
    for item, file in archive:
        on_progress("Copying", 1)
        if _is_copied(item):
            if file and (name := referenced_file(item.body or b"")):
                installation.backend.files.put(name, file)
            yield item


def _is_copied(item: StoredItem) -> bool:
    return item.name.partition("|")[0] not in _NOT_COPIED and not (item.expires and item.expires < time.time())
