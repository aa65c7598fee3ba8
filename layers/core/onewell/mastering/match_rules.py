"""Match rules: the payload, checked and compiled."""

from typing import Annotated, Any

from pydantic import Field

from onewell.errors import Invalid
from onewell.mastering.keys import KeySpec, MatchKey
from onewell.mastering.profile import Rules
from onewell.records.kinds import parse_pattern
from onewell.validation import Model, located
from onewell.values import Json

SYSTEM = "system"

SourceName = Annotated[str, Field(min_length=1, max_length=25)]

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


class _Priority(Model):
    priority: int = Field(gt=0)
    match_keys: list[KeySpec] = Field(min_length=1, max_length=20)


class _Payload(Model):
    kind: str
    source: SourceName
    match_rules: list[_Priority] = Field(min_length=1, max_length=20)
    must_agree: list[KeySpec] = Field(default_factory=list, max_length=20)


class MatchRules:
    def __init__(self, document: Any, partition: str) -> None:
        payload = _Payload.parse(document)
        self.family = rule_family(payload.kind)
        self.source = payload.source
        self.keys: dict[str, MatchKey] = {}
        self._partition = partition
        if not self.source.strip() or not self.source.isprintable():
            raise Invalid("source", "must be a name, without control characters")
        priorities: dict[int, tuple[str, ...]] = {}
        for index, rule in enumerate(payload.match_rules):
            if rule.priority in priorities:
                raise Invalid(f"matchRules[{index}].priority", f"{rule.priority} is used twice")
            priorities[rule.priority] = self._compile(rule.match_keys, f"matchRules[{index}].matchKeys")
        self.rules = Rules(
            name=self.source,
            priorities=tuple(priorities[number] for number in sorted(priorities)),
            must_agree=self._compile(payload.must_agree, "mustAgree"),
        )

    def _compile(self, specs: list[KeySpec], place: str) -> tuple[str, ...]:
        ids = set()
        for index, spec in enumerate(specs):
            with located(f"{place}[{index}]"):
                key = MatchKey(spec, self._partition)
            self.keys[key.id] = key
            ids.add(key.id)
        return tuple(sorted(ids))


def rule_family(kind: str, *, any_version: bool = False) -> str:
    """The family that rules for this kind govern."""
    with located("kind"):
        pattern = parse_pattern(kind)
        if not pattern.is_mastered:
            hint = "for example osdu:wks:master-data--Wellbore:1.*.*"
            raise Invalid("", "must be a wks kind of a master-data-- entity", hint)
        if not pattern.version or (len(pattern.version) > 1 and not any_version):
            raise Invalid("", "must fix the major version, and only that", "end it with 1.*.*")
    return pattern.family
