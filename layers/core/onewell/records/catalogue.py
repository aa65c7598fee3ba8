"""Finds records by kind, and WKS records by name or identifier.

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
from onewell.records.terms import search_terms
from onewell.values import Json

_SHARDS = 16  # one DynamoDB partition key takes 1,000 writes a second
_KINDS = "kinds"
_STEM = 3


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

    def named(self, term: str, *, whole: bool) -> Iterator[str]:
        """Ids of records that have had this search term, or one that starts with it."""
        for key in self._documents.browse(f"term|{term[:_STEM]}", f"{term}|" if whole else term):
            yield key.partition("|")[2]


def catalogue_keys(record: Json, earlier: Json | None) -> Iterator[Key]:
    """The keys that a record needs, beyond those of its earlier version."""
    id, kind = record["id"], record["kind"]
    if not earlier or earlier["kind"] != kind:
        yield _KINDS, kind
        yield f"kind|{kind}|{zlib.crc32(id.encode()) % _shards(kind)}", id
    yield from term_keys(record) - term_keys(earlier) if earlier else term_keys(record)


def term_keys(record: Json) -> set[Key]:
    return {(f"term|{term[:_STEM]}", f"{term}|{record['id']}") for term in search_terms(record)}


def _shards(kind: str) -> int:
    # Reference data is small and read whole, by every lookup.
    return 1 if ":reference-data--" in kind else _SHARDS
