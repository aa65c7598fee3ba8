"""Checks that all derived data is what the records, rules and decisions imply, a batch at a time.

The checks run in the order in which their data depends on each other's, each through to its end. Mastering with
half an index would split golden records that were right.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from onewell.bodies import decode, require_known
from onewell.context import MESSAGE_IDS
from onewell.documents import MAIN, Documents
from onewell.errors import Unavailable
from onewell.mastering.entries import ENTRY, Entries, Entry
from onewell.operations.checks import Checks
from onewell.operations.faults import Advance, Fault, Faults, Outcome
from onewell.operations.site import Row, Site
from onewell.ports import Key
from onewell.records.catalogue import kind_keys
from onewell.records.repository import OTHERS_WORDS, RECORD, Head
from onewell.records.words import Words, word_keys, words_of
from onewell.spool import Spool
from onewell.values import batched


def verify(site: Site, advance: Advance, *, mend: bool) -> Outcome:
    """What was mended is checked again."""
    first = _Round(site, advance, mend).run()
    if not (mend and first.faults.counts):
        return Outcome(first.records, Faults(), first.faults)
    site.settle()
    second = _Round(site, advance, mend=False).run()
    first.faults.counts -= second.faults.counts
    return Outcome(second.records, first.faults, second.faults)


class _Round:
    def __init__(self, site: Site, advance: Advance, mend: bool) -> None:
        self._site, self._advance, self._mend = site, advance, mend
        self._strays: dict[str, list[str]] = {}
        """For each partition that has records, the ids that have a match entry and no record."""
        self._postings = Spool()
        self.records = 0
        self.faults = Faults()

    def run(self) -> "_Round":
        with self._postings:
            for rows in batched((row for row in self._site.table.scan() if row.body is not None), MESSAGE_IDS):
                self._read(rows)
                self._advance("Reading", len(rows))
            self._check_words()
        # Nothing can be said of what follows from an item that cannot be read.
        if Fault.unreadable not in self.faults.counts:
            for partition, strays in sorted(self._strays.items()):
                Checks(self._site, partition, self.faults, self._advance, self._mend).run(strays)
        return self

    def _read(self, rows: list[Row]) -> None:
        needed: list[Key] = []
        for row in rows:
            require_known("stored data", (body := row.body or b"\0")[0])
            try:
                keys = self._index_keys(row, decode(body, self._site.backend.files.get))
                needed += [(f"{row.partition}|{name}", member) for name, member in keys]
            except Unavailable:
                raise
            except Exception:  # Damaged bytes can fail in any way.
                self.faults.add(Fault.unreadable, [" ".join(row.key)])
        missing = self._site.table.missing(list(dict.fromkeys(needed)))
        if self.faults.add(Fault.index, map(" ".join, missing)) and self._mend:
            self._site.backend.store.index(missing)
        self._note_strays([row for row in rows if row.name.startswith(ENTRY)])

    def _index_keys(self, row: Row, value: Any) -> Iterable[Key]:
        if row.name.startswith(ENTRY):
            entries = Entries(Documents(self._site.backend, row.partition), row.partition)
            return entries.index_keys(row.name.removeprefix(ENTRY), Entry(row.revision, *value))
        if not (row.name.startswith(RECORD) and row.key[1] == MAIN):
            return ()
        self._strays.setdefault(row.partition, [])
        self.records += 1
        head = Head(row.revision, *value)
        for word in words_of(head.record) if not head.deleted and OTHERS_WORDS not in head.note else ():
            self._postings.add((row.partition, f"{word}|"), (word, head.record["id"]))
        return kind_keys(head.record)

    def _check_words(self) -> None:
        for partition, entries in groupby(self._postings, lambda entry: entry[0][0]):
            documents = Documents(self._site.backend, partition)
            for postings in batched(Words(documents).lacking(posting for _, posting in entries), MESSAGE_IDS):
                if self.faults.add(Fault.index, map(" ".join, postings)) and self._mend:
                    documents.index(word_keys(postings))

    def _note_strays(self, entries: list[Row]) -> None:
        heads = {(f"{row.partition}|{RECORD}{row.name.removeprefix(ENTRY)}", MAIN): row for row in entries}
        for key in heads.keys() - self._site.backend.store.get(list(heads)).keys():
            self._strays.setdefault(heads[key].partition, []).append(heads[key].name.removeprefix(ENTRY))
