"""A golden record's lineage: why it has its contributors, and why it has each value."""

from onewell.core.json import Json, canonical_json
from onewell.core.paths import format_path, value_at
from onewell.mastering.checkpoint import DirtySet
from onewell.mastering.stores import MasteringStores
from onewell.mastering.subgraph import SubgraphReader
from onewell.merging.ranking import source_of
from onewell.merging.survivorship import Merged, merge
from onewell.osdu.kinds import parse_kind
from onewell.osdu.names import NAME_ATTRIBUTES
from onewell.osdu.records import parent_ids
from onewell.osdu.types import Record
from onewell.stewardship.finder import MAX_RESULTS, Finder
from onewell.stewardship.reasons import Reasons


class Explainer:
    def __init__(self, stores: MasteringStores, finder: Finder) -> None:
        self._stores, self.finder = stores, finder

    def search(self, what: str) -> Json:
        found = self.finder.search(what)
        results = sorted(map(self.explain, found[:MAX_RESULTS]), key=lambda each: (each["entity"], each["name"]))
        return {"results": results, "more": len(found) > MAX_RESULTS}

    def links(self, master: Record) -> Json:
        contributors, merged = self._merged(master)
        return {
            "masterId": master["id"],
            "contributors": [describe(record) for record in contributors],
            "provenance": {format_path(path): choice.winner["id"] for path, choice in merged.choices().items()},
        }

    def explain(self, master: Record) -> Json:
        contributors, merged = self._merged(master)
        ids = [record["id"] for record in contributors]
        reasons = self._reasons(ids).memberships(ids)
        return {
            "masterId": master["id"],
            "entity": parse_kind(master["kind"]).entity.removeprefix("master-data--"),
            "name": _name(master),
            "scope": master.get("tags", {}).get("scope"),
            "contributors": [{**describe(record), **why} for record, why in zip(contributors, reasons, strict=True)],
            "attributes": _attributes(merged),
        }

    def compare(self, id: str, other_id: str, kind: str | None) -> Json:
        first, second = self.finder.locate(id, kind), self.finder.locate(other_id, kind)
        answer = self._reasons([first.record_id, second.record_id]).pair(first.record_id, second.record_id)
        return {**answer, "masterIds": [first.master["id"], second.master["id"]]}

    def _reasons(self, ids: list[str]) -> Reasons:
        subgraph = SubgraphReader(self._stores, self._stores.rules.current()).read(DirtySet(set(ids)))
        return Reasons(subgraph, subgraph.group(), self.finder.may_see)

    def _merged(self, master: Record) -> tuple[list[Record], Merged]:
        """Lineage is worked out again from the contributors, so none is stored and none can be out of date."""
        heads = self._stores.records.heads(parent_ids(master))
        contributors = sorted((head.record for head in heads.values()), key=lambda each: (source_of(each), each["id"]))
        rules = self._stores.rules.current().family(parse_kind(master["kind"])._replace(source="wks").family)
        pins = [each for entry in self._stores.match_index.get(heads).values() for each in entry.decided("override")]
        return contributors, merge(contributors, rules.merging, pins)


def describe(record: Record) -> Json:
    """A contributor, in enough words for a person to know it."""
    return {
        "id": record["id"],
        "version": record.get("version"),
        "source": source_of(record),
        "sourceId": record["data"].get("FacilityID"),
        "name": _name(record),
    }


def _name(record: Record) -> str:
    return str(next(filter(None, map(record["data"].get, NAME_ATTRIBUTES)), ""))


def _attributes(merged: Merged) -> list[Json]:
    attributes = []
    places: dict[object, int] = {name: place for place, name in enumerate(merged.data)}
    for path, choice in sorted(merged.choices().items(), key=lambda each: places.get(each[0][1], 0)):
        winner, rule, offers = choice.winner, choice.rule, choice.offers
        won = next((canonical_json(offer.value) for offer in offers if offer.record is winner), b"")
        others = [(offer, canonical_json(offer.value) == won) for offer in offers if offer.record is not winner]
        attributes.append(
            {
                "path": format_path(path),
                "value": value_at(merged.data, path[1:]),
                **_giver(winner),
                "rule": rule.label,
                "agreed": [_giver(offer.record) for offer, same in others if same],
                "lost": [{**_giver(offer.record), "value": offer.value} for offer, same in others if not same],
            }
        )
    return attributes


def _giver(record: Record) -> Json:
    return {"source": source_of(record), "contributorId": record["id"]}
