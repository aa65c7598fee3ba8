"""Blends contributors' `data` into a master's, and notes where each value came from."""

from collections.abc import Collection, Container, Iterator, Sequence
from typing import Any, NamedTuple

from onewell.core.json import Json, canonical_json, filled_members, is_empty
from onewell.core.paths import Path, Step, parse_path, value_at
from onewell.merging.ranking import SourceValue, default_order, ranked
from onewell.merging.rules import UNLISTED, ElementRules, MergeRule, MergeRules, Node
from onewell.osdu.conditions import without_final_colon
from onewell.osdu.types import Record


class Choice(NamedTuple):
    winner: Record
    origin: Path
    """Where the value is in the winner. It differs from its place in the master only by array indexes."""
    rule: MergeRule
    among: Sequence[SourceValue]
    member: str | None = None
    """If set, `among` holds the objects that the values are members of, which saves listing them for each name."""

    @property
    def offers(self) -> Sequence[SourceValue]:
        """Every value that was in the running."""
        return self.among if self.member is None else _members(self.among, self.member)


class Taken(NamedTuple):
    """The members of an object that one contributor won under a plain order of sources."""

    winner: Record
    path: Path
    names: Collection[str]
    rule: MergeRule
    among: Sequence[SourceValue]


class Merged(NamedTuple):
    data: Json
    taken: Sequence[Taken]
    """Most values. They are noted in bulk, since few callers ask about each."""
    decided: dict[Path, Choice]
    """The others."""

    def choices(self, attributes: Container[Step] | None = None) -> dict[Path, Choice]:
        """By place in the master. Of the values taken in bulk, only those under `attributes`, if given."""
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


def merge(contributors: Sequence[Record], rules: MergeRules, pins: Sequence[Json] = ()) -> Merged:
    """`pins` are stewards' overrides."""
    merger = _Merger(rules.default)
    offers = [SourceValue(record, record["data"]) for record in default_order(contributors)]
    merged = Merged(merger.children(("data",), rules.root, offers, ()), merger.taken, merger.choices)
    # Overrides from records that came together later may disagree, and then the latest stands.
    for pin in sorted(pins, key=lambda each: each["id"]):
        merged = _pinned(merged, pin, offers)
    return merged


def _pinned(merged: Merged, pin: Json, offers: list[SourceValue]) -> Merged:
    path = parse_path(pin["attribute"])
    steward = {"id": pin["id"], "data": {"Source": pin["createUser"]}}
    lost = [SourceValue(record, value) for record, data in offers if not is_empty(value := value_at(data, path[1:]))]
    choices = {at: choice for at, choice in merged.choices().items() if at[: len(path)] != path}
    choices[path] = Choice(
        steward, path, MergeRule(f"overridden: {pin['reason']}", {}), [SourceValue(steward, pin["value"]), *lost]
    )
    return Merged(replaced(merged.data, path[1:], pin["value"]), (), choices)


def decide(offers: list[SourceValue], rules: Sequence[MergeRule]) -> tuple[MergeRule, list[SourceValue]]:
    """The first rule that some contributor passes, and those who pass it, best first."""
    for rule in rules:
        if passing := offers if rule.test is None else [each for each in offers if rule.test(each.record, (None,))]:
            return rule, ranked(passing, rule)
    return UNLISTED, offers


class _Merger:
    def __init__(self, default: list[MergeRule]) -> None:
        self._default = default
        self.taken: list[Taken] = []
        self.choices: dict[Path, Choice] = {}

    def children(self, path: Path, node: Node, parents: list[SourceValue], enclosing: Sequence[MergeRule]) -> Json:
        inherited = [*enclosing, *self._default]
        rule = inherited[0] if inherited else UNLISTED
        one_order = rule.test is None and rule.strategy == "priority"
        # Under a plain order of sources, each name simply takes the first value that is not empty.
        merged: Json = {}
        for record, parent in ranked(parents, rule) if one_order else parents:
            taken = filled_members(parent, besides=merged)
            merged |= taken
            if one_order and taken:
                for name in node.children:
                    taken.pop(name, None)
                self.taken.append(Taken(record, path, taken, rule, parents))
        for name in [name for name in node.children if name in merged] if one_order else list(merged):
            offers = _members(parents, name)
            if child := node.children.get(name):
                merged[name] = self._ruled((*path, name), child, offers, child.rules or enclosing)
                if is_empty(merged[name]):
                    del merged[name]
            else:
                merged[name] = self._whole((*path, name), offers, inherited)
        return merged

    def _whole(self, path: Path, offers: list[SourceValue], rules: Sequence[MergeRule]) -> Any:
        rule, passing = decide(offers, rules)
        if rule.strategy == "union" and type(passing[0].value) is list:
            return self._array(path, list(_union(path, passing, rule)))
        self.choices[path] = Choice(passing[0].record, path, rule, offers)
        return passing[0].value

    def _ruled(self, path: Path, node: Node, offers: list[SourceValue], own: Sequence[MergeRule]) -> Any:
        rules = [*own, *self._default]
        rule, passing = decide(offers, rules)
        best = passing[0]
        if node.splits and type(best.value) is dict:
            return self.children(path, node, [each for each in offers if type(each.value) is dict], own)
        if type(best.value) is not list or not (node.per_element or node.picked):
            return self._whole(path, offers, rules)
        arrays = [each for each in offers if type(each.value) is list]
        if node.per_element:
            elements = list(self._per_element(path, node, arrays))
        elif rule.strategy == "union":
            elements = list(_union(path, passing, rule))
        else:
            elements = [_element(path, best, index, rule, ()) for index in range(len(best.value))]
        for picked in node.picked:
            for each in picked.rules:
                _pick(path, elements, arrays, picked, each)
        return self._array(path, elements)

    def _per_element(self, path: Path, node: Node, arrays: list[SourceValue]) -> Iterator[_Element]:
        rules = node.per_element
        groups: dict[tuple[int, bytes], dict[str, tuple[SourceValue, list[int]]]] = {}
        for offer in arrays:
            for index, element in enumerate(offer.value):
                if not is_empty(element):
                    owner = next(
                        (n for n, rule in enumerate(rules) if _passes(rule, offer.record, element)), len(rules)
                    )
                    key = canonical_json([_plain(value_at(element, inside)) for inside in node.grouped_by])
                    groups.setdefault((owner, key), {}).setdefault(offer.record["id"], (offer, []))[1].append(index)
        chosen = []
        for (owner, _), holders in groups.items():
            offers = [
                SourceValue(offer.record, [offer.value[n] for n in indexes]) for offer, indexes in holders.values()
            ]
            rule, passing = (
                (rules[owner], ranked(offers, rules[owner])) if owner < len(rules) else decide(offers, self._default)
            )
            order = [offer.record["id"] for offer in ranked(arrays, MergeRule(rule.label, rule.places))]
            seen: set[bytes] = set()
            for record, values in passing if rule.strategy == "union" else passing[:1]:
                offer, indexes = holders[record["id"]]
                chosen += [
                    (owner, order.index(record["id"]), index, _element(path, offer, index, rule, offers))
                    for index in indexes
                    if canonical_json(offer.value[index]) not in seen
                ]
                seen.update(map(canonical_json, values))
        return (element for *_, element in sorted(chosen, key=lambda each: each[:3]))

    def _array(self, path: Path, elements: list[_Element]) -> list[Any]:
        for index, element in enumerate(elements):
            self.choices.update({(*path, index, *inside): choice for inside, choice in element.choices.items()})
        return [element.value for element in elements]


def _members(parents: Sequence[SourceValue], name: str) -> list[SourceValue]:
    return [SourceValue(record, value) for record, parent in parents if not is_empty(value := parent.get(name))]


def _element(path: Path, offer: SourceValue, index: int, rule: MergeRule, rivals: Sequence[SourceValue]) -> _Element:
    return _Element(offer.value[index], {(): Choice(offer.record, (*path, index), rule, rivals)})


def _union(path: Path, offers: list[SourceValue], rule: MergeRule) -> Iterator[_Element]:
    seen = set()
    for offer in offers:
        for index, element in enumerate(offer.value if type(offer.value) is list else ()):
            if not is_empty(element) and (key := canonical_json(element)) not in seen:
                seen.add(key)
                yield _element(path, offer, index, rule, ())


def _pick(
    path: Path, elements: list[_Element], arrays: list[SourceValue], picked: ElementRules, rule: MergeRule
) -> None:
    """`X[#].p`: the winner's `p` replaces that of the first element that passes."""
    inside = picked.inside
    firsts = {}
    offers = []
    for offer in arrays:
        index = next((n for n, element in enumerate(offer.value) if _passes(rule, offer.record, element)), None)
        if index is not None and not is_empty(value := value_at(offer.value[index], inside)):
            firsts[offer.record["id"]] = (offer, index)
            offers.append(SourceValue(offer.record, value))
    if not offers:
        return
    winner, value = ranked(offers, rule)[0]
    offer, index = firsts[winner["id"]]
    for position, element in enumerate(elements):
        if _passes(rule, winner, element.value):
            choices = {at: choice for at, choice in element.choices.items() if at[: len(inside)] != inside}
            choices[inside] = Choice(winner, (*path, index, *inside), rule, offers)
            elements[position] = _Element(replaced(element.value, inside, value), choices)
            return
    elements.append(_element(path, offer, index, rule, ()))


def replaced(node: Any, path: Path, value: Any) -> Any:
    """A copy with the value at a path of names, or for None with nothing there."""
    if not path:
        return value
    parent = node if type(node) is dict else {}
    child = replaced(parent.get(path[0]), path[1:], value)
    return {name: each for name, each in {**parent, path[0]: child}.items() if name != path[0] or child is not None}


def _passes(rule: MergeRule, record: Record, element: Any) -> bool:
    return rule.test is None or rule.test(record, (element,))


def _plain(value: Any) -> Any:
    return without_final_colon(value) if type(value) is str else value
