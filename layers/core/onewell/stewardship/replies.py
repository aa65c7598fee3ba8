"""The JSON with which stewardship answers: lineage, explanations, comparisons, match trials and review cases."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

from onewell.matching.case_reason import CaseReason


class Contributor(TypedDict):
    """A WKS record, described well enough for a person to recognise it."""

    id: str
    version: int
    source: str
    sourceId: Any
    """Its `data.FacilityID`, or null."""
    name: str


class MasterLinks(TypedDict):
    """A golden record's contributors, and the origin of each value."""

    masterId: str
    contributors: list[Contributor]
    provenance: dict[str, str]
    """By path, the id of the contributor or the override that gave the value."""


class KeyComparison(TypedDict):
    """Two records' values for one match key."""

    key: str
    values: Sequence[str]
    otherValues: Sequence[str]
    passes: bool
    metres: NotRequired[float]
    similarity: NotRequired[float]


class MembershipReason(TypedDict):
    """Why a record is in its golden record."""

    reason: str
    keys: list[KeyComparison]
    rules: NotRequired[str]
    """The source whose match rules apply to the record."""
    rule: NotRequired[str]
    matched: NotRequired[str]
    """The id of the record that it matched."""
    decision: NotRequired[str]
    """The id of the decision that put it there."""


class ExplainedContributor(Contributor, MembershipReason):
    """A contributor, and why it is one."""


class ValueOrigin(TypedDict):
    source: str
    """For an override, the steward."""
    contributorId: str
    """For an override, the decision's id."""


class LostValue(ValueOrigin):
    value: Any
    problem: NotRequired[str]
    """Why the value cannot be true."""


class ExplainedAttribute(ValueOrigin):
    """One value of a golden record, with the rule that chose it and the other contributors' values."""

    path: str
    value: Any
    rule: str
    """The saved rule that decided, or else the reason."""
    problem: NotRequired[str]
    """Why the value cannot be true. It stands only as no contributor has a better one."""
    agreed: list[ValueOrigin]
    lost: list[LostValue]


class MasterExplanation(TypedDict):
    """Why a golden record has its contributors, and why it has each value."""

    masterId: str
    entity: str
    name: str
    scope: str | None
    decisionRecordId: str
    """The contributor to name in a decision about the whole golden record: an open one, if there is one."""
    contributors: list[ExplainedContributor]
    attributes: list[ExplainedAttribute]


class MasterExplanations(TypedDict):
    """The golden records that a search found."""

    results: list[MasterExplanation]
    more: bool
    """Whether there are more than are listed."""


type RuleCheckType = Literal["priority", "mustAgree", "fallback"]


class RuleCheck(TypedDict):
    """One match rule, tried on two records."""

    rules: str
    """The source whose rule it is."""
    type: RuleCheckType
    rule: str
    passes: bool
    keys: list[KeyComparison]


class PairReason(TypedDict):
    recordIds: list[str]
    together: bool
    checks: list[RuleCheck]
    reason: str


class RecordComparison(PairReason):
    """Why two records are, or are not, in one golden record."""

    masterIds: list[str]


class MatchTrial(MembershipReason):
    """What mastering would do with a record."""

    outcome: Literal["joins", "undecided", "founds"]
    masterId: str | None
    """The golden record that it would join."""
    candidates: list[str]
    """The golden records among which a steward would have to choose."""


class RecordCase(TypedDict):
    """A review case for a record that could belong to other golden records, or may not belong to its own."""

    id: str
    type: CaseReason
    reason: str
    recordId: str
    masterId: str
    record: Contributor
    candidates: list[str]
    """At most five golden ids, best first in a `possible` case. For a suspect that is joined already, its own."""
    candidateRecords: list[Contributor]
    """A contributor of each."""


class TooCommonCase(TypedDict):
    """A review case for key values that too many records share."""

    id: str
    type: Literal["tooCommon"]
    reason: str
    recordId: str
    """One of those records."""
    candidates: list[str]
    """Always empty."""
    values: dict[str, Sequence[str]]
    """By match key."""


type ReviewCase = RecordCase | TooCommonCase
