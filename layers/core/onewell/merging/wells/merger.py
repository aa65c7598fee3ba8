"""Decides each fact of a Well or a Wellbore once, for its columns and its OSDU attribute alike."""

from collections.abc import Sequence
from itertools import combinations

from onewell.core.json import Json
from onewell.core.paths import value_at
from onewell.merging.override import Override
from onewell.merging.ranking import default_order
from onewell.merging.rules import MergeRules
from onewell.merging.survivorship import Merged, merge, with_overrides
from onewell.merging.wells.choosing import Chosen, are_same, choose, in_their_section, reason
from onewell.merging.wells.comparing import agree
from onewell.merging.wells.holes import Holes, designated
from onewell.merging.wells.overrides import Overrider, column_of, facts_of
from onewell.merging.wells.saved_rules import is_union, rules_for
from onewell.merging.wells.statements import EXTENSIONS, Contributor, Statement
from onewell.merging.wells.writing import Decided, written
from onewell.osdu.kinds import parse_kind
from onewell.osdu.types import Record
from onewell.wells.facts import FACTS, Fact, fact_of
from onewell.wells.normalisation import full_name
from onewell.wells.osdu_forms import SHARED_ARRAYS
from onewell.wells.row_ids import is_made_from_a_row
from onewell.wells.stems import without_pilot

_ENTITIES = {"master-data--Well": "Well", "master-data--Wellbore": "Wellbore"}
_ORDER = {fact: place for place, fact in enumerate(FACTS)}
_NAME, _NUMBER = fact_of("WELL_NAME"), fact_of("WELL_NUMBER")
_MOST_COMPARED = 5
"""With more contributors, it is quicker to decide every fact than to compare each pair."""
_STEM = reason("the stem of its wellbores' names")
_BELONGING = reason("the other values go with a value that lost")


def well_entity(contributors: Sequence[Record]) -> str | None:
    """Return Well or Wellbore if that is what the contributors are, and a well row is among them."""
    return (
        _ENTITIES.get(parse_kind(contributors[0]["kind"]).entity)
        if any(map(is_made_from_a_row, contributors))
        else None
    )


def stands_as_it_is(contributors: Sequence[Record]) -> bool:
    """Tell quickly whether there is nothing to decide: one row, whose API number means that its name has no stem."""
    return len(contributors) == 1 and value_at(contributors[0], ("data", EXTENSIONS, "API10")) is not None


class WellMerger:
    """Merges one group. The general merge comes first, and then each fact that it may have got wrong is decided."""

    def __init__(
        self, records: Sequence[Record], entity: str, rules: MergeRules, overrides: Sequence[Override]
    ) -> None:
        self._records, self._entity, self._rules = default_order(records), entity, rules
        self._overrides = sorted(overrides, key=lambda each: each.id)
        self.contributors = [Contributor(each, entity) for each in self._records]
        self.holes = Holes(self.contributors, entity, lambda fact, given: choose(fact, given, rules_for(fact, rules)))
        self._steps = [self.holes.sum_up] * self.holes.are_several + [in_their_section(self.contributors)]
        self.decided: dict[Fact, Decided] = {}

    def merge(self, *, explain: bool) -> Merged:
        """Merge the values. With `explain`, decide even the undisputed facts, to give each its reason."""
        explain = explain or not all(each.is_row for each in self.contributors)
        of_attributes = [each for each in self._overrides if not each.attribute.startswith(f"data.{EXTENSIONS}")]
        general = merge(self._records, self._rules, of_attributes)
        pinned: dict[Fact, list[Override]] = {}
        for override in self._overrides:
            for fact in facts_of(override, self._entity):
                pinned.setdefault(fact, []).append(override)
        wanted = {*pinned, *self._facts(every=explain or bool(pinned) or self.holes.are_several)}
        for fact in sorted(wanted, key=lambda fact: (_ORDER.get(fact, len(_ORDER)), fact.column)):
            self.decided[fact] = self._decide(fact)
        if pinned:
            self._pin(pinned, Overrider(general.data, self._entity, self._rules.partition))
        gathered = {each for each in (*SHARED_ARRAYS, "FacilityStates") if is_union(each, self._rules)}
        gathered |= {"NameAliases" for each in of_attributes if each.attribute == "data.NameAliases"}
        merged = written(general, self.decided, self._entity, gathered, explain=explain)
        others = [each for each in self._overrides if each not in of_attributes and not column_of(each)]
        return with_overrides(merged, others, self._records)

    def wellbore_giving(self, fact: Fact) -> str:
        """Name the one among several wellbores from which the Well has a fact, or would have it."""
        chosen = self._decide(fact).chosen
        return (chosen and self.holes.wellbore_of(chosen.statement.contributor)) or self.holes.first_for(fact)

    def _facts(self, *, every: bool) -> set[Fact]:
        """List the facts to decide: all that are stated, or only those on which the contributors differ."""
        first, *others = self.contributors
        if every or len(others) > _MOST_COMPARED:
            stated = {fact_of(column) for each in self.contributors if each.is_row for column in each.plain_columns()}
            return stated | {fact for fact in FACTS if any(each.statement(fact) for each in self.contributors)}
        facts = {fact for one, other in combinations(self.contributors, 2) for fact in one.disputes(other)}
        for fact in _DEPENDENT:
            facts |= {fact} if fact_of(fact.about or "") in facts else set()
        facts |= {fact_of(fact.about) for fact in facts if fact.about}
        has_number = others and any(_NUMBER.column in each.columns for each in self.contributors)
        return facts | {_NAME, _NUMBER} if has_number or (self._entity == "Well" and designated(first)) else facts

    def _decide(self, fact: Fact) -> Decided:
        given = [statement for each in self.contributors if (statement := each.statement(fact))]
        fitting = [each for each in given if self._belongs(fact, each)] if fact.about else given
        if fact.summary == "path" and self.holes.are_several:
            fitting = self.holes.on_one_path(given)
        if not fitting:
            return Decided(None, given)
        chosen = choose(fact, fitting, rules_for(fact, self._rules), *self._steps)
        if len(fitting) < len(given) and are_same(fact, fitting):
            chosen = chosen._replace(rule=_BELONGING if fact.about else self.holes.sum_up(fact, fitting)[1])
        return Decided(self._named_by_stem(chosen) if fact is _NAME and self._entity == "Well" else chosen, given)

    def _belongs(self, fact: Fact, statement: Statement) -> bool:
        """Tell whether a statement fits the fact that it is about, as a status's date must fit the status."""
        about = fact_of(fact.about or "")
        if not (decided := self.decided.get(about)) or not (own := statement.contributor.statement(about)):
            return True
        if not decided.chosen:
            return False
        golden = decided.chosen.statement
        if fact is _NUMBER:
            name = str(golden.form or golden.columns.get(about.column, ""))
            return full_name(name, str(statement.columns[fact.column])) == name
        return agree(about, golden, own)

    def _named_by_stem(self, chosen: Chosen) -> Chosen:
        statement = chosen.statement
        name = str(statement.form)
        split = designated(statement.contributor)
        stem = split[0] if split else without_pilot(name) if self.holes.are_several else name
        return chosen if stem == name else Chosen(statement._replace(columns={"WELL_NAME": stem}, form=stem), _STEM)

    def _pin(self, pinned: dict[Fact, list[Override]], overrider: Overrider) -> None:
        """Apply the overrides, the latest last, and decide again the facts that are about what they changed."""
        golden: Json = {}
        for decided in self.decided.values():
            golden |= decided.chosen.statement.columns if decided.chosen else {}
        for fact in self.decided:
            chosen, given = self._decide(fact) if fact.about else self.decided[fact]
            for override in pinned.get(fact, ()):
                statement = overrider.statement(override, fact, chosen and chosen.statement, given, golden)
                chosen = Chosen(statement, reason(f"overridden: {override.reason}"))
            self.decided[fact] = Decided(chosen, given)
        if _NUMBER in pinned and _NAME not in pinned and _NAME in self.decided:
            self._renumber(self.decided[_NUMBER].chosen, *self.decided[_NAME])

    def _renumber(self, number: Chosen | None, name: Chosen | None, given: list[Statement]) -> None:
        """Put a steward's well number into the name, in place of the number that its source gave."""
        if not number or not name or not (lease := str(name.statement.columns.get("WELL_NAME", ""))):
            return
        if (old := str(name.statement.contributor.columns.get("WELL_NUMBER", ""))) and full_name(lease, old) == lease:
            lease = lease[: -len(old)].rstrip(" #") or lease
        whole = full_name(lease, str(number.statement.columns.get("WELL_NUMBER", "")))
        statement = Statement(number.statement.by, {"WELL_NAME": lease}, whole)
        self.decided[_NAME] = Decided(Chosen(statement, number.rule), given)


_DEPENDENT = [fact for fact in FACTS if fact.about]
