"""What verifying finds."""

from collections import Counter
from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple

from onewell.core.json import Json

OnProgress = Callable[[str, int], None]
"""Told what is being done, and of how many more things it has done that to."""

_EXAMPLES = 5
_REMEMBERED = 10_000


class Fault(Enum):
    unreadable = "Items that cannot be read"
    index = "Keys missing from an index"
    decision = "Decisions whose copies disagree"
    row = "Well rows, and what they name, that differ from their source document"
    orphan = "WKS records made from a raw record that is not stored"
    wks = "WKS records that differ from what their raw record gives"
    entry = "Match entries that differ from their record"
    case = "Review cases that differ from their match entry"
    master = "Golden records and memberships that differ from what the rules give"


class Faults:
    """Two checks may meet one fault, so the first of each type are remembered and count once."""

    def __init__(self) -> None:
        self.counts: Counter[Fault] = Counter()
        self._seen: dict[Fault, dict[str, None]] = {each: {} for each in Fault}

    def add(self, fault: Fault, subjects: Iterable[str]) -> bool:
        """True if there were some."""
        found, seen = dict.fromkeys(subjects), self._seen[fault]
        if new := len(found.keys() - seen.keys()):
            self.counts[fault] += new
            seen.update(found if len(seen) < _REMEMBERED else {})
        return bool(found)

    def to_json(self) -> list[Json]:
        return [
            {"type": each.name, "meaning": each.value, "count": self.counts[each], "examples": [*seen][:_EXAMPLES]}
            for each, seen in self._seen.items()
            if each in self.counts
        ]


class Verification(NamedTuple):
    records: int
    mended: Faults
    standing: Faults
    """What is still wrong."""
