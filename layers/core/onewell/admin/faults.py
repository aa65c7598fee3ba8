"""The faults that verification finds, and its outcome."""

from collections import Counter
from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple, TypedDict

type OnProgress = Callable[[str, int], None]
"""A progress callback. It takes the name of an activity, and how many more items that has finished."""

_EXAMPLES = 5
_MAX_REMEMBERED = 10_000


class Fault(Enum):
    """A type of fault. The names and values are shown to users."""

    unreadable = "Items that cannot be read"
    index = "Keys missing from an index"
    decision = "Decisions whose copies disagree"
    row = "Well rows, and what they name, that differ from their source document"
    orphan = "WKS records made from a raw record that is not stored"
    wks = "WKS records that differ from what their raw record gives"
    entry = "Match entries that differ from their record"
    case = "Review cases that differ from their match entry"
    master = "Golden records and memberships that differ from what the rules give"


class FaultReport(TypedDict):
    """The faults of one type, as `onewell verify --json` lists them."""

    type: str
    meaning: str
    count: int
    examples: list[str]


class Faults:
    """Counts faults by type, and keeps examples.

    Two checks may meet one fault, so the first of each type are remembered and count once.
    """

    def __init__(self) -> None:
        self.counts: Counter[Fault] = Counter()
        self._seen: dict[Fault, dict[str, None]] = {each: {} for each in Fault}

    def add(self, fault: Fault, subjects: Iterable[str]) -> bool:
        """Count a fault for each subject, and tell whether there were any."""
        found, seen = dict.fromkeys(subjects), self._seen[fault]
        if new := len(found.keys() - seen.keys()):
            self.counts[fault] += new
            seen.update(found if len(seen) < _MAX_REMEMBERED else {})
        return bool(found)

    def to_json(self) -> list[FaultReport]:
        return [
            {"type": each.name, "meaning": each.value, "count": self.counts[each], "examples": [*seen][:_EXAMPLES]}
            for each, seen in self._seen.items()
            if each in self.counts
        ]


class Verification(NamedTuple):
    """The outcome of verifying: how many records were checked, and the faults that were found."""

    records: int
    mended: Faults
    standing: Faults
    """The faults that remain."""
