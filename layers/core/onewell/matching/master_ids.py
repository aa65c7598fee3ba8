"""Chooses the master id that each group keeps. Ids are the only thing in mastering that depends on history."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Claim(NamedTuple):
    """A record's claim to the id of the master that it was last in."""

    master_id: str
    since: int
    current: bool = True
    """False for a record that comes back after a delete: it takes its old id only if nobody else does."""


def assign_master_ids(claims: Sequence[Sequence[Claim]], founded: Mapping[str, int]) -> list[str | None]:
    """Return the id that each group keeps, given its records' claims, or None if it needs a new one.

    An id goes to the group with most of its contributors, and a group keeps the id that brought most.
    Ties go to the oldest master, then to the group with the longest-standing contributor.
    """
    bids = []
    for number, group in enumerate(claims):
        by_master = defaultdict(list)
        for claim in group:
            by_master[claim.master_id].append(claim)
        for master_id, own in by_master.items():
            weight = sum(claim.current for claim in own)
            bids.append((-weight, founded[master_id], min(claim.since for claim in own), master_id, number))
    kept: list[str | None] = [None] * len(claims)
    taken = set()
    for *_, master_id, number in sorted(bids):
        if kept[number] is None and master_id not in taken:
            kept[number] = master_id
            taken.add(master_id)
    return kept
