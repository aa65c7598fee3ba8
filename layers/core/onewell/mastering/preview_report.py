"""The JSON report of a rule preview. It is stored as its job's result."""

from typing import Any, NotRequired, TypedDict

from onewell.matching.case_reason import CaseReason


class CountWithExamples[T](TypedDict):
    count: int
    examples: list[T]
    """The first few."""


class PreviewMasterCounts(TypedDict):
    before: int
    after: int


class PreviewJoin(TypedDict):
    """Golden records whose contributors would come together."""

    masterIds: list[str]
    recordIds: list[str]


class PreviewSplit(TypedDict):
    """A golden record that would come apart."""

    masterId: str
    parts: list[list[str]]
    """The ids of the contributors in each part."""


class PreviewValueChange(TypedDict):
    """An attribute's old and new value. Both are left out if either is long."""

    before: NotRequired[Any]
    after: NotRequired[Any]


class PreviewChangedMaster(TypedDict):
    masterId: str
    attributes: dict[str, PreviewValueChange]
    """By path."""


class PreviewNewCase(TypedDict):
    recordId: str
    type: CaseReason
    candidates: list[str]
    """A contributor of each golden record that the record would fit."""


class PreviewClosedCase(TypedDict):
    recordId: str


class PreviewReport(TypedDict):
    """What the proposed rules would do to the golden records of one family of kinds."""

    records: int
    masters: PreviewMasterCounts
    joins: CountWithExamples[PreviewJoin]
    splits: CountWithExamples[PreviewSplit]
    changedValues: CountWithExamples[PreviewChangedMaster]
    newCases: CountWithExamples[PreviewNewCase]
    closedCases: CountWithExamples[PreviewClosedCase]
