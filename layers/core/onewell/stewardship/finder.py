"""Finds the golden records that an id, API number or name stands for, among those that the caller may read."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import batched, chain, islice
from typing import NamedTuple

from onewell.core.errors import Invalid, NotFound
from onewell.core.text import alphanumeric, words
from onewell.mapping.definition import wks_id
from onewell.mastering.decision import Decision
from onewell.mastering.match_index import MatchIndex
from onewell.osdu.kinds import parse_kind, rule_family
from onewell.osdu.names import index_words, indexed_texts
from onewell.osdu.records import is_id, parent_ids, referenced_ids
from onewell.osdu.types import RecordContent
from onewell.records.head import Head
from onewell.records.read_access import ReadAccess, is_golden
from onewell.records.repository import Repository
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.wells.identifiers import api_number, canadian_uwi

MAX_RESULTS = 20
_SHORTEST_PART = 3
_READ_TOGETHER = 100
_START_OF_API_NUMBER = re.compile(r"\d\d-\d{3}[\d-]*")
_MAX_COUNTED = 1000
_BUCKET_SAMPLE = 50


class Located(NamedTuple):
    """A golden record, and one of its contributors."""

    master: RecordContent
    """As the caller sees it."""
    record_id: str
    """The contributor that the id stands for; the first, if it is the master's own."""


class _Route(NamedTuple):
    """How an id leads to a golden record."""

    master_id: str
    record_id: str | None
    path: list[Head]
    """The records on the way, which the caller must be allowed to read."""


class Finder:
    """Looks up golden records for one caller."""

    def __init__(
        self,
        context: Context,
        records: Repository,
        match_index: MatchIndex,
        reads: ReadAccess,
        mapped_families: Callable[[], set[str]],
    ) -> None:
        self._context, self._records, self._match_index, self.reads = context, records, match_index, reads
        self._mapped_families = mapped_families

    def locate(self, id: str, kind: str | None = None) -> Located:
        """Find the golden record for the id of a raw, WKS, golden or retired record.

        `kind` chooses among a raw record's golden records.
        """
        family = kind and rule_family(kind.replace(":wke:", ":wks:"), any_version=True)
        for master_id, record_id, path in self._by_id(id, family):
            if head := self._records.live_heads([master_id]).get(master_id):
                for each in (*path, head):
                    self.reads.require_readable(each)
                [master] = self.reads.contents([head])
                return Located(master, record_id or parent_ids(master)[0])
        raise NotFound(f"no golden record is made from {id[:600]}, or has that id")

    def contributor_ids(self, ids: list[str]) -> list[str]:
        """Return the ids, with each golden record's replaced by that of a contributor."""
        heads = self._records.heads(id for id in ids if is_id(id))
        if missing := [id for id in ids if id not in heads]:
            raise NotFound(f"there is no record {missing[0][:600]}")
        return sorted(
            {
                self.locate(id).record_id if parse_kind(head.record["kind"]).is_golden else id
                for id, head in heads.items()
            }
        )

    def search(self, what: str) -> list[RecordContent]:
        """Find golden records, up to one more than `MAX_RESULTS`. A name that none has in full is taken as a part."""
        what = what.strip()
        for masters in (self._by_readable_id(what), self._by_name(what, whole=True), self._by_name(what, whole=False)):
            if found := list(islice(self._readable(masters), MAX_RESULTS + 1)):
                return found
        raise NotFound(f"no golden record has the id, API number or name {what[:100]!r}")

    def suggestions(self, what: str, entity: str) -> Iterator[RecordContent]:
        """Yield golden records of one entity: the exact matches, then those whose name or number only starts so."""
        start = what.replace("-", "") if _START_OF_API_NUMBER.fullmatch(what) else what
        ids = chain(
            self._by_readable_id(what),
            self._by_name(what, whole=True),
            *(self._by_name(text, whole=False) for text in dict.fromkeys([start, what])),
        )
        return self._readable(id for id in ids if id.split(":")[1] == entity)

    def may_see_decision(self, decision: Decision) -> bool:
        """Say whether the caller may read every record that a decision is about."""
        heads = self._records.heads(decision["recordIds"])
        return len(self.reads.readable_ids(heads.values())) == len(heads)

    def readable_masters(self, ids: Iterable[str]) -> dict[str, str]:
        """Return the master of each live record that the caller may read."""
        readable = self.reads.readable_ids(self._records.live_heads(ids).values())
        return {id: master for master, id in self._masters(sorted(readable))}

    def readable_in_bucket(self, bucket: str) -> list[str]:
        """List, among the first records of a too-common bucket, those that the caller may read."""
        listed = islice(self._context.documents.browse(keys.BUCKET + bucket), _BUCKET_SAMPLE)
        entries = self._match_index.get(listed)
        return sorted(self.readable_masters(id for id, entry in entries.items() if bucket in entry.buckets))

    def _readable(self, master_ids: Iterator[str]) -> Iterator[RecordContent]:
        seen: set[str] = set()
        for ids in batched(master_ids, MAX_RESULTS):
            yield from self.reads.contents(self._records.live_heads(id for id in ids if id not in seen).values())
            seen.update(ids)

    def _by_readable_id(self, what: str) -> Iterator[str]:
        for master_id, _, path in self._by_id(what, None):
            if len(self.reads.readable_ids(path)) == len(path):
                yield master_id

    def _by_id(self, what: str, family: str | None) -> Iterator[_Route]:
        partition = self._context.partition
        for id, head in self._records.heads(id for id in referenced_ids(what) if is_id(id, partition)).items():
            kind = parse_kind(head.record["kind"])
            if kind.is_golden:
                yield _Route(self._successor(id), None, [head])
            elif kind.is_raw:
                families = [family] if family else sorted(self._mapped_families(), key=lambda each: each.split(":"))
                mapped = self._records.heads(ids := [wks_id(partition, id, each) for each in families])
                found = self._masters([each for each in ids if each in mapped])
                yield from (_Route(master, each, [head, mapped[each]]) for master, each in found)
            else:
                yield from (_Route(master, id, [head]) for master, _ in self._masters([id]))

    def _successor(self, id: str) -> str:
        passed = set()
        while id not in passed and (head := self._records.heads([id]).get(id)) and head.deleted:
            passed.add(id)
            id = head.master.successor or id
        return id

    def _by_name(self, what: str, *, whole: bool) -> Iterator[str]:
        texts = [canadian_uwi(what) or what]
        with suppress(Invalid):
            api = api_number(what)
            texts = [api[:10], api[:12], api, *texts]
        for text in dict.fromkeys(texts):
            if len(alphanumeric(text)) < (1 if whole else _SHORTEST_PART):
                continue
            for ids in batched(self._with_rarest_word(words(text), last_whole=whole), _READ_TOGETHER):
                matching = [
                    record
                    for record in self.reads.contents(self._records.live_heads(ids).values())
                    if any(_name_matches(text, each, whole) for each in indexed_texts(record))
                ]
                yield from (record["id"] for record in matching if is_golden(record))
                yield from (master for master, _ in self._masters([record["id"] for record in matching]))

    def _with_rarest_word(self, wanted: list[str], *, last_whole: bool) -> Iterator[str]:
        """Yield the ids of the records that have whichever of the words seems rarest."""

        def listed(position: int) -> Iterator[str]:
            whole = last_whole or position < len(wanted) - 1
            return self._records.word_index.having(index_words(wanted[position]).pop(), whole=whole)

        return listed(
            min(
                range(len(wanted))[:8],
                key=lambda position: (len(list(islice(listed(position), _MAX_COUNTED))), -len(wanted[position])),
            )
        )

    def _masters(self, wks_ids: list[str]) -> Iterator[tuple[str, str]]:
        entries = self._match_index.get(wks_ids)
        return ((master, id) for id in wks_ids if id in entries and (master := entries[id].master))


def _name_matches(asked: str, text: str, whole: bool) -> bool:
    if whole:
        return alphanumeric(asked) == alphanumeric(text)
    *first, last = words(asked)
    return set(first) <= set(has := words(text)) and any(word.startswith(last) for word in has)
