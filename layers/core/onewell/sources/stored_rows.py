"""Reads a source's stored rows: all of them, those that a load lacks, or those like a given row."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import batched, islice

from onewell.merging.ranking import UPDATED_AT
from onewell.osdu.names import index_words
from onewell.osdu.records import parent_ids
from onewell.records.head import Head
from onewell.records.metadata import RowMetadata
from onewell.records.repository import RecordDraft, Repository
from onewell.sources.row_index import missing_ids
from onewell.storage.context import Context
from onewell.storage.messages import IDS_PER_MESSAGE
from onewell.wells.row_identity import RowSummary, summarise
from onewell.wells.versions import Version

_COMMON_WORD = 2000
"""A word that more records than this have is no help in finding one."""


def is_row(head: Head) -> bool:
    """Tell whether a record is a loaded well row, live or deleted."""
    return isinstance(head.metadata, RowMetadata) and not head.is_purged


def version_of(row: Head | RecordDraft) -> Version:
    metadata = row.metadata
    assert isinstance(metadata, RowMetadata)
    is_dated = UPDATED_AT in row.record.get("tags", ())
    return Version(metadata.updated_at, is_dated, metadata.loaded_at, row.deleted, metadata.content_hash)


def summary_of(row: Head | RecordDraft) -> RowSummary:
    return summarise(row.record["id"], row.record["data"], version_of(row))


class StoredRows:
    def __init__(self, context: Context, records: Repository) -> None:
        self._context, self._records = context, records

    def ids(self, source: str, but: Iterable[str] = ()) -> Iterator[str]:
        """List the ids of a source's rows, even deleted ones, in random order. `but` gives short keys, sorted."""
        return missing_ids(self._context, source, iter(but))

    def read(self, ids: Iterable[str], at_a_time: int = IDS_PER_MESSAGE) -> Iterator[Head]:
        for some in batched(ids, at_a_time):
            yield from filter(is_row, self._records.heads(some).values())

    def count_live(self, source: str, limit: int) -> int:
        """Count a source's live rows, stopping at the limit."""
        return sum(1 for _ in islice((head for head in self.read(self.ids(source)) if not head.deleted), limit))

    def ids_like(self, rows: Iterable[RowSummary]) -> set[str]:
        """Find the rows of any source that have the id, identifier or name of one of these, by the word index."""

        @lru_cache(maxsize=10_000)
        def having(word: str) -> frozenset[str] | None:
            ids = list(islice(self._records.word_index.having(word, whole=True), _COMMON_WORD))
            return frozenset(ids) if len(ids) < _COMMON_WORD else None

        wks: set[str] = set()
        for row in rows:
            for text in {row.chosen_id, row.well, row.name}:
                found = None
                for word in sorted(index_words(text), key=len, reverse=True):
                    if (ids := having(word)) is not None and not (found := ids if found is None else found & ids):
                        break
                wks.update(found or ())
        heads = (head for some in batched(wks, IDS_PER_MESSAGE) for head in self._records.heads(some).values())
        return {id for head in heads for id in parent_ids(head.record)[:1]}
