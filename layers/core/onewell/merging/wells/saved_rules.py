"""Finds the saved rules that bear on a fact, whether they name its column or its OSDU attribute."""

from collections.abc import Iterator
from functools import lru_cache

from onewell.merging.rules import MergeRule, MergeRules, Node
from onewell.merging.wells.statements import EXTENSIONS
from onewell.wells.facts import Fact


@lru_cache(maxsize=4096)
def rules_for(fact: Fact, rules: MergeRules) -> list[MergeRule]:
    """List them, most specific first. A Well's own come before those of its Wellbores, and the other way round."""
    return [rule for each in (rules, rules.related) if each for rule in _in_one_document(fact, each)]


def is_union(property: str, rules: MergeRules) -> bool:
    """Tell whether a saved rule gathers an array's elements from every source."""
    node = rules.root.children.get(property)
    own = list(_within(node)) if node else []
    return any(rule.strategy == "union" for rule in own or rules.default)


def _in_one_document(fact: Fact, rules: MergeRules) -> Iterator[MergeRule]:
    extensions = rules.root.children[EXTENSIONS]
    for column in fact.columns:
        if node := extensions.children.get(column):
            yield from node.rules
    attribute = fact.attribute.osdu
    if attribute and (node := rules.root.children.get(attribute.path)):
        yield from _within(node)
    yield from extensions.rules
    yield from rules.default


def _within(node: Node) -> Iterator[MergeRule]:
    for child in node.children.values():
        yield from _within(child)
    for picked in node.picked:
        yield from picked.rules
    yield from node.per_element
    yield from node.rules
