"""The match index. Each WKS record has an entry, with its key values and its master, and is in its buckets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import orjson

from onewell.documents import MAIN, Documents, Put
from onewell.mastering.profile import Profile
from onewell.mastering.rulebook import RuleBook
from onewell.records.model import is_id, referenced_ids
from onewell.values import Json

BUCKET = "bucket|"
FOLLOWERS = "followers|"
"""For a record, those that have a key on its master."""

_ENTRY = "entry|"
_REFERENCE = re.compile(rb'(?<!\\)"([\w.\-]+:master-data--[\w.\-]+:[\w.\-:%]+)"(?!:)')


class Entry(NamedTuple):
    revision: int = 0
    master: str | None = None
    since: int = 0
    """When the record joined its master."""
    former_master: str | None = None
    record_revision: int = 0
    realm: str = ""
    """Empty for a record that is deleted, or not of a mastered kind."""
    stamp: str = ""
    """Identifies the match rules that gave the rest."""
    follows: Mapping[str, str | None] = {}
    """The master that each reference in a key had."""
    refusal: Sequence[int | str] = ()
    """The code and the reason, for a record that cannot be mastered."""
    source: str = ""
    rules: str = ""
    values: Mapping[str, Sequence[str]] = {}
    buckets: Sequence[str] = ()
    seeks: Sequence[str] = ()

    @property
    def family(self) -> str:
        return self.realm.partition("|")[0]

    @property
    def takes_part(self) -> bool:
        return bool(self.rules)

    def profile(self, id: str, book: RuleBook) -> Profile:
        rules = book.family(self.family).by_source[self.rules]
        return Profile(id, self.source, rules, self.values, self.buckets, self.seeks)


class Entries:
    def __init__(self, documents: Documents, partition: str) -> None:
        self._documents, self._partition = documents, partition

    def get(self, ids: Iterable[str]) -> dict[str, Entry]:
        return {id: Entry(revision, *value) for id, (revision, value) in self._documents.get_many(_ENTRY, ids).items()}

    def masters_of(self, references: Iterable[str]) -> dict[str, str]:
        """The master of each referenced record that has one."""
        meanings = {each: [id for id in referenced_ids(each) if is_id(id, self._partition)] for each in references}
        entries = self.get(id for ids in meanings.values() for id in ids if not id.endswith(":"))
        return {
            reference: master
            for reference, ids in meanings.items()
            for id in reversed(ids)
            if id in entries and (master := entries[id].master)
        }

    def pointing_at_masters(self, golden: Sequence[Json]) -> list[Json]:
        """Golden records store references to WKS records, and are shown with references to their masters."""
        texts = [orjson.dumps(record["data"]) for record in golden]
        masters = self.masters_of({found.decode() for text in texts for found in _REFERENCE.findall(text)})

        def swap(match: re.Match[bytes]) -> bytes:
            master = masters.get(match[1].decode())
            return f'"{master}:"'.encode() if master else match[0]

        return [
            {**record, "data": orjson.loads(_REFERENCE.sub(swap, text))}
            for record, text in zip(golden, texts, strict=True)
        ]


def put_entry(id: str, entry: Entry) -> Put:
    """Conditional on the stored entry being the one that this was made from."""
    return Put(_ENTRY + id, MAIN, entry[1:], entry.revision)
