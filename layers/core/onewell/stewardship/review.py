"""Review cases and decisions, as far as the caller may read the records that they are about."""

import heapq
from collections.abc import Iterator
from itertools import batched
from typing import Any

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json, digest
from onewell.core.validation import errors_at
from onewell.mastering.decisions import MAX_RECORDS, MAX_TOGETHER, Proposal
from onewell.mastering.reconciler import CASES
from onewell.mastering.stores import MasteringStores
from onewell.mastering.subgraph import TOO_COMMON_BUCKETS
from onewell.osdu.kinds import parse_kind, rule_family
from onewell.osdu.records import is_id
from onewell.records.service import RecordService
from onewell.stewardship.explainer import describe
from onewell.stewardship.finder import Finder
from onewell.stewardship.reasons import CASE_REASONS

_CASES_READ_TOGETHER = 50


class Review:
    def __init__(self, stores: MasteringStores, storage: RecordService, finder: Finder) -> None:
        self._stores, self._documents, self._decisions = stores, stores.context.documents, stores.decisions
        self._storage, self._finder = storage, finder

    def cases(self, kind: str | None, after: str) -> Iterator[tuple[str, Json]]:
        """Each open case, after its place in the listing."""
        family = kind and rule_family(kind.replace(":wke:", ":wks:"), any_version=True)
        return heapq.merge(self._record_cases(family, after), self._crowds(family, after), key=lambda each: each[0])

    def decide(self, document: Any) -> Json:
        return self._decisions.add([self._checked(document)])[0]

    def decide_together(self, documents: list[Any]) -> list[Json]:
        """Only `different` decisions, which cannot contradict each other."""
        if not 0 < len(documents) <= MAX_TOGETHER:
            raise Invalid("the body", f"an array holds 1 to {MAX_TOGETHER} decisions")
        proposals = []
        for index, document in enumerate(documents):
            with errors_at(f"[{index}]"):
                proposals.append(fields := self._checked(document))
                if fields["type"] != "different":
                    raise Invalid("type", "must be different, in an array")
        if len({id for each in proposals for id in each["recordIds"]}) > MAX_RECORDS:
            raise Invalid("the body", f"may name at most {MAX_RECORDS} records")
        return self._decisions.add(proposals)

    def _checked(self, document: Any) -> Json:
        fields = Proposal.parse(document).checked()
        ids = fields["recordIds"]
        records = self._stores.records.live(id for id in ids if is_id(id))
        for id in ids:
            if id not in records:
                raise NotFound(f"there is no record {id[:600]}")
            self._storage.require_readable(records[id])
            if not parse_kind(records[id]["kind"]).is_mastered:
                raise Invalid(
                    "recordIds", f"{id} is not a WKS master-data record", "`links` gives a master's contributors"
                )
        namespaces = {
            (parse_kind(each["kind"]).family, each.get("tags", {}).get("scope", "")) for each in records.values()
        }
        if len(namespaces) > 1:
            raise Invalid("recordIds", "the records are of different entities, major versions or projects")
        return fields

    def decisions(self, record_id: str | None, after: str) -> Iterator[Json]:
        if record_id:
            stored = self._decisions.about([record_id] if is_id(record_id) else []).get(record_id)
            standing = iter(
                sorted(
                    (each for each in (stored.value if stored else ()) if each["id"] > after),
                    key=lambda each: each["id"],
                )
            )
        else:
            standing = self._decisions.standing(after)
        return filter(self._finder.may_see, standing)

    def undo(self, id: str) -> None:
        if not self._finder.may_see(self._decisions.get(id)):
            raise NotFound(f"there is no decision {id}")
        self._decisions.undo(id)

    def _record_cases(self, family: str | None, after: str) -> Iterator[tuple[str, Json]]:
        stored = (
            (id, case) for id, (_, case) in self._documents.parts(CASES, after) if family in (None, case["family"])
        )
        for some in batched(stored, _CASES_READ_TOGETHER):
            ids = {each for id, case in some for each in (id, *case["candidates"])}
            masters, records = self._finder.open_masters(ids), self._stores.records.live(ids)
            for id, case in some:
                if all(each in masters and each in records for each in (id, *case["candidates"])):
                    yield (
                        id,
                        {
                            **_case(id, case["reason"]),
                            "recordId": id,
                            "masterId": masters[id],
                            "record": describe(records[id]),
                            "candidates": [masters[each] for each in case["candidates"]],
                            "candidateRecords": [describe(records[each]) for each in case["candidates"]],
                        },
                    )

    def _crowds(self, family: str | None, after: str) -> Iterator[tuple[str, Json]]:
        book = self._stores.rules.current()
        for bucket, (_, marker) in self._documents.parts(TOO_COMMON_BUCKETS):
            if f"~{bucket}" <= after or family not in (None, marker["family"]):
                continue
            entries = self._stores.match_index.get(self._finder.open_in_crowd(bucket)[:1])
            for example in filter(None, (entry.profile(id, book) for id, entry in entries.items())):
                rules = book.family_of(example)
                values = {rules.keys[key].label: example.values[key] for key in rules.keys_of(bucket, example)}
                yield (
                    f"~{bucket}",
                    {**_case(bucket, "tooCommon"), "recordId": example.id, "candidates": [], "values": values},
                )


def _case(subject: str, type: str) -> Json:
    return {"id": digest(subject)[:16], "type": type, "reason": CASE_REASONS[type]}
