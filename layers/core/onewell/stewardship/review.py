"""Lists review cases and handles decisions, as far as the caller may read the records that they are about."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from itertools import batched
from typing import Any

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import digest
from onewell.core.validation import errors_at
from onewell.mastering.cases import read_cases, read_too_common_markers
from onewell.mastering.decision import Decision, DecisionContent
from onewell.mastering.decisions import NO_DECISIONS
from onewell.mastering.match_entry import OpenCase
from onewell.mastering.proposal import MAX_RECORDS, Proposal
from onewell.mastering.stores import MasteringStores
from onewell.osdu.kinds import parse_kind, rule_family
from onewell.osdu.records import is_id, parent_ids
from onewell.osdu.types import Record
from onewell.stewardship.explainer import describe_contributor
from onewell.stewardship.finder import Finder
from onewell.stewardship.override_reach import OverrideReach
from onewell.stewardship.override_target import override_target
from onewell.stewardship.readable_subgraph import readable_subgraph
from onewell.stewardship.reasons import CASE_REASONS
from onewell.stewardship.replies import RecordCase, ReviewCase, TooCommonCase

_CASES_READ_TOGETHER = 50
_MAX_DECISIONS_TOGETHER = 49


class Review:
    """The review cases and decisions that one caller may see."""

    def __init__(self, stores: MasteringStores, finder: Finder, reach: OverrideReach) -> None:
        self._reach = reach
        self._stores, self._documents, self._decisions = stores, stores.context.documents, stores.decisions
        self._finder, self._reads = finder, finder.reads

    def cases(self, kind: str | None, after: str) -> Iterator[tuple[str, ReviewCase]]:
        """List the open cases with their cursors: those of records first, then those of too-common values."""
        family = kind and rule_family(kind.replace(":wke:", ":wks:"), any_version=True)
        return heapq.merge(
            self._record_cases(family, after), self._too_common_cases(family, after), key=lambda each: each[0]
        )

    def decide(self, document: Any) -> Decision:
        """Validate and store one decision."""
        content = self._validate(document)
        return self._decisions.add([self._reach.completed(content) if content["type"] == "override" else content])[0]

    def decide_together(self, documents: list[Any]) -> list[Decision]:
        """Store several decisions in one write. All must be `different`, as those cannot contradict each other."""
        if not 0 < len(documents) <= _MAX_DECISIONS_TOGETHER:
            raise Invalid("the body", f"an array holds 1 to {_MAX_DECISIONS_TOGETHER} decisions")
        contents = []
        for index, document in enumerate(documents):
            with errors_at(f"[{index}]"):
                contents.append(content := self._validate(document))
                if content["type"] != "different":
                    raise Invalid("type", "must be different, in an array")
        if len({id for each in contents for id in each["recordIds"]}) > MAX_RECORDS:
            raise Invalid("the body", f"may name at most {MAX_RECORDS} records")
        return self._decisions.add(contents)

    def _validate(self, document: Any) -> DecisionContent:
        content = Proposal.parse(document).content()
        ids = content["recordIds"]
        heads = self._stores.records.live_heads(id for id in ids if is_id(id))
        records = {id: head.record for id, head in heads.items()}
        for id in ids:
            if id not in records:
                raise NotFound(f"there is no record {id[:600]}")
            self._reads.require_readable(heads[id])
            if not parse_kind(records[id]["kind"]).is_mastered:
                raise Invalid(
                    "recordIds", f"{id} is not a WKS master-data record", "`links` gives a master's contributors"
                )
        namespaces = {
            (parse_kind(each["kind"]).family, each.get("tags", {}).get("scope", "")) for each in records.values()
        }
        if len(namespaces) > 1:
            raise Invalid("recordIds", "the records are of different entities, major versions or projects")
        if content["type"] == "override":
            content["recordIds"] = [self._override_target(records[ids[0]], content)]
        return content

    def _override_target(self, record: Record, override: DecisionContent) -> str:
        masters = self._stores.records.live_heads(self._finder.readable_masters([record["id"]]).values())
        ids = [id for master in self._reads.contents(masters.values()) for id in parent_ids(master)]
        contributors = list(self._stores.records.live(ids).values())
        return override_target(record, contributors, override, self._stores.context.partition)

    def decisions(self, record_id: str | None, after: str) -> Iterator[Decision]:
        """List the active decisions, or those about one record, oldest first."""
        active: Iterable[Decision]
        if record_id:
            stored = self._decisions.about([record_id] if is_id(record_id) else []).get(record_id, NO_DECISIONS)
            active = sorted((each for each in stored.decisions if each["id"] > after), key=lambda each: each["id"])
        else:
            active = self._decisions.active(after)
        return filter(self._finder.may_see_decision, active)

    def undo(self, id: str) -> None:
        if not self._finder.may_see_decision(self._decisions.get(id)):
            raise NotFound(f"there is no decision {id}")
        self._decisions.undo(id)

    def _record_cases(self, family: str | None, after: str) -> Iterator[tuple[str, RecordCase]]:
        stored = ((id, case) for id, case in read_cases(self._documents, after) if family in (None, case["family"]))
        for some in batched(stored, _CASES_READ_TOGETHER):
            cases = self._readable_cases({id: OpenCase(case["reason"], case["candidates"]) for id, case in some})
            ids = {each for id, case in cases.items() for each in (id, *case.candidates)}
            masters, records = self._finder.readable_masters(ids), self._stores.records.live(ids)
            for id, case in cases.items():
                is_whole = all(each in masters and each in records for each in (id, *case.candidates))
                if is_whole and (candidates := _distinct_candidates(id, case, masters)):
                    yield (
                        id,
                        {
                            "id": _case_id(id),
                            "type": case.reason,
                            "reason": _describe_case(case, masters[id] == masters[candidates[0]]),
                            "recordId": id,
                            "masterId": masters[id],
                            "record": describe_contributor(records[id]),
                            "candidates": [masters[each] for each in candidates],
                            "candidateRecords": [describe_contributor(records[each]) for each in candidates],
                        },
                    )

    def _readable_cases(self, cases: dict[str, OpenCase]) -> dict[str, OpenCase]:
        """Keep the cases that would be open if there were only the records that the caller may read."""
        if self._reads.reads_everything:
            return cases
        subgraph = readable_subgraph(self._stores, self._finder, self._finder.readable_masters(cases))
        if not subgraph.hidden:
            return cases
        found = subgraph.grouping.cases
        return {id: OpenCase(found[id].reason, found[id].candidates) for id in cases if id in found}

    def _too_common_cases(self, family: str | None, after: str) -> Iterator[tuple[str, TooCommonCase]]:
        book = self._stores.rules.current()
        for bucket, marker in read_too_common_markers(self._documents):
            if f"~{bucket}" <= after or family not in (None, marker["family"]):
                continue
            entries = self._stores.match_index.get(self._finder.readable_in_bucket(bucket)[:1])
            for example in filter(None, (entry.profile(id, book) for id, entry in entries.items())):
                rules = book.family_of(example)
                values = {rules.keys[key].label: example.values[key] for key in rules.keys_of(bucket, example)}
                yield (
                    f"~{bucket}",
                    {
                        "id": _case_id(bucket),
                        "type": "tooCommon",
                        "reason": CASE_REASONS["tooCommon"],
                        "recordId": example.id,
                        "candidates": [],
                        "values": values,
                    },
                )


def _distinct_candidates(id: str, case: OpenCase, masters: Mapping[str, str]) -> list[str]:
    """Keep one candidate for each other golden record, since a hidden record or a last resort may have joined some."""
    if case.reason == "suspect":
        return case.candidates
    by_master = {masters[id]: id}
    for each in case.candidates:
        by_master.setdefault(masters[each], each)
    return list(by_master.values())[1:]


def _describe_case(case: OpenCase, is_joined: bool) -> str:
    return CASE_REASONS["contradicted" if is_joined else case.reason]


def _case_id(subject: str) -> str:
    return digest(subject)[:16]
