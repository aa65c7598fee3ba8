"""Validates and compiles one source's match rules."""

from collections.abc import Sequence
from itertools import starmap
from typing import Any

from pydantic import Field

from onewell.core.errors import Invalid
from onewell.core.json import Json, digest
from onewell.core.validation import Model, errors_at
from onewell.matching.fallbacks import FallbackIndex
from onewell.matching.match_keys import FallbackKeySpec, KeySpec, MatchKey
from onewell.matching.profile import Comparison, Fallback, SourceRules
from onewell.osdu.kinds import rule_family
from onewell.osdu.names import SourceName

SYSTEM = "system"
"""The source of the default rules, which compare records' own ids."""

_SYSTEM_KEYS = {
    "Well": "FacilityID",
    "Wellbore": "FacilityID",
    "Field": "FieldID",
    "Basin": "BasinID",
    "Organisation": "OrganisationID",
}
SYSTEM_RULES: list[Json] = [
    {
        "kind": f"osdu:wks:master-data--{entity}:1.*.*",
        "source": SYSTEM,
        "matchRules": [{"priority": 1, "matchKeys": [{"matchKey": f"data.{attribute}"}]}],
    }
    for entity, attribute in _SYSTEM_KEYS.items()
]


class PrioritySpec(Model):
    """Match keys that must all agree. The lowest priority finds records, and the others choose among them."""

    priority: int = Field(gt=0)
    match_keys: list[KeySpec] = Field(min_length=1, max_length=20)


class LinkSpec(Model):
    """Match keys that two records must all pass."""

    name: str | None = Field(None, max_length=200)
    match_keys: list[FallbackKeySpec] = Field(min_length=1, max_length=20)


class FallbackSpec(LinkSpec):
    """Match keys that link records which no priority matches."""

    within_source: bool = False


class MatchRulesPayload(Model):
    """One source's match rules for a kind."""

    kind: str
    source: SourceName
    match_rules: list[PrioritySpec] = Field(min_length=1, max_length=20)
    must_agree: list[KeySpec] = Field(default_factory=list, max_length=20)
    fallbacks: list[FallbackSpec] = Field(default_factory=list, max_length=20)
    last_resorts: list[LinkSpec] = Field(default_factory=list, max_length=40)
    near_misses: list[FallbackSpec] = Field(default_factory=list, max_length=20)
    contradictions: list[LinkSpec] = Field(default_factory=list, max_length=20)


class MatchRules:
    """A compiled match rules document: its keys, its fallback indexes and its `SourceRules`."""

    def __init__(self, document: Any, partition: str) -> None:
        payload = MatchRulesPayload.parse(document)
        self.family = rule_family(payload.kind)
        self.source = payload.source
        self.keys: dict[str, MatchKey] = {}
        self.indexes: list[FallbackIndex] = []
        self._partition = partition
        if not self.source.strip() or not self.source.isprintable():
            raise Invalid("source", "must be a name, without control characters")
        priorities: dict[int, tuple[str, ...]] = {}
        for index, rule in enumerate(payload.match_rules):
            if rule.priority in priorities:
                raise Invalid(f"matchRules[{index}].priority", f"{rule.priority} is used twice")
            priorities[rule.priority] = self._compile(rule.match_keys, f"matchRules[{index}].matchKeys")
        self.rules = SourceRules(
            name=self.source,
            priorities=tuple(priorities[number] for number in sorted(priorities)),
            must_agree=self._compile(payload.must_agree, "mustAgree"),
            fallbacks=self._indexed(payload.fallbacks, "fallbacks", "fallback"),
            last_resorts=self._indexed(payload.last_resorts, "lastResorts", "last resort"),
            near_misses=self._indexed(payload.near_misses, "nearMisses", "near miss"),
            contradictions=tuple(starmap(self._contradiction, enumerate(payload.contradictions))),
        )

    def _compile(self, specs: list[KeySpec], at: str) -> tuple[str, ...]:
        return tuple(sorted({self._key(spec, f"{at}[{index}]") for index, spec in enumerate(specs)}))

    def _key(self, spec: KeySpec, at: str) -> str:
        with errors_at(at):
            key = MatchKey(spec, self._partition)
        self.keys[key.id] = key
        return key.id

    def _indexed(self, specs: Sequence[LinkSpec], field: str, title: str) -> tuple[Fallback, ...]:
        """Compile rules whose candidates come from an index."""
        rules = []
        for number, spec in enumerate(specs):
            comparisons = self._comparisons(spec, at := f"{field}[{number}].matchKeys")
            exact = tuple(sorted({each.key for each in comparisons if each.is_exact}))
            distances = sorted(
                (each.within_metres, each.key) for each in comparisons if each.within_metres and not each.optional
            )
            if not exact and not distances:
                hint = "add a key without similarity, or one with withinMetres, that is not optional"
                raise Invalid(at, "no key can be served by an index", hint)
            radius, position = distances[0] if distances else (0, None)
            self.indexes.append(index := FallbackIndex(f"{digest([exact, position])[:6]}:", exact, position, radius))
            within_source = isinstance(spec, FallbackSpec) and spec.within_source
            name = spec.name or f"{title} {number + 1}"
            rules.append(Fallback(name, comparisons, within_source, index.id, position or "", radius))
        return tuple(rules)

    def _contradiction(self, number: int, spec: LinkSpec) -> Fallback:
        comparisons = self._comparisons(spec, f"contradictions[{number}].matchKeys")
        return Fallback(spec.name or f"contradiction {number + 1}", comparisons, within_source=True, index_id="")

    def _comparisons(self, spec: LinkSpec, at: str) -> tuple[Comparison, ...]:
        """Compile a rule's keys. The cheapest comparisons come first, as most candidates fail one."""
        comparisons = []
        for index, key in enumerate(spec.match_keys):
            with errors_at(f"{at}[{index}]"):
                _check_bounds(key)
            bounds = key.model_dump(include=set(Comparison._fields))
            comparisons.append(Comparison(self._key(key, f"{at}[{index}]"), **bounds))
        comparisons.sort(
            key=lambda each: (
                each.similarity is not None or each.max_similarity is not None,
                each.is_exact,
                not each.is_distance,
            )
        )
        return tuple(comparisons)


def _check_bounds(key: FallbackKeySpec) -> None:
    measures = {"withinMetres": key.within_metres, "beyondMetres": key.beyond_metres, "tolerance": key.tolerance}
    given = [name for name, bound in measures.items() if bound is not None]
    if len(given) > 1:
        raise Invalid(given[1], f"cannot be used with {given[0]}")
    if key.tolerance is not None:
        if (key.similarity, key.max_similarity) != (None, None):
            raise Invalid("tolerance", "cannot be used with similarity")
    elif given and (key.similarity, key.max_similarity, key.normalize, key.default) != (None,) * 4:
        raise Invalid(given[0], "cannot be used with similarity, normalize or default")
