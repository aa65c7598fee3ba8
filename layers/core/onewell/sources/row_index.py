"""Finds the stored rows that a load lacked, from an index of each source's rows and of the share's."""

from collections.abc import Iterable, Iterator

from onewell.storage import keys
from onewell.storage.context import Context
from onewell.wells.source_document import source_key

SHARE = ""
"""Stands for the share among the names of sources, none of which is empty."""

_SHARDS = "0123456789abcdef"
_SHORT_DIGITS = 20


def short_key(raw_id: str) -> str:
    return raw_id.rpartition(":")[2][:_SHORT_DIGITS]


def index_rows(context: Context, rows: Iterable[tuple[str, str]]) -> None:
    """Enter rows in the index, each as its source and the id of its raw record."""
    hashes = ((source, raw_id.rpartition(":")[2]) for source, raw_id in rows)
    context.documents.index((_shard(source, key[0]), key) for source, key in hashes)


def missing_ids(context: Context, source: str, present: Iterator[str]) -> Iterator[str]:
    """List the ids of a source's rows, even deleted ones, but for those whose short keys `present` gives in order."""
    seen = ""
    for shard in _SHARDS:
        for key in context.documents.browse(_shard(source, shard)):
            while seen < key[:_SHORT_DIGITS]:
                seen = next(present, "~")
            if seen != key[:_SHORT_DIGITS]:
                yield f"{context.partition}:well-header:{key}"


def _shard(source: str, digit: str) -> str:
    return f"{keys.ROWS_OF_SOURCE}{source_key(source)}|{digit}"
