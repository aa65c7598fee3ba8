"""Finds the stored rows that a load lacked, from an index of each source's rows and of the share's."""

from collections.abc import Iterable, Iterator

from onewell.storage.context import Context
from onewell.wells.source_document import source_key

SHARE = ""
"""Stands for the share among the names of sources, none of which is empty."""

_SHARDS = "0123456789abcdef"
_SHORT_DIGITS = 20


def short_key(raw_id: str) -> str:
    return raw_id.rpartition(":")[2][:_SHORT_DIGITS]


def index_rows(context: Context, rows: Iterable[tuple[str, str]]) -> None:
    """Each is a source and the id of a raw record."""
    keys = ((source, raw_id.rpartition(":")[2]) for source, raw_id in rows)
    context.documents.index((f"rows-of|{source_key(source)}|{key[0]}", key) for source, key in keys)


def missing_ids(context: Context, source: str, present: Iterator[str]) -> Iterator[str]:
    """`present` gives short keys in order. Rows that are deleted already are among those returned."""
    seen = ""
    for shard in _SHARDS:
        for key in context.documents.browse(f"rows-of|{source_key(source)}|{shard}"):
            while seen < key[:_SHORT_DIGITS]:
                seen = next(present, "~")
            if seen != key[:_SHORT_DIGITS]:
                yield f"{context.partition}:well-header:{key}"
