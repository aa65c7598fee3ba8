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


class Decision(DecisionContent):
    """Declares that records are the same or different, or overrides one value of a golden record."""

    id: str
    """Ids sort by the time of the decision."""
    createUser: str
    createTime: str


class UndoneDecision(Decision):
    undoUser: str
    undoTime: str


def overrides_among(decisions: Iterable[Decision]) -> list[Override]:
    return [
        Override(each["id"], each["attribute"], each["value"], each["createUser"], each["reason"])
        for each in decisions
        if each["type"] == "override"
    ]
