"""Explains a golden record's lineage: why it has its contributors, and why it has each value."""

from collections.abc import Callable

from onewell.core.json import canonical_json
from onewell.core.paths import format_path, value_at
from onewell.mastering.standard_operators import StandardOperators
from onewell.mastering.stores import MasteringStores
from onewell.merging.golden_record import merge_values
from onewell.merging.override import Override
from onewell.merging.ranking import SourceValue, source_of
from onewell.merging.survivorship import Merged
from onewell.osdu.kinds import parse_kind
from onewell.osdu.names import NAME_ATTRIBUTES
from onewell.osdu.records import parent_ids
from onewell.osdu.types import Record, RecordContent
from onewell.stewardship.finder import MAX_RESULTS, Finder
from onewell.stewardship.override_target import is_open
from onewell.stewardship.readable_subgraph import readable_subgraph
from onewell.stewardship.reasons import Reasons
from onewell.stewardship.replies import (
    Contributor,
    ExplainedAttribute,
    LostValue,
    MasterExplanation,
    MasterExplanations,
    MasterLinks,
    RecordComparison,
    ValueOrigin,
)

_EXTENSIONS = "data.ExtensionProperties."


class Explainer:
    """Answers questions about the golden records that one caller may read."""

    def __init__(
        self,
        stores: MasteringStores,
        finder: Finder,
        may_read_source: Callable[[str], bool],
        operators: StandardOperators,
    ) -> None:
        self._operators = operators
        self._stores, self.finder, self._may_read_source = stores, finder, may_read_source

    def search(self, what: str) -> MasterExplanations:
        """Explain the golden records that an id, API number or name stands for."""
        found = self.finder.search(what)
        results = sorted(map(self.explain, found[:MAX_RESULTS]), key=lambda each: (each["entity"], each["name"]))
        return {"results": results, "more": len(found) > MAX_RESULTS}

    def links(self, master: RecordContent) -> MasterLinks:
        """List a golden record's contributors, and the origin of each value."""
        contributors, merged = self._merge_again(master)
        return {
            "masterId": master["id"],
            "contributors": [describe_contributor(record) for record in contributors],
            "provenance": {format_path(path): choice.winner_id for path, choice in merged.choices().items()},
        }

    def explain(self, master: RecordContent) -> MasterExplanation:
        """Give the reason for each of a golden record's contributors and values."""
        contributors, merged = self._merge_again(master)
        ids = [record["id"] for record in contributors]
        open_ids = (each["id"] for each in contributors if is_open(each["acl"], self._stores.context.partition))
        reasons = self._reasons(ids).explain_members(ids)
        return {
            "masterId": master["id"],
            "entity": parse_kind(master["kind"]).entity.removeprefix("master-data--"),
            "name": _name(master),
            "scope": master.get("tags", {}).get("scope"),
            "decisionRecordId": next(open_ids, ids[0]),
            "contributors": [
                {**describe_contributor(record), **why} for record, why in zip(contributors, reasons, strict=True)
            ],
            "attributes": self._with_operators(master, _explain_attributes(merged, self._may_read_source)),
        }

    def compare(self, id: str, other_id: str, kind: str | None) -> RecordComparison:
        """Say why two records are, or are not, in one golden record."""
        first, second = self.finder.locate(id, kind), self.finder.locate(other_id, kind)
        answer = self._reasons([first.record_id, second.record_id]).explain_pair(first.record_id, second.record_id)
        return {**answer, "masterIds": [first.master["id"], second.master["id"]]}

    def _with_operators(self, master: RecordContent, attributes: list[ExplainedAttribute]) -> list[ExplainedAttribute]:
        """Add the standard operator and its parent, as coming from whoever gave the operator."""
        paths = ("data.CurrentOperatorID", f"{_EXTENSIONS}CURRENT_OPERATOR")
        if not (given := next((each for each in attributes if each["path"] in paths), None)):
            return attributes
        [shown] = self._stores.match_index.with_master_references([master])
        added: list[ExplainedAttribute] = [
            {**given, "path": _EXTENSIONS + column, "value": value, "rule": reason, "agreed": [], "lost": []}
            for column, (value, reason) in self._operators.of(shown).items()
        ]
        return [*(each for each in attributes if all(each["path"] != new["path"] for new in added)), *added]

    def _reasons(self, ids: list[str]) -> Reasons:
        subgraph = readable_subgraph(self._stores, self.finder, ids)
        return Reasons(subgraph, subgraph.grouping, self.finder.may_see_decision)

    def _merge_again(self, master: RecordContent) -> tuple[list[Record], Merged]:
        """Work lineage out from the contributors, so that none is stored and none can be out of date."""
        heads = self._stores.records.heads(parent_ids(master))
        contributors = sorted((head.record for head in heads.values()), key=lambda each: (source_of(each), each["id"]))
        rules = self._stores.rules.current().for_master(master)
        overrides = [each for entry in self._stores.match_index.get(heads).values() for each in entry.overrides()]
        return contributors, merge_values(contributors, rules.merging, overrides, explain=True)


def describe_contributor(record: Record) -> Contributor:
    """Describe a contributor well enough for a person to recognise it."""
    return {
        "id": record["id"],
        "version": record["version"],
        "source": source_of(record),
        "sourceId": record["data"].get("FacilityID"),
        "name": _name(record),
    }


def _name(record: RecordContent) -> str:
    return str(next(filter(None, map(record["data"].get, NAME_ATTRIBUTES)), ""))


def _explain_attributes(merged: Merged, may_read_source: Callable[[str], bool]) -> list[ExplainedAttribute]:
    attributes: list[ExplainedAttribute] = []
    order: dict[object, int] = {name: position for position, name in enumerate(merged.data)}
    for path, choice in sorted(merged.choices().items(), key=lambda each: order.get(each[0][1], 0)):
        winner, candidates = choice.winner, choice.candidates
        if isinstance(winner, Override):
            won = canonical_json(winner.value)
        else:
            won = next((canonical_json(each.value) for each in candidates if each.record is winner), b"")
        others = [(each, canonical_json(each.value) == won) for each in candidates if each.record is not winner]
        origin = _origin(winner)
        explained: ExplainedAttribute = {
            "path": format_path(path),
            "value": value_at(merged.data, path[1:]),
            "source": origin["source"],
            "contributorId": origin["contributorId"],
            "rule": choice.rule.label_naming(filter(may_read_source, choice.rule.ranks)),
            "agreed": [_origin(each.record) for each, same in others if same],
            "lost": [_lost(each) for each, same in others if not same],
        }
        if problem := next((each.problem for each in candidates if each.record is winner), None):
            explained["problem"] = problem
        attributes.append(explained)
    return attributes


def _lost(candidate: SourceValue) -> LostValue:
    lost: LostValue = {
        "source": source_of(candidate.record),
        "contributorId": candidate.record["id"],
        "value": candidate.value,
    }
    if candidate.problem:
        lost["problem"] = candidate.problem
    return lost


def _origin(winner: Record | Override) -> ValueOrigin:
    if isinstance(winner, Override):
        return {"source": winner.steward, "contributorId": winner.id}
    return {"source": source_of(winner), "contributorId": winner["id"]}
