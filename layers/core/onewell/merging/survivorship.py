"""Merges contributors' `data` into a master's, and records where each value came from."""

from collections.abc import Collection, Container, Iterator, Sequence
from typing import Any, NamedTuple

from onewell.core.json import Json, canonical_json, filled_members, is_empty
from onewell.core.paths import Path, Step, parse_path, value_at
from onewell.merging.override import Override
from onewell.merging.ranking import SourceValue, default_order, ranked
from onewell.merging.rules import UNLISTED, ElementRules, MergeRule, MergeRules, Node
from onewell.osdu.conditions import without_final_colon
from onewell.osdu.types import Record


class Choice(NamedTuple):
    """Where one value of a master came from, and the rule that chose it."""

    winner: Record | Override
    origin: Path
    """Where the value is in the winner. It differs from its path in the master only by array indexes."""
    rule: MergeRule
    among: Sequence[SourceValue]
    member: str | None = None
    """If set, `among` holds the objects that the values are members of, which saves listing them for each name."""

    @property
    def winner_id(self) -> str:
        return self.winner.id if isinstance(self.winner, Override) else self.winner["id"]

    @property
    def candidates(self) -> Sequence[SourceValue]:
        """Every contributor's value that could have been chosen."""
        return self.among if self.member is None else _members(self.among, self.member)


class BulkChoice(NamedTuple):
    """The members of an object that one contributor won under a plain order of sources."""

    winner: Record
    path: Path
    names: Collection[str]
    rule: MergeRule
    among: Sequence[SourceValue]


class Merged(NamedTuple):
    """A master's `data`, and the origin of each value."""

    data: Json
    taken: Sequence[BulkChoice]
    """The origin of most values. It is kept in bulk, since few callers ask about each."""
    decided: dict[Path, Choice]
    """The origin of the other values, by path."""
    meta: Sequence[Json] = ()
    """The items that describe values which no contributor gave."""

    def choices(self, attributes: Container[Step] | None = None) -> dict[Path, Choice]:
        """Return each value's origin, by path. `attributes`, if given, limits those that are kept in bulk."""
        choices = {
            (at := (*path, name)): Choice(winner, at, rule, among, name)
            for winner, path, names, rule, among in self.taken
            if attributes is None or len(path) == 1 or path[1] in attributes
            for name in names
            if attributes is None or len(path) > 1 or name in attributes
        }
        return choices | self.decided


class _Element(NamedTuple):
    value: Any
    choices: dict[Path, Choice]
    """By path inside the element."""


def merge(contributors: Sequence[Record], rules: MergeRules, overrides: Sequence[Override] = ()) -> Merged:
    """Choose each value from among the contributors under the rules, and then apply the stewards' overrides."""
    merger = _Merger(rules.default)
    candidates = [SourceValue(record, record["data"]) for record in default_order(contributors)]
    merged = Merged(merger.merge_object(("data",), rules.root, candidates, ()), merger.taken, merger.choices)
    return with_overrides(merged, overrides, contributors)


def with_overrides(merged: Merged, overrides: Sequence[Override], contributors: Sequence[Record]) -> Merged:
    """Apply overrides. Those from records that came together later may disagree, and then the latest stands."""
    for override in sorted(overrides, key=lambda each: each.id):
        merged = _apply_override(merged, override, default_order(contributors))
    return merged


def _apply_override(merged: Merged, override: Override, contributors: list[Record]) -> Merged:
    path = parse_path(override.attribute)
    values = [SourceValue(record, value) for record in contributors if not is_empty(value := value_at(record, path))]
    choices = {at: choice for at, choice in merged.choices().items() if at[: len(path)] != path}
    choices[path] = Choice(override, path, MergeRule(f"overridden: {override.reason}", {}), values)
    return Merged(_with_value(merged.data, path[1:], override.value), (), choices, merged.meta)


def apply_rules(candidates: list[SourceValue], rules: Sequence[MergeRule]) -> tuple[MergeRule, list[SourceValue]]:
    """Return the first rule that some contributor passes, and the values of those that pass it, best first."""
    for rule in rules:
        if (
            passing := candidates
            if rule.test is None
            else [each for each in candidates if rule.test(each.record, (None,))]
        ):
            return rule, ranked(passing, rule)
    return UNLISTED, candidates


class _Merger:
    """Walks the tree of rules for one master, collecting its choices."""

    def __init__(self, default: list[MergeRule]) -> None:
        self._default = default
        self.taken: list[BulkChoice] = []
        self.choices: dict[Path, Choice] = {}

    def merge_object(self, path: Path, node: Node, parents: list[SourceValue], enclosing: Sequence[MergeRule]) -> Json:
        inherited = [*enclosing, *self._default]
        rule = inherited[0] if inherited else UNLISTED
        one_order = rule.test is None and rule.strategy == "priority"
        # Under a plain order of sources, each name simply takes the first value that is not empty.
        merged: Json = {}
        for record, parent, _ in ranked(parents, rule) if one_order else parents:
            taken = filled_members(parent, besides=merged)
            merged |= taken
            if one_order and taken:
                for name in node.children:
                    taken.pop(name, None)
                self.taken.append(BulkChoice(record, path, taken, rule, parents))
        for name in [name for name in node.children if name in merged] if one_order else list(merged):
            candidates = _members(parents, name)
            if child := node.children.get(name):
                merged[name] = self._merge_node((*path, name), child, candidates, child.rules or enclosing)
                if is_empty(merged[name]):
                    del merged[name]
            else:
                merged[name] = self._choose_whole((*path, name), candidates, inherited)
        return merged

    def _choose_whole(self, path: Path, candidates: list[SourceValue], rules: Sequence[MergeRule]) -> Any:
        """Choose one contributor's value as it is, or the union of their arrays."""
        rule, passing = apply_rules(candidates, rules)
        if rule.strategy == "union" and type(passing[0].value) is list:
            return self._build_array(path, list(_union(path, passing, rule)))
        self.choices[path] = Choice(passing[0].record, path, rule, candidates)
        return passing[0].value

    def _merge_node(self, path: Path, node: Node, candidates: list[SourceValue], own: Sequence[MergeRule]) -> Any:
        """Merge a value that has rules of its own, or inside it."""
        rules = [*own, *self._default]
        rule, passing = apply_rules(candidates, rules)
        best = passing[0]
        if node.splits and type(best.value) is dict:
            return self.merge_object(path, node, [each for each in candidates if type(each.value) is dict], own)
        if type(best.value) is not list or not (node.per_element or node.picked):
            return self._choose_whole(path, candidates, rules)
        arrays = [each for each in candidates if type(each.value) is list]
        if node.per_element:
            elements = list(self._choose_elements(path, node, arrays))
        elif rule.strategy == "union":
            elements = list(_union(path, passing, rule))
        else:
            elements = [_element(path, best, index, rule, ()) for index in range(len(best.value))]
        for picked in node.picked:
            for each in picked.rules:
                _pick(path, elements, arrays, picked, each)
        return self._build_array(path, elements)

    def _choose_elements(self, path: Path, node: Node, arrays: list[SourceValue]) -> Iterator[_Element]:
        """Apply the rules of `X[*]`: group the elements by the first rule that they pass, and choose each group."""
        rules = node.per_element
        groups: dict[tuple[int, bytes], dict[str, tuple[SourceValue, list[int]]]] = {}
        for candidate in arrays:
            for index, element in enumerate(candidate.value):
                if not is_empty(element):
                    owner = next(
                        (n for n, rule in enumerate(rules) if _passes(rule, candidate.record, element)), len(rules)
                    )
                    key = canonical_json([_grouping_value(value_at(element, inside)) for inside in node.grouped_by])
                    groups.setdefault((owner, key), {}).setdefault(candidate.record["id"], (candidate, []))[1].append(
                        index
                    )
        chosen = []
        for (owner, _), by_contributor in groups.items():
            candidates = [
                SourceValue(candidate.record, [candidate.value[n] for n in indexes])
                for candidate, indexes in by_contributor.values()
            ]
            rule, passing = (
                (rules[owner], ranked(candidates, rules[owner]))
                if owner < len(rules)
                else apply_rules(candidates, self._default)
            )
            order = [candidate.record["id"] for candidate in ranked(arrays, MergeRule(rule.subject, rule.ranks))]
            seen: set[bytes] = set()
            for record, values, _ in passing if rule.strategy == "union" else passing[:1]:
                candidate, indexes = by_contributor[record["id"]]
                chosen += [
                    (owner, order.index(record["id"]), index, _element(path, candidate, index, rule, candidates))
                    for index in indexes
                    if canonical_json(candidate.value[index]) not in seen
                ]
                seen.update(map(canonical_json, values))
        return (element for *_, element in sorted(chosen, key=lambda each: each[:3]))

    def _build_array(self, path: Path, elements: list[_Element]) -> list[Any]:
        for index, element in enumerate(elements):
            self.choices.update({(*path, index, *inside): choice for inside, choice in element.choices.items()})
        return [element.value for element in elements]


def _members(parents: Sequence[SourceValue], name: str) -> list[SourceValue]:
    return [SourceValue(record, value) for record, parent, _ in parents if not is_empty(value := parent.get(name))]


def _element(
    path: Path, candidate: SourceValue, index: int, rule: MergeRule, rivals: Sequence[SourceValue]
) -> _Element:
    return _Element(candidate.value[index], {(): Choice(candidate.record, (*path, index), rule, rivals)})


def _union(path: Path, candidates: list[SourceValue], rule: MergeRule) -> Iterator[_Element]:
    seen = set()
    for candidate in candidates:
        for index, element in enumerate(candidate.value if type(candidate.value) is list else ()):
            if not is_empty(element) and (key := canonical_json(element)) not in seen:
                seen.add(key)
                yield _element(path, candidate, index, rule, ())


def _pick(
    path: Path, elements: list[_Element], arrays: list[SourceValue], picked: ElementRules, rule: MergeRule
) -> None:
    """Apply a rule of `X[#].p`: the winner's `p` replaces that of the first element that passes."""
    inside = picked.inside
    firsts = {}
    candidates = []
    for candidate in arrays:
        index = next((n for n, element in enumerate(candidate.value) if _passes(rule, candidate.record, element)), None)
        if index is not None and not is_empty(value := value_at(candidate.value[index], inside)):
            firsts[candidate.record["id"]] = (candidate, index)
            candidates.append(SourceValue(candidate.record, value))
    if not candidates:
        return
    winner, value, _ = ranked(candidates, rule)[0]
    candidate, index = firsts[winner["id"]]
    for position, element in enumerate(elements):
        if _passes(rule, winner, element.value):
            choices = {at: choice for at, choice in element.choices.items() if at[: len(inside)] != inside}
            choices[inside] = Choice(winner, (*path, index, *inside), rule, candidates)
            elements[position] = _Element(_with_value(element.value, inside, value), choices)
            return
    elements.append(_element(path, candidate, index, rule, ()))


def _with_value(node: Any, path: Path, value: Any) -> Any:
    """Return a copy with the value at a path of names or, for None, with nothing there."""
    if not path:
        return value
    parent = node if type(node) is dict else {}
    child = _with_value(parent.get(path[0]), path[1:], value)
    return {name: each for name, each in {**parent, path[0]: child}.items() if name != path[0] or child is not None}


def _passes(rule: MergeRule, record: Record, element: Any) -> bool:
    return rule.test is None or rule.test(record, (element,))


def _grouping_value(value: Any) -> Any:
    return without_final_colon(value) if type(value) is str else value
