"""Makes an override of a well's value reach its Wellbore as well as its Well, and the record that the value names."""

from collections.abc import Callable

from onewell.mapping.definition import wks_id
from onewell.mastering.decision import DecisionContent
from onewell.mastering.proposal import MAX_RECORDS
from onewell.mastering.stores import MasteringStores
from onewell.merging.override import Override
from onewell.merging.ranking import source_of
from onewell.merging.rules import RELATED_FAMILIES
from onewell.merging.wells.merger import WellMerger, well_entity
from onewell.merging.wells.overrides import column_of, facts_of
from onewell.osdu.kinds import parse_kind
from onewell.osdu.records import parent_ids
from onewell.osdu.types import Record
from onewell.sources.entities import RelatedEntities
from onewell.stewardship.finder import Finder
from onewell.wells.facts import KEY_COLUMNS, Fact
from onewell.wells.osdu_forms import SHARED_ARRAYS
from onewell.wells.row_ids import is_made_from_a_row
from onewell.wells.source_document import Sources

_OF_ONE_WELLBORE = ("WELL_NAME", "WELL_NUMBER", "FORMER_WELL_NAME", "UWI", "STATUS", "SPUD_DATE")
"""A Well has these too, but its wellbores need not share them."""


class OverrideReach:
    """Completes the overrides that one steward makes."""

    def __init__(
        self, stores: MasteringStores, finder: Finder, entities: RelatedEntities, sources: Callable[[], Sources]
    ) -> None:
        self._stores, self._finder, self._entities, self._sources = stores, finder, entities, sources

    def completed(self, content: DecisionContent) -> DecisionContent:
        """Add the records that an override is also about. They have its first record's ACL, so it shows no further."""
        [record] = self._stores.records.live(content["recordIds"]).values()
        override = Override("", content["attribute"], content["value"], "", "")
        entity = well_entity([record])
        if not entity or override.attribute.split(".")[1] in SHARED_ARRAYS:
            return content
        if not (facts := facts_of(override, entity)) or facts[0].column in KEY_COLUMNS:
            return content
        if not (twin := self._twin(record)):
            return content
        others = self._wellbores(record, facts[0]) if entity == "Well" else self._well(twin, facts[0])
        completed = content.copy()
        if others:
            completed["reaches"] = [each["id"] for each in others[: MAX_RECORDS - 1]]
        if reference := self._reference(record, column_of(override), override.value):
            completed["reference"] = reference
        return completed

    def _wellbores(self, well: Record, fact: Fact) -> list[Record]:
        """Pick a record of each wellbore that shares the fact, or else of the one from which the Well has it."""
        merger = self._merger(well)
        rows = sorted(merger.contributors, key=lambda each: each.record["id"] != well["id"])
        usable = [each for each in rows if each.is_row and each.record["acl"] == well["acl"]]
        by_wellbore = {merger.holes.wellbore_of(each): each.record for each in reversed(usable)}
        if not merger.holes.are_several:
            chosen = [well]
        elif fact.attribute.level != "wellbore" and fact.column not in _OF_ONE_WELLBORE:
            chosen = list(by_wellbore.values())
        else:
            chosen = [each for wellbore, each in by_wellbore.items() if wellbore == merger.wellbore_giving(fact)]
        return sorted(filter(None, map(self._twin, chosen)), key=lambda each: each["id"])

    def _well(self, well: Record, fact: Fact) -> list[Record]:
        """Return a row's Well, if that has the fact from this row's wellbore."""
        merger = self._merger(well)
        own = next(each for each in merger.contributors if each.record["id"] == well["id"])
        gives = not merger.holes.are_several or merger.holes.wellbore_of(own) == merger.wellbore_giving(fact)
        return [well] if gives else []

    def _merger(self, well: Record) -> WellMerger:
        records = self._stores.records
        masters = records.live_heads(self._finder.readable_masters([well["id"]]).values())
        ids = [id for master in self._finder.reads.contents(masters.values()) for id in parent_ids(master)]
        contributors = {**records.live(ids), well["id"]: well}
        rules = self._stores.rules.current().family(parse_kind(well["kind"]).family).merging
        return WellMerger(list(contributors.values()), "Well", rules, ())

    def _twin(self, record: Record) -> Record | None:
        """Return the Wellbore that a Well's row also made, or the other way round."""
        family = RELATED_FAMILIES.get(parse_kind(record["kind"]).family)
        if not family or not is_made_from_a_row(record):
            return None
        id = wks_id(self._stores.context.partition, parent_ids(record)[0], family)
        return self._stores.records.live([id]).get(id)

    def _reference(self, record: Record, column: str | None, value: object) -> str | None:
        """Store the record for an operator, field or place that a steward names, as if the row had named it."""
        if not column or not isinstance(value, str) or not value.strip():
            return None
        known = record["data"].get("ExtensionProperties", {})
        columns = {**{name: known[name] for name in ("STATE", "API10") if name in known}, column: value}
        reference = self._entities.references(columns, self._sources()[source_of(record)]).get(column)
        if reference:
            self._entities.save()
        return reference
