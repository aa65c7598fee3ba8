"""Finds records by kind, and by the words of their names and identifiers.

Keys are written before their record, so no record is ever missing from the index. In return a key may be
out of date, and whoever reads one checks it against the record.
"""

import heapq
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby

from onewell.documents import Documents
from onewell.ports import Key
from onewell.records.kinds import Kind, parse_kind
from onewell.records.terms import index_words, indexed_texts
from onewell.values import Json

_SHARDS = 16  # one DynamoDB partition key takes 1,000 writes a second
_KINDS = "kinds"


class Catalogue:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def kinds(self, pattern: Kind | None = None) -> list[str]:
        """Every kind that has had a record."""
        prefix = ":".join(pattern[:3]) + ":" if pattern else ""
        known = self._documents.browse(_KINDS, prefix)
        return [kind for kind in known if pattern is None or pattern.fits(parse_kind(kind))]

    def ids(self, kinds: Iterable[str], after: str = "") -> Iterator[str]:
        """In order, every id that has had one of these kinds."""
        shards = [
            self._documents.browse(f"kind|{kind}|{shard}", after=after)
            for kind in kinds
            for shard in range(_shards(kind))
        ]
        return (id for id, _ in groupby(heapq.merge(*shards)))

    def with_word(self, word: str, *, whole: bool) -> Iterator[str]:
        """Ids of records that have had this word, or one that starts with it, in a name or identifier."""
        for key in self._documents.browse(_word_index(word), f"{word}|" if whole else word):
            yield key.partition("|")[2]


def catalogue_keys(record: Json, earlier: Json | None, *, with_words: bool) -> Iterator[Key]:
    """The keys that a record needs, beyond those of its earlier version."""
    id, kind = record["id"], record["kind"]
    if not earlier or earlier["kind"] != kind:
        yield _KINDS, kind
        yield f"kind|{kind}|{zlib.crc32(id.encode()) % _shards(kind)}", id
    if with_words:
        yield from word_keys(record) - word_keys(earlier) if earlier and ":wke:" not in kind else word_keys(record)


def word_keys(record: Json) -> set[Key]:
    return {(_word_index(word), f"{word}|{record['id']}") for word in index_words(" ".join(indexed_texts(record)))}


def _word_index(word: str) -> str:
    """One letter is the shortest prefix that can be asked for. DynamoDB splits a busy key by its sort keys."""
    return f"word|{word[0]}"


def _shards(kind: str) -> int:
    # Reference data is small and read whole, by every lookup.
    return 1 if ":reference-data--" in kind else _SHARDS
