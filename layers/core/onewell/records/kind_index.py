"""Finds records by kind.

Keys are written before their record, so no record is ever missing from the index. In return a key may be
out of date, and whoever reads one checks it against the record.
"""

import heapq
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby

from onewell.osdu.kinds import Kind, parse_kind
from onewell.osdu.types import RecordContent
from onewell.storage import keys
from onewell.storage.documents import Documents
from onewell.storage.ports import Key

_SHARDS = 16  # one DynamoDB partition key takes 1,000 writes a second


class KindIndex:
    """Reads the index of kinds, and of the record ids of each."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def kinds(self, pattern: Kind | None = None) -> list[str]:
        """List every kind that has had a record, or those that fit a pattern."""
        prefix = ":".join(pattern[:3]) + ":" if pattern else ""
        known = self._documents.browse(keys.KINDS, prefix)
        return [kind for kind in known if pattern is None or pattern.fits(parse_kind(kind))]

    def ids(self, kinds: Iterable[str], after: str = "") -> Iterator[str]:
        """List, in order, every id that has had one of these kinds."""
        shards = [
            self._documents.browse(f"{keys.RECORDS_OF_KIND}{kind}|{shard}", after=after)
            for kind in kinds
            for shard in range(_shard_count(kind))
        ]
        return (id for id, _ in groupby(heapq.merge(*shards)))


def kind_keys(record: RecordContent) -> list[Key]:
    """List the index keys that file a record under its kind."""
    id, kind = record["id"], record["kind"]
    return [(keys.KINDS, kind), (f"{keys.RECORDS_OF_KIND}{kind}|{zlib.crc32(id.encode()) % _shard_count(kind)}", id)]


def _shard_count(kind: str) -> int:
    # Reference data is small and read whole, by every lookup.
    return 1 if ":reference-data--" in kind else _SHARDS
