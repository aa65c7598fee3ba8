"""Writes decided facts over the result of the general merge, with the origin of each value."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from onewell.core.json import Json
from onewell.core.paths import Path
from onewell.merging.override import Override
from onewell.merging.ranking import SourceValue
from onewell.merging.survivorship import Choice, Merged
from onewell.merging.wells.choosing import Chosen, reason
from onewell.merging.wells.statements import EXTENSIONS, Statement
from onewell.wells.facts import Fact, has_osdu_form
from onewell.wells.osdu_forms import SHARED_ARRAYS, element_code, unit_item

_BY_ELEMENT = reason("each element is chosen with its column")


class Decided(NamedTuple):
    chosen: Chosen | None
    """None if no statement belongs in the golden record."""
    given: list[Statement]

    @property
    def is_pinned(self) -> bool:
        return bool(self.chosen and isinstance(self.chosen.statement.by, Override))


def written(
    general: Merged, facts: Mapping[Fact, Decided], entity: str, gathered: Collection[str], *, explain: bool
) -> Merged:
    """Return the merge with the facts in place. Only a steward's values are put into the `gathered` arrays."""
    if not facts:
        return general
    writer = _Writer(general, explain=explain)
    arrays: dict[str, dict[Fact, Decided]] = {}
    for fact, decided in facts.items():
        writer.write_columns(fact, decided)
        if fact.osdu and has_osdu_form(fact, entity) and (decided.is_pinned or fact.osdu.path not in gathered):
            if fact.osdu.path in SHARED_ARRAYS:
                arrays.setdefault(fact.osdu.path, {})[fact] = decided
            else:
                writer.write_property(fact.osdu.path, fact, decided)
    for name, elements in arrays.items():
        writer.write_array(name, elements)
    return writer.merged()


class _Writer:
    def __init__(self, general: Merged, *, explain: bool) -> None:
        self._explain = explain
        self._data = dict(general.data)
        self._columns: Json = dict(general.data.get(EXTENSIONS, {}))
        # Without explanations, origins serve only to carry `meta` over, and that describes no column.
        self._choices = general.choices(None if explain else general.data.keys() - {EXTENSIONS})
        self._meta: list[Json] = []

    def merged(self) -> Merged:
        data = {**self._data, EXTENSIONS: self._columns} if self._columns else self._data
        return Merged(data, (), self._choices, self._meta)

    def write_columns(self, fact: Fact, decided: Decided) -> None:
        columns = decided.chosen.statement.columns if decided.chosen else {}
        for column in fact.columns:
            if column in columns:
                self._columns[column] = columns[column]
            else:
                self._columns.pop(column, None)
            if self._explain:
                path = ("data", EXTENSIONS, column)
                self._choices.pop(path, None)
                if column in columns or decided.is_pinned:
                    self._choices[path] = self._choice(fact, decided, path, column)

    def write_property(self, name: str, fact: Fact, decided: Decided) -> None:
        form = decided.chosen and decided.chosen.statement.form
        self._forget(name)
        if form is None:
            self._data.pop(name, None)
        else:
            self._data[name] = form
        if form is not None or decided.is_pinned:
            self._choices["data", name] = self._choice(fact, decided, ("data", name))

    def write_array(self, name: str, facts: Mapping[Fact, Decided]) -> None:
        """Replace the facts' elements where they stand, and add those that are missing. Other elements stay."""
        waiting = {fact.osdu.code: fact for fact in facts if fact.osdu}
        elements: list[tuple[Any, Choice | None]] = []
        before = self._data.get(name)
        for index, element in enumerate(before if type(before) is list else ()):
            fact = waiting.get(code := element_code(name, element))
            if fact and (name != "NameAliases" or any(each.form == element for each in facts[fact].given)):
                elements += self._element(waiting.pop(code), facts[fact])
            else:
                elements.append((element, self._origin_of(name, index)))
        for fact in waiting.values():
            elements += self._element(fact, facts[fact])
        self._forget(name)
        self._choices |= self._array_choices(name, elements)
        if elements:
            self._data[name] = [element for element, _ in elements]
        else:
            self._data.pop(name, None)
        if name == "VerticalMeasurements":
            self._add_unit(facts, self._data.get(name, []))

    def _array_choices(self, name: str, elements: list[tuple[Any, Choice | None]]) -> dict[Path, Choice]:
        """Give each element's origin or, if the array is just as one contributor has it, the array's."""
        path, array = ("data", name), [element for element, _ in elements]
        choices: dict[Path, Choice] = {(*path, n): choice for n, (_, choice) in enumerate(elements) if choice}
        first = next(iter(choices.values()), None)
        if not first or isinstance(first.winner, Override) or first.winner["data"].get(name) != array:
            return choices
        if any(each.winner is not first.winner for each in choices.values()):
            return choices
        rule = first.rule if all(each.rule is first.rule for each in choices.values()) else _BY_ELEMENT
        holders = {each.record["id"]: each.record for choice in choices.values() for each in choice.among}
        holders[first.winner["id"]] = first.winner
        among = [SourceValue(record, record["data"][name]) for record in holders.values()]
        return {path: Choice(first.winner, path, rule, among)}

    def _element(self, fact: Fact, decided: Decided) -> list[tuple[Any, Choice | None]]:
        statement = decided.chosen and decided.chosen.statement
        if not statement or statement.form is None:
            return []
        return [(statement.form, self._choice(fact, decided, statement.origin or ("data", "")))]

    def _add_unit(self, facts: Mapping[Fact, Decided], elements: list[Any]) -> None:
        """Say that the lengths which stewards have set by their columns are in feet."""
        pinned = [each.chosen.statement for each in facts.values() if each.chosen and each.is_pinned]
        forms = [each.form for each in pinned if isinstance(each.by, Override) and EXTENSIONS in each.by.attribute]
        names = [f"VerticalMeasurements[{n}].VerticalMeasurement" for n, each in enumerate(elements) if each in forms]
        self._meta += [unit_item("feet", names)] if names else []

    def _origin_of(self, name: str, index: int) -> Choice | None:
        whole = self._choices.get(("data", name))
        if not whole:
            return self._choices.get(("data", name, index))
        return Choice(whole.winner, ("data", name, index), whole.rule, ())

    def _forget(self, name: str) -> None:
        for path in [path for path in self._choices if path[1] == name]:
            del self._choices[path]

    def _choice(self, fact: Fact, decided: Decided, origin: Path, column: str | None = None) -> Choice:
        assert decided.chosen
        by, rule = decided.chosen.statement.by, decided.chosen.rule
        winner = by if isinstance(by, Override) else by.record
        if not self._explain:
            return Choice(winner, origin, rule, ())
        values = ((each.contributor, each.columns.get(column) if column else each.form) for each in decided.given)
        among = [SourceValue(each.record, value, each.problem(fact)) for each, value in values if value is not None]
        return Choice(winner, origin, rule, among)
