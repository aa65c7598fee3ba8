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
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.match_index import ENTRY
from onewell.records.head import decode_head
from onewell.records.kind_index import kind_keys
from onewell.records.repository import RECORD
from onewell.records.word_index import word_keys, words_of
from onewell.storage.codec import check_body, decode
from onewell.storage.context import Context
from onewell.storage.documents import MAIN
from onewell.storage.messages import IDS_PER_MESSAGE
from onewell.storage.ports import Key


def verify(installation: Installation, advance: OnProgress, *, mend: bool) -> Verification:
    """What was mended is checked again."""
    first = _Round(installation, advance, mend).run()
    if not (mend and first.faults.counts):
        return Verification(first.records, Faults(), first.faults)
    installation.settle()
    second = _Round(installation, advance, mend=False).run()
    first.faults.counts -= second.faults.counts
    return Verification(second.records, first.faults, second.faults)


class _Round:
    def __init__(self, installation: Installation, advance: OnProgress, mend: bool) -> None:
        self._installation, self._advance, self._mend = installation, advance, mend
        self._strays: dict[str, list[str]] = {}
        """For each partition that has records, the ids that have a match entry and no record."""
        self._postings = ExternalSorter()
        self._services = cache(lambda partition: installation.services(Context(installation.backend, partition)))
        self.records = 0
        self.faults = Faults()

    def run(self) -> _Round:
        with self._postings:
            for rows in batched(
                (row for row in self._installation.table.scan() if row.body is not None), IDS_PER_MESSAGE
            ):
                self._read(rows)
                self._advance("Reading", len(rows))
            self._check_words()
        # Nothing can be said of what follows from an item that cannot be read.
        if Fault.unreadable not in self.faults.counts:
            for partition, strays in sorted(self._strays.items()):
                PartitionChecks(self._installation, partition, self.faults, self._advance, self._mend).run(strays)
        return self

    def _read(self, rows: Sequence[StoredItem]) -> None:
        needed: list[Key] = []
        for row in rows:
            check_body(body := row.body or b"")
            try:
                keys = self._index_keys(row, decode(body, self._installation.backend.files.get))
                needed += [(f"{row.partition}|{name}", member) for name, member in keys]
            except Unavailable:
                raise
            except Exception:  # Damaged bytes can fail in any way.
                self.faults.add(Fault.unreadable, [" ".join(row.key)])
        missing = self._installation.table.missing(list(dict.fromkeys(needed)))
        if self.faults.add(Fault.index, map(" ".join, missing)) and self._mend:
            self._installation.backend.store.index(missing)
        self._note_strays([row for row in rows if row.name.startswith(ENTRY)])

    def _index_keys(self, row: StoredItem, value: Any) -> Iterable[Key]:
        if row.name.startswith(ENTRY):
            entries = self._services(row.partition).match_index
            return entries.index_keys(row.name.removeprefix(ENTRY), MatchEntry(row.revision, *value))
        if not (row.name.startswith(RECORD) and row.key[1] == MAIN):
            return ()
        self._strays.setdefault(row.partition, [])
        self.records += 1
        head = decode_head(row.revision, value)
        for word in words_of(head.record) if not head.deleted and head.has_own_words else ():
            self._postings.add((row.partition, f"{word}|"), (word, head.record["id"]))
        return kind_keys(head.record)

    def _check_words(self) -> None:
        for partition, entries in groupby(self._postings, lambda entry: entry[0][0]):
            services = self._services(partition)
            for postings in batched(
                services.records.word_index.lacking(posting for _, posting in entries), IDS_PER_MESSAGE
            ):
                if self.faults.add(Fault.index, map(" ".join, postings)) and self._mend:
                    services.context.documents.index(word_keys(postings))

    def _note_strays(self, entries: list[StoredItem]) -> None:
        heads = {(f"{row.partition}|{RECORD}{row.name.removeprefix(ENTRY)}", MAIN): row for row in entries}
        for key in heads.keys() - self._installation.backend.store.get(list(heads)).keys():
            self._strays.setdefault(heads[key].partition, []).append(heads[key].name.removeprefix(ENTRY))
