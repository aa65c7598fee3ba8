"""The match index. Each WKS record has an entry, with its key values and its master, and is in its buckets."""

import re
from collections.abc import Iterable, Sequence
from typing import cast

import orjson

from onewell.mastering.match_entry import MatchEntry, decode_entry, encode_entry
from onewell.osdu.records import is_id, referenced_ids
from onewell.osdu.types import RecordContent
from onewell.storage import keys
from onewell.storage.documents import MAIN, Documents, Put
from onewell.storage.ports import Key

ENTRY = keys.MATCH_ENTRY

_REFERENCE = re.compile(rb'(?<!\\)"([\w.\-]+:master-data--[\w.\-]+:[\w.\-:%]+)"(?!:)')


class MatchIndex:
    """Reads the match entries of one partition."""

    def __init__(self, documents: Documents, partition: str) -> None:
        self._documents, self._partition = documents, partition

    def get(self, ids: Iterable[str]) -> dict[str, MatchEntry]:
        stored = self._documents.get_many(keys.MATCH_ENTRY, ids)
        return {id: decode_entry(revision, value) for id, (revision, value) in stored.items()}

    def masters_of(self, references: Iterable[str]) -> dict[str, str]:
        """Return the master of each referenced record that has one, by reference."""
        ids_by_reference = {each: self._referenced_ids(each) for each in references}
        entries = self.get(id for ids in ids_by_reference.values() for id in ids)
        return {
            reference: master
            for reference, ids in ids_by_reference.items()
            for id in reversed(ids)
            if id in entries and (master := entries[id].master)
        }

    def _referenced_ids(self, reference: str) -> list[str]:
        return [id for id in referenced_ids(reference) if not id.endswith(":") and is_id(id, self._partition)]

    def index_keys(self, id: str, entry: MatchEntry) -> list[Key]:
        """List the index keys that an entry needs: its buckets, and the records whose masters it follows."""
        followed = {each for reference in entry.follows for each in self._referenced_ids(reference)}
        return [
            *[(keys.BUCKET + bucket, id) for bucket in entry.buckets],
            *[(keys.FOLLOWERS + each, id) for each in followed],
        ]

    def with_master_references[T: RecordContent](self, golden: Sequence[T]) -> list[T]:
        """Replace golden records' references to WKS records, which they store, with references to their masters."""
        texts = [orjson.dumps(record["data"]) for record in golden]
        masters = self.masters_of({found.decode() for text in texts for found in _REFERENCE.findall(text)})

        def swap(match: re.Match[bytes]) -> bytes:
            master = masters.get(match[1].decode())
            return f'"{master}:"'.encode() if master else match[0]

        return [
            cast(T, {**record, "data": orjson.loads(_REFERENCE.sub(swap, text))})
            for record, text in zip(golden, texts, strict=True)
        ]


def put_entry(id: str, entry: MatchEntry) -> Put:
    """Return a write that succeeds only if the stored entry is still the one that this was made from."""
    return Put(keys.MATCH_ENTRY + id, MAIN, encode_entry(entry), entry.revision)
