"""Chooses among the statements of a fact, and says why. Each step narrows them, until one value is left."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from onewell.merging.ranking import SourceValue, ranked
from onewell.merging.rules import UNLISTED, MergeRule
from onewell.merging.wells.comparing import agree, day_number, precision, value_of, values_agree
from onewell.merging.wells.statements import Contributor, Statement
from onewell.wells.facts import KEY_COLUMNS, Fact, fact_of
from onewell.wells.plausibility import metres_between, position_in
from onewell.wells.townships import section_centre

type Narrowing = Callable[[Fact, list[Statement]], tuple[list[Statement], MergeRule]]
"""Keeps the best of some statements, in their order, and gives its reason."""


def reason(text: str) -> MergeRule:
    return MergeRule(text, {})


ONLY = reason("the only value given")
_SAME = reason("the sources give the same value")
_POSSIBLE = reason("the other values cannot be true")
_LATER = reason("the later stated date")
_FORMER = reason("a source gives the other value as a former one")
_MOST = reason("most sources agree")
_DATED = reason("its source states a date, and the others do not")
_CURRENT = reason("its source also gives the status, and so describes the well as it is")
_SECTION = reason("the other positions are far from the well's township and range")
_PRECISE = reason("the more precise value")
_ALPHABET = reason("nothing else decides: sources in alphabetical order")
_FIRST_ROW = reason("nothing else decides: the source's first record")

_FORMERLY = {"CURRENT_OPERATOR": "PREVIOUS_OPERATOR", "WELL_NAME": "FORMER_WELL_NAME"}
_METRES_FROM_A_SECTION = 15_000
_SECONDS_IN_A_DAY = 86_400
_FIRST_DAY = day_number("1970-01-01")


class Chosen(NamedTuple):
    statement: Statement
    rule: MergeRule
    """The saved rule that decided, or else the reason."""


def choose(fact: Fact, statements: list[Statement], rules: Sequence[MergeRule], *of_the_group: Narrowing) -> Chosen:
    """Choose among statements in the default order. The steps that need the whole group follow the saved rules."""
    if len(statements) == 1:
        return Chosen(statements[0], ONLY)
    if are_same(fact, statements):
        return Chosen(_by_saved_rules(fact, statements, rules)[0][0], _SAME)
    steps: list[Narrowing] = [_possible, lambda _, some: _by_saved_rules(fact, some, rules), *of_the_group]
    if fact.column not in KEY_COLUMNS:
        steps += _FOR_WHAT_CHANGES if fact.attribute.merge == "latest" else _FOR_THE_REST
    for step in steps:
        count = len(statements)
        statements, why = step(fact, statements)
        if len(statements) < count and are_same(fact, statements):
            return Chosen(_by_saved_rules(fact, statements, rules)[0][0] if step is _possible else statements[0], why)
    if len({each.contributor.source for each in statements}) == 1:
        return Chosen(statements[0], _FIRST_ROW)
    return Chosen(statements[0], UNLISTED if fact.column in KEY_COLUMNS else _ALPHABET)


def are_same(fact: Fact, statements: list[Statement]) -> bool:
    """Tell whether statements give exactly one value. Each source's reference to it is its own, and does not count."""
    first = statements[0]
    return all(
        each.columns == first.columns and value_of(fact, each) == value_of(fact, first) for each in statements[1:]
    )


def best(statements: list[Statement], score: Callable[[Statement], Any]) -> list[Statement]:
    """Keep the statements with the highest score."""
    return _highest(statements, list(map(score, statements)))


def _highest(statements: list[Statement], scores: list[Any]) -> list[Statement]:
    if scores.count(highest := max(scores)) == len(scores):
        return statements
    return [each for each, own in zip(statements, scores, strict=True) if own == highest]


def _possible(fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
    if fact.attribute.unit == "degrees" and _all_agree(fact, statements):
        return statements, _POSSIBLE  # They stand or fall together, and outlines are slow to measure against.
    return best(statements, lambda each: not each.contributor.problem(fact)), _POSSIBLE


def _all_agree(fact: Fact, statements: list[Statement]) -> bool:
    return all(agree(fact, statements[0], each) for each in statements[1:])


def _by_saved_rules(
    fact: Fact, statements: list[Statement], rules: Sequence[MergeRule]
) -> tuple[list[Statement], MergeRule]:
    """Apply the rules in turn, each to what the last left equal. Sources that a rule does not list rank last."""
    decisive = UNLISTED
    for rule in rules:
        passing = [each for each in statements if not rule.test or rule.test(each.contributor.record, (each.form,))]
        if passing and len(kept := _best_under(rule, fact, passing)) < len(statements):
            statements, decisive = kept, decisive if are_same(fact, statements) else rule
    return statements, decisive


def _best_under(rule: MergeRule, fact: Fact, statements: list[Statement]) -> list[Statement]:
    if rule.strategy in ("priority", "union"):
        return best(statements, lambda each: -rule.ranks.get(each.contributor.source, len(rule.ranks)))
    values = [SourceValue(each.contributor.record, _as_json(value_of(fact, each))) for each in statements]
    first = statements[values.index(ranked(values, rule)[0])]
    if rule.strategy == "alphabetical":
        return best(statements, lambda each: each.contributor.source == first.contributor.source)
    return best(statements, lambda each: _is_as_new(each, first)) if rule.strategy == "newest" else [first]


def _is_as_new(one: Statement, other: Statement) -> bool:
    ours, theirs = one.contributor, other.contributor
    return (ours.source, ours.stated_time) == (theirs.source, theirs.stated_time)


def _as_json(value: Any) -> Any:
    return list(value) if type(value) is tuple else value


def _stated_time(fact: Fact, statement: Statement) -> float | None:
    """Return the latest time at which a source says that its value held."""
    contributor = statement.contributor
    since = contributor.columns.get("STATUS_DATE") if fact.column == "STATUS" and contributor.is_row else None
    if type(since) is not str or contributor.problem(fact_of("STATUS_DATE")):
        return contributor.stated_time
    began = (day_number(since) - _FIRST_DAY) * _SECONDS_IN_A_DAY
    return began if contributor.stated_time is None else max(began, contributor.stated_time)


def _later(fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
    """Drop what a later statement has replaced, and with it any undated one that says the same."""
    times = [_stated_time(fact, each) for each in statements]
    latest = max((time for time in times if time is not None), default=None)
    if times.count(latest) == len(times):
        return statements, _LATER
    newest = [each for each, time in zip(statements, times, strict=True) if time == latest]
    older = [each for each, time in zip(statements, times, strict=True) if time not in (None, latest)]
    replaced = [each for each in older if not any(agree(fact, each, new) for new in newest)]
    kept = [
        each
        for each, time in zip(statements, times, strict=True)
        if time == latest or (time is None and not any(agree(fact, each, old) for old in replaced))
    ]
    return kept, _LATER


def _not_former(fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
    def is_former(statement: Statement) -> bool:
        return any(
            (former := each.contributor.columns.get(_FORMERLY[fact.column]))
            and values_agree(fact, value_of(fact, statement), former)
            and not agree(fact, statement, each)
            for each in statements
        )

    return best(statements, lambda each: not is_former(each)) if fact.column in _FORMERLY else statements, _FORMER


def _most_agreed(fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
    return _most_sources(statements, lambda one, other: agree(fact, one, other))


def _most_exact(fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
    return _most_sources(statements, lambda one, other: value_of(fact, one) == value_of(fact, other))


def _most_sources(
    statements: list[Statement], supports: Callable[[Statement, Statement], bool]
) -> tuple[list[Statement], MergeRule]:
    """Keep the values that most sources support. A source has one vote, however many rows it has."""
    if len(statements) < 3:
        return statements, _MOST
    voters = [{each.contributor.source} for each in statements]
    for (one, ours), (other, theirs) in combinations(zip(statements, voters, strict=True), 2):
        if supports(one, other):
            ours.add(other.contributor.source)
            theirs.add(one.contributor.source)
    return _highest(statements, list(map(len, voters))), _MOST


def _dated(fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
    # The date on which a status began does not show that the list is any newer than another.
    return best(statements, lambda each: each.contributor.stated_time is not None), _DATED


def _with_status(fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
    """Prefer the operator from a list of wells as they are, to one from a list of past jobs or samples."""
    if fact.column != "CURRENT_OPERATOR":
        return statements, _CURRENT
    return best(statements, lambda each: "STATUS" in each.contributor.columns), _CURRENT


def in_their_section(contributors: Sequence[Contributor]) -> Narrowing:
    """Make the step that prefers a surface position near the township, range and section that any contributor gives."""

    def narrow(fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
        if fact.column != "SURFACE_LATITUDE" or _all_agree(fact, statements):
            return statements, _SECTION
        centres = [centre for each in contributors if (centre := section_centre(each.columns))]

        def is_near(statement: Statement) -> bool:
            position = position_in(statement.columns, "SURFACE")
            return any(position and metres_between(position, each) <= _METRES_FROM_A_SECTION for each in centres)

        return best(statements, is_near), _SECTION

    return narrow


def _precise(fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
    values = [value_of(fact, each) for each in statements]
    return _highest(
        statements, [precision(fact, *pair, values) for pair in zip(statements, values, strict=True)]
    ), _PRECISE


_FOR_WHAT_CHANGES: list[Narrowing] = [_later, _not_former, _most_agreed, _dated, _precise, _most_exact, _with_status]
_FOR_THE_REST: list[Narrowing] = [_most_agreed, _precise, _most_exact]
