"""Finds the golden records that an id, API number or name stands for, and explains them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from onewell.access.principal import Principal
from onewell.errors import Invalid, NotFound
from onewell.identifiers import api_number, canadian_uwi
from onewell.mapping.definition import wks_id
from onewell.mastering.explanation import explain_membership, explain_values
from onewell.records.kinds import parse_kind
from onewell.records.model import is_id, parent_ids, referenced_ids
from onewell.records.terms import NAME_ATTRIBUTES, search_term, search_terms
from onewell.values import Json, batched
from onewell.workspace import Workspace

MAX_RESULTS = 20
_SHORTEST_PREFIX = 3


class Explainer:
    def __init__(self, workspace: Workspace, caller: Principal) -> None:
        self._workspace = workspace
        self._records = workspace.records
        self._storage = workspace.storage(caller)

    def search(self, what: str) -> Json:
        """A name that no record has in full is taken as the start of one."""
        what = what.strip()
        for masters in (self._by_id(what), self._by_term(what, whole=True), self._by_term(what, whole=False)):
            if found := list(islice(self._readable(masters), MAX_RESULTS + 1)):
                results = sorted(
                    map(self.explain, found[:MAX_RESULTS]), key=lambda each: (each["entity"], each["name"])
                )
                return {"results": results, "more": len(found) > MAX_RESULTS}
        raise NotFound(f"no golden record has the id, API number or name {what[:100]!r}")

    def explain(self, master: Json) -> Json:
        kind = parse_kind(master["kind"])
        rules = self._workspace.rules.current().family(kind._replace(source="wks").family)
        heads = self._records.heads(parent_ids(master))
        contributors = sorted(
            (head.record for head in heads.values()),
            key=lambda record: (str(record["data"].get("Source")), record["id"]),
        )
        names = (master["data"].get(attribute) for attribute in NAME_ATTRIBUTES)
        return {
            "masterId": master["id"],
            "entity": kind.entity.removeprefix("master-data--"),
            "name": str(next(filter(None, names), "")),
            "scope": master.get("tags", {}).get("scope"),
            "contributors": explain_membership(contributors, self._workspace.entries.get(heads), rules),
            "attributes": explain_values(contributors, rules),
        }

    def _readable(self, master_ids: Iterator[str]) -> Iterator[Json]:
        seen: set[str] = set()
        for ids in batched(master_ids, MAX_RESULTS):
            yield from self._storage.readable(self._records.live(id for id in ids if id not in seen).values())
            seen.update(ids)

    def _by_id(self, what: str) -> Iterator[str]:
        partition = self._workspace.context.partition
        for id, head in self._records.heads(id for id in referenced_ids(what) if is_id(id, partition)).items():
            kind = parse_kind(head.record["kind"])
            if kind.is_golden:
                yield self._successor(id)
            elif kind.is_raw:
                families = sorted(self._workspace.mappings.target_families())
                yield from self._masters([wks_id(partition, id, family) for family in families])
            else:
                yield from self._masters([id])

    def _successor(self, id: str) -> str:
        passed = set()
        while id not in passed and (head := self._records.heads([id]).get(id)) and head.deleted:
            passed.add(id)
            id = head.note.get("successor") or id
        return id

    def _by_term(self, what: str, *, whole: bool) -> Iterator[str]:
        terms = [search_term(canadian_uwi(what) or what)]
        with suppress(Invalid):
            api = api_number(what)
            terms = [api[:10], api[:12], api, *terms]
        for term in dict.fromkeys(terms):
            if len(term) < (1 if whole else _SHORTEST_PREFIX):
                continue
            for ids in batched(self._records.catalogue.named(term, whole=whole), MAX_RESULTS):
                current = {id: search_terms(record) for id, record in self._records.live(ids).items()}
                yield from self._masters(
                    [
                        id
                        for id, has in current.items()
                        if any(each == term if whole else each.startswith(term) for each in has)
                    ]
                )

    def _masters(self, wks_ids: list[str]) -> Iterator[str]:
        return (entry.master for entry in self._workspace.entries.get(wks_ids).values() if entry.master)
