"""Which of two versions of a source's well stands. The order in which they arrive makes no difference."""

from typing import Literal, NamedTuple

RowOutcome = Literal["new", "updated", "deleted", "unchanged", "stale"]


class Version(NamedTuple):
    at: int
    """`__UPDATED_AT`, in epoch microseconds."""
    deleted: bool
    content: str
    """The SHA-256 of the parsed row."""


class Verdict(NamedTuple):
    replaces: bool
    outcome: RowOutcome
    warning: str = ""


def compare_versions(incoming: Version, stored: Version | None) -> Verdict:
    if stored is None:
        return Verdict(True, "deleted" if incoming.deleted else "new")
    if incoming[1:] == stored[1:] and incoming.at >= stored.at:
        return Verdict(incoming.at > stored.at, "unchanged")
    warning = ""
    if incoming.at == stored.at:
        winner = "the delete" if incoming.deleted != stored.deleted else "the one with the greater SHA-256"
        warning = f"another version of this row has the same time and other content, and {winner} wins"
    if incoming < stored:
        return Verdict(False, "stale", warning)
    return Verdict(True, "deleted" if incoming.deleted else "updated", warning)
