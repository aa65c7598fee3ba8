"""The groups that priorities and fallbacks make, from which the weaker rules go on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from onewell.matching.case_reason import CaseReason
from onewell.matching.fallbacks import Link
from onewell.matching.profile import Profile, in_conflict

MOST_CANDIDATES = 5
"""A case lists no more. Once a steward has ruled those out, it lists the next."""


class Case(NamedTuple):
    """A record that a steward should look at."""

    record_id: str
    reason: CaseReason
    candidates: list[str]
    """A record of each master that it could belong to, or for a suspect, the records that it is doubted against."""


class Unit(NamedTuple):
    """Records that a steward has declared the same, which go through grouping as one. Usually just one record."""

    profile: Profile
    members: list[Profile]


@dataclass(eq=False, slots=True, init=False)
class Group:
    """Records that priorities, fallbacks and decisions have joined."""

    units: Sequence[Unit]
    records: list[Profile]
    sources: set[str]
    links: list[Link]
    """The fallback links that joined them."""
    cases: dict[str, Case]
    """Those of its records that fit several groups."""
    is_waiting: bool
    """It is held, or at one end of a contested link, so no weaker rule applies to it until a steward has decided."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.units, self.links, self.cases, self.is_waiting = units, [], {}, False
        self.records = [member for unit in units for member in unit.members]
        self.sources = {each.source for each in self.records}

    @property
    def first_id(self) -> str:
        return min(each.id for each in self.records)

    def conflicts_with(self, other: Group) -> bool:
        return any(in_conflict(ours.profile, theirs.profile) for ours in self.units for theirs in other.units)

    def excludes(self, other: Group) -> bool:
        """Say whether two groups cannot be one: they conflict, or both hold a record of one source."""
        return not self.sources.isdisjoint(other.sources) or self.conflicts_with(other)
