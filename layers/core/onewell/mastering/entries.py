"""The match index. Each WKS record has an entry, with its key values and its master, and is in its buckets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from onewell.documents import MAIN, Documents, Put
from onewell.errors import Invalid, NotFound
from onewell.mastering.profile import Profile
from onewell.ports import Key
from onewell.records.model import is_id, referenced_ids
from onewell.values import Json

if TYPE_CHECKING:
    from onewell.mastering.rulebook import FamilyRules, RuleBook

ENTRY = "entry|"
BUCKET = "bucket|"
FOLLOWERS = "followers|"
"""For a record, those that have a key on its master."""

_REFERENCE = re.compile(rb'(?<!\\)"([\w.\-]+:master-data--[\w.\-]+:[\w.\-:%]+)"(?!:)')


class Entry(NamedTuple):
    revision: int = 0
    master: str | None = None
    since: int = 0
    """When the record joined its master."""
    past_masters: Sequence[str] = ()
    case: Sequence[Any] = ()
    """The reason and the candidates of its open review case."""

    made_from: Sequence[int] = (0, 0)
    """The revisions of the record and of its decisions. They, and all that follows, are set by indexing."""
    realm: str = ""
    """Empty for a record that is deleted, or not of a mastered kind."""
    stamp: str = ""
    """Identifies the match rules that gave the rest."""
    follows: Mapping[str, str | None] = {}
    """The master that each reference in a key had."""
    decisions: Sequence[Json] = ()
    refusal: Sequence[int | str] = ()
    """The code and the reason, for a record that cannot be mastered."""
    source: str = ""
    rules: str = ""
    values: Mapping[str, Sequence[str]] = {}
    buckets: Sequence[str] = ()
    seeks: Sequence[str] = ()
    probes: Sequence[str] = ()

    @property
    def family(self) -> str:
        return self.realm.partition("|")[0]

    @property
    def takes_part(self) -> bool:
        return bool(self.rules)

    @property
    def former_master(self) -> str | None:
        return self.past_masters[-1] if self.past_masters else None

    @property
    def peers(self) -> list[str]:
        return [id for each in self.decided("same") for id in each["recordIds"]]

    def decided(self, type: str) -> list[Json]:
        return [each for each in self.decisions if each["type"] == type]

    def moved_to(self, master: str | None, now: int) -> "Entry":
        past = [each for each in self.past_masters if each not in (master, self.master)]
        return self._replace(master=master, since=now, past_masters=[*past, self.master] if self.master else past)

    def is_current(self, book: "RuleBook") -> bool:
        return not self.realm or self.stamp == book.family(self.family).match_stamp

    def profile(self, id: str, book: "RuleBook") -> Profile | None:
        if not self.rules or self.stamp != (family := book.family(self.family)).match_stamp:
            return None
        made = Profile(
            id,
            self.source,
            family.by_source[self.rules],
            self.values,
            self.buckets,
            self.seeks,
            self.probes,
            self.realm,
        )
        if not self.decisions:
            return made
        same, apart = ([each["id"] for each in self.decided(type)] for type in ("same", "different"))
        return made._replace(same=same, apart=apart)

    def indexed(
        self,
        made_from: Sequence[int],
        record: Json | None,
        rules: "FamilyRules | None",
        masters: Mapping[str, str],
        decisions: Sequence[Json],
    ) -> "Entry":
        """This entry's membership, with the rest made anew. `masters` has those of the record's references."""
        known = (self.revision, self.master, self.since, self.past_masters, self.case, made_from)
        if not record or not rules:
            return Entry(*known)
        follows = {each: masters.get(each) for each in rules.references(record)}
        placed = (*known, rules.realm(record), rules.match_stamp, follows, decisions)
        try:
            made = rules.profile(record, masters)
        except (Invalid, NotFound) as error:
            return Entry(*placed, (error.status, str(error)))
        return Entry(*placed, (), made.source, made.rules.name, made.values, made.buckets, made.seeks, made.probes)


class Entries:
    def __init__(self, documents: Documents, partition: str) -> None:
        self._documents, self._partition = documents, partition

    def get(self, ids: Iterable[str]) -> dict[str, Entry]:
        stored = self._documents.get_many(ENTRY, ids)
        return {id: Entry(revision, *value) for id, (revision, value) in stored.items()}

    def masters_of(self, references: Iterable[str]) -> dict[str, str]:
        """The master of each referenced record that has one."""
        meanings = {each: self.meanings(each) for each in references}
        entries = self.get(id for ids in meanings.values() for id in ids)
        return {
            reference: master
            for reference, ids in meanings.items()
            for id in reversed(ids)
            if id in entries and (master := entries[id].master)
        }

    def meanings(self, reference: str) -> list[str]:
        return [id for id in referenced_ids(reference) if not id.endswith(":") and is_id(id, self._partition)]

    def index_keys(self, id: str, entry: Entry) -> list[Key]:
        followed = {each for reference in entry.follows for each in self.meanings(reference)}
        return [*[(BUCKET + bucket, id) for bucket in entry.buckets], *[(FOLLOWERS + each, id) for each in followed]]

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
    return Put(ENTRY + id, MAIN, entry[1:], entry.revision)
