"""Checks that all derived data is what the records, rules and decisions imply, a batch at a time.

The checks run in the order in which their data depends on each other's, each through to its end. Mastering with
half an index would split golden records that were right.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import batched, groupby
from typing import Any

from onewell.admin.faults import Fault, Faults, OnProgress, Verification
from onewell.admin.installation import Installation, StoredItem
from onewell.admin.partition_checks import PartitionChecks
from onewell.core.errors import Unavailable
from onewell.core.external_sort import ExternalSorter
from onewell.mastering.match_entry import decode_entry
from onewell.records.head import decode_head
from onewell.records.kind_index import kind_keys
from onewell.records.word_index import word_keys, words_of
from onewell.storage import keys
from onewell.storage.codec import check_body, decode
from onewell.storage.context import Context
from onewell.storage.documents import MAIN
from onewell.storage.messages import IDS_PER_MESSAGE
from onewell.storage.ports import Key


def verify(installation: Installation, on_progress: OnProgress, *, mend: bool) -> Verification:
    """Check every partition and, with `mend`, repair what is wrong and then check again."""
    first = _Verifier(installation, on_progress, mend).run()
    if not (mend and first.faults.counts):
        return Verification(first.records, Faults(), first.faults)
    installation.settle()
    second = _Verifier(installation, on_progress, mend=False).run()
    first.faults.counts -= second.faults.counts
    return Verification(second.records, first.faults, second.faults)


class _Verifier:
    """Makes one pass of all the checks over the whole installation."""

    def __init__(self, installation: Installation, on_progress: OnProgress, mend: bool) -> None:
        self._installation, self._on_progress, self._mend = installation, on_progress, mend
        self._orphaned_entries: dict[str, list[str]] = {}
        """For each partition that has records, the ids that have a match entry and no record."""
        self._postings = ExternalSorter()
        self._services = cache(lambda partition: installation.services(Context(installation.backend, partition)))
        self.records = 0
        self.faults = Faults()

    def run(self) -> _Verifier:
        with self._postings:
            with_body = (item for item in self._installation.table.scan() if item.body is not None)
            for items in batched(with_body, IDS_PER_MESSAGE):
                self._check_items(items)
                self._on_progress("Reading", len(items))
            self._check_word_index()
        # Nothing can be said of what follows from an item that cannot be read.
        if Fault.unreadable not in self.faults.counts:
            for partition, orphaned_entries in sorted(self._orphaned_entries.items()):
                PartitionChecks(self._installation, partition, self.faults, self._on_progress, self._mend).run(
                    orphaned_entries
                )
        return self

    def _check_items(self, items: Sequence[StoredItem]) -> None:
        """Check that each item can be decoded, and that the index keys it needs are stored."""
        needed: list[Key] = []
        for item in items:
            check_body(body := item.body or b"")
            try:
                index_keys = self._index_keys(item, decode(body, self._installation.backend.files.get))
                needed += [(f"{item.partition}|{name}", member) for name, member in index_keys]
            except Unavailable:
                raise
            except Exception:  # Damaged bytes can fail in any way.
                self.faults.add(Fault.unreadable, [" ".join(item.key)])
        missing = self._installation.table.missing(list(dict.fromkeys(needed)))
        if self.faults.add(Fault.index, map(" ".join, missing)) and self._mend:
            self._installation.backend.store.index(missing)
        self._find_orphaned_entries([item for item in items if item.name.startswith(keys.MATCH_ENTRY)])

    def _index_keys(self, item: StoredItem, value: Any) -> Iterable[Key]:
        """Return the index keys that an item needs. A record is also counted, and its words kept for a later check."""
        if item.name.startswith(keys.MATCH_ENTRY):
            match_index = self._services(item.partition).match_index
            return match_index.index_keys(item.name.removeprefix(keys.MATCH_ENTRY), decode_entry(item.revision, value))
        if not (item.name.startswith(keys.RECORD) and item.key[1] == MAIN):
            return ()
        self._orphaned_entries.setdefault(item.partition, [])
        self.records += 1
        head = decode_head(item.revision, value)
        for word in words_of(head.record) if not head.deleted and head.has_own_words else ():
            self._postings.add((item.partition, f"{word}|"), (word, head.record["id"]))
        return kind_keys(head.record)

    def _check_word_index(self) -> None:
        for partition, entries in groupby(self._postings, lambda entry: entry[0][0]):
            services = self._services(partition)
            for postings in batched(
                services.records.word_index.missing(posting for _, posting in entries), IDS_PER_MESSAGE
            ):
                if self.faults.add(Fault.index, map(" ".join, postings)) and self._mend:
                    services.context.documents.index(word_keys(postings))

    def _find_orphaned_entries(self, entries: list[StoredItem]) -> None:
        heads = {
            (f"{item.partition}|{keys.RECORD}{item.name.removeprefix(keys.MATCH_ENTRY)}", MAIN): item
            for item in entries
        }
        for key in heads.keys() - self._installation.backend.store.get(list(heads)).keys():
            self._orphaned_entries.setdefault(heads[key].partition, []).append(
                heads[key].name.removeprefix(keys.MATCH_ENTRY)
            )
