"""Validates merge rules, and compiles them into a tree in the shape of a record's `data`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import Field

from onewell.core.errors import Invalid
from onewell.core.paths import EACH, PICK, Marker, Path, format_path, markers, parse_path
from onewell.core.validation import Model, errors_at
from onewell.osdu.conditions import Conditional, RecordTest, compile_test, rule_operands
from onewell.osdu.kinds import rule_family
from onewell.osdu.names import SourceName

Strategy = Literal["priority", "newest", "mostFrequent", "longest", "union", "alphabetical"]

_WELLS, _WELLBORES = (rule_family(f"osdu:wks:master-data--{entity}:1.*.*") for entity in ("Well", "Wellbore"))
RELATED_FAMILIES = {_WELLS: _WELLBORES, _WELLBORES: _WELLS}
"""For what well rows make, the rules of each of these also serve the other."""

_EVERYTHING: Path = ("data", "*")
_EXTENSIONS = "ExtensionProperties"


class RuleSpec(Conditional):
    """An order of sources, for the contributors or elements that pass its conditions. `alphabetical` may list none."""

    priorities: list[SourceName] = Field(default_factory=list, max_length=1000)
    strategy: Strategy | None = None


class AttributeSpec(Model):
    """The rules for one attribute. The first that some contributor passes applies."""

    attribute: str
    rules: list[RuleSpec] = Field(min_length=1, max_length=100)
    strategy: Strategy = "priority"


class MergeRulesPayload(Model):
    """The merge rules for a kind."""

    kind: str
    merge_rules: list[AttributeSpec] = Field(min_length=1, max_length=1000)


@dataclass(frozen=True, eq=False)
class MergeRule:
    """One compiled rule."""

    subject: str
    """The attribute that it is for. For a rule that lists no sources, all that there is to say of it."""
    ranks: Mapping[str, int]
    """Each listed source's index in `priorities`."""
    test: RecordTest | None = None
    strategy: Strategy = "priority"

    @property
    def label(self) -> str:
        """The rule's name in explanations."""
        return self.label_naming(self.ranks)

    def label_naming(self, sources: Iterable[str]) -> str:
        """Describe the rule as if it listed only these sources."""
        if not self.ranks and self.strategy != "alphabetical":
            return self.subject
        order = " > ".join(sources) or "sources in alphabetical order"
        return (
            f"{self.subject}: {order}"
            if self.strategy in ("priority", "alphabetical")
            else f"{self.subject}: {self.strategy}, then {order}"
        )


class ElementRules(NamedTuple):
    """The rules of `X[#].inside`."""

    inside: Path
    rules: list[MergeRule]


@dataclass
class Node:
    """The rules for one path in `data`, and the nodes under it."""

    rules: list[MergeRule] = field(default_factory=list)
    children: dict[str, Node] = field(default_factory=dict)
    splits: bool = False
    """Whether an object here has its children decided one by one."""
    per_element: list[MergeRule] = field(default_factory=list)
    """The rules of `X[*]`, if some have conditions."""
    grouped_by: list[Path] = field(default_factory=list)
    """The paths inside an element that those conditions read. Elements that agree on them win or lose together."""
    picked: list[ElementRules] = field(default_factory=list)


UNLISTED = MergeRule("no rule: sources in alphabetical order", {})


class MergeRules:
    """A compiled merge rules document. With None for the document, it has no rules."""

    def __init__(self, document: Any, partition: str, related: MergeRules | None = None) -> None:
        """Compile a document. For Wells, `related` has the rules of Wellbores, and the other way round."""
        self.root = Node(children={_EXTENSIONS: Node(splits=True)}, splits=True)
        self.default: list[MergeRule] = []
        self.family = ""
        self.partition, self.related = partition, related
        if document is None:
            return
        payload = MergeRulesPayload.parse(document)
        self.family = rule_family(payload.kind)
        seen = set()
        for index, spec in enumerate(payload.merge_rules):
            with errors_at(f"mergeRules[{index}]"):
                path = _parse_attribute(spec.attribute)
                if path in seen:
                    raise Invalid("attribute", f"{spec.attribute} has rules already")
                seen.add(path)
                self._add(path, spec)

    def _add(self, path: Path, spec: AttributeSpec) -> None:
        marker = next((depth for depth, step in enumerate(path) if isinstance(step, Marker)), len(path))
        grouped_by: list[Path] = []
        rules = []
        for index, rule in enumerate(spec.rules):
            with errors_at(f"rules[{index}]"):
                rules.append(self._rule(rule, spec, path, grouped_by))
        if path == _EVERYTHING:
            self.default = rules
            return
        node = self.root
        for name in path[1:marker]:
            node.splits = True
            node = node.children.setdefault(str(name), Node())
        if PICK in path:
            node.picked.append(ElementRules(path[marker + 1 :], rules))
        elif EACH in path and grouped_by:
            node.per_element, node.grouped_by = rules, list(dict.fromkeys(grouped_by))
        elif EACH in path or not node.rules:
            node.rules = rules

    def _rule(self, spec: RuleSpec, owner: AttributeSpec, path: Path, grouped_by: list[Path]) -> MergeRule:
        if spec.or_condition:
            raise Invalid("orCondition", "is not allowed in merge rules", "use andCondition, or several rules")
        if not spec.priorities and (spec.strategy or owner.strategy) != "alphabetical":
            raise Invalid("priorities", "must not be empty")
        if PICK in path and not spec.and_condition:
            raise Invalid("andCondition", "is required, to pick the element that [#] stands for")
        tests = []
        for _, condition, attribute in spec.conditions(("equals", "notEquals", "contains")):
            depth, rest = 0, attribute
            if markers(path) and markers(attribute):
                # Whatever array the condition names, it is read from the rule's own.
                depth, rest = 1, attribute[attribute.index(markers(attribute)[0]) + 1 :]
                grouped_by.append(rest)
            tests.append(compile_test(condition.type, rule_operands(condition, self.partition), depth, rest))
        ranks = {source: rank for rank, source in enumerate(dict.fromkeys(spec.priorities))}
        return MergeRule(owner.attribute, ranks, spec.combine(tests), spec.strategy or owner.strategy)


def _parse_attribute(text: str) -> Path:
    with errors_at("attribute"):
        path = parse_path(text)
        if path[0] != "data" or len(path) < 2 or not isinstance(path[1], str):
            raise Invalid("", f"{text!r} is not under data", "start it with 'data.'")
        if "*" in path and path != _EVERYTHING:
            raise Invalid(
                "", "only data.* may have * as a name", f"name the object: {format_path(path[: path.index('*')])}"
            )
        if len(markers(path)) > 1 or any(type(step) is int for step in path):
            raise Invalid("", "may have at most one array marker, [*] or [#]")
        if EACH in path[:-1]:
            raise Invalid("", "[*] must come last", "use [#] with conditions to reach inside an element")
    return path
