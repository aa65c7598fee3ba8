"""A steward's decision. The same JSON is stored and sent to clients."""

from collections.abc import Iterable
from typing import Any, Literal, NotRequired, TypedDict

from onewell.merging.override import Override

type DecisionType = Literal["same", "different", "override"]


class DecisionContent(TypedDict):
    """The fields that the steward sets."""

    type: DecisionType
    recordIds: list[str]
    reason: str
    attribute: NotRequired[str]
    """For an override, the path of the value."""
    value: NotRequired[Any]
    """For an override, the value. Null clears the attribute."""
    reaches: NotRequired[list[str]]
    """For an override of a well's value, the Wellbores or the Well on which it is pinned too. The server sets it."""
    reference: NotRequired[str]
    """For an override of a well's operator, field or place, the record that the value names. The server sets it."""


class Decision(DecisionContent):
    """Declares that records are the same or different, or overrides one value of a golden record."""

    id: str
    """Ids sort by the time of the decision."""
    createUser: str
    createTime: str


class UndoneDecision(Decision):
    undoUser: str
    undoTime: str


def records_of(decision: DecisionContent) -> list[str]:
    """List every record that keeps a copy of a decision."""
    return [*decision["recordIds"], *decision.get("reaches", ())]


def overrides_among(decisions: Iterable[Decision]) -> list[Override]:
    return [
        Override(
            each["id"], each["attribute"], each["value"], each["createUser"], each["reason"], each.get("reference")
        )
        for each in decisions
        if each["type"] == "override"
    ]
