"""Counts what became of a file's rows, and collects its warnings and rejected rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Final, NamedTuple, TypedDict

OUTCOMES: Final = ("new", "updated", "deleted", "unchanged", "stale")
REJECT_COLUMNS = ("FILE", "LINE", "COLUMN", "REASON", "ROW")
_MAX_REPORTED_REJECTS = 100


class RowWarning(TypedDict):
    """A warning about one or more rows of a file. The line and value are those of the first."""

    column: str
    reason: str
    rows: int
    line: int
    """0 for a warning about the whole file."""
    value: str | None


class RowRejection(TypedDict):
    """Where and why a row of a file was rejected."""

    line: int
    column: str
    reason: str


class TallyReport(TypedDict):
    """The fields that a tally adds to its file's report."""

    sources: list[str]
    accepted: int
    rejected: int
    repeats: int
    new: int
    updated: int
    deleted: int
    unchanged: int
    stale: int
    rejects: list[RowRejection]
    warnings: list[RowWarning]


class _StoredCounts(TypedDict):
    accepted: dict[str, int]
    changed: dict[str, int]
    rejected: dict[str, int]
    outcomes: dict[str, int]


class StoredTally(TypedDict):
    counts: _StoredCounts
    rejects: list[tuple[int, str, str, str]]
    """Each is a line, a column, a reason and the row's text."""
    warnings: list[RowWarning]


class Rejected(NamedTuple):
    """A rejected row, with its text for the file of rejects."""

    line: int
    column: str
    reason: str
    text: str


@dataclass(eq=False)
class Tally:
    """The counts, warnings and rejects of some of a file's rows. The tallies of its parts add up to the file's."""

    accepted: Counter[str] = field(default_factory=Counter)
    """By source, as are `changed` and `rejected`. The source is "" where it is not known."""
    changed: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    rejects: list[Rejected] = field(default_factory=list)
    warnings: dict[tuple[str, str], RowWarning] = field(default_factory=dict)
    """By column and reason."""

    def reject(self, source: str, row: Rejected) -> None:
        self.rejected[source] += 1
        self.rejects.append(row)

    def warn(self, line: int, column: str, reason: str, value: str | None = None, rows: int = 1) -> None:
        """Count a warning together with others like it, keeping the one on the first line as the example."""
        warning = self.warnings.setdefault(
            (column, reason), {"column": column, "reason": reason, "rows": 0, "line": line, "value": value}
        )
        warning["rows"] += rows
        if line < warning["line"]:
            warning["line"], warning["value"] = line, value

    def add(self, other: Tally) -> None:
        """Add a part's tally. Of the rejected rows only the first few are kept, without their text."""
        self.accepted.update(other.accepted)
        self.changed.update(other.changed)
        self.rejected.update(other.rejected)
        self.outcomes.update(other.outcomes)
        rejects = [*self.rejects, *(each._replace(text="") for each in other.rejects)]
        self.rejects = sorted(rejects)[:_MAX_REPORTED_REJECTS]
        for warning in other.warnings.values():
            self.warn(**warning)

    def report(self) -> TallyReport:
        return {
            "sources": sorted(filter(None, self.accepted)),
            "accepted": self.accepted.total(),
            "rejected": self.rejected.total(),
            "repeats": self.outcomes["repeats"],
            "new": self.outcomes["new"],
            "updated": self.outcomes["updated"],
            "deleted": self.outcomes["deleted"],
            "unchanged": self.outcomes["unchanged"],
            "stale": self.outcomes["stale"],
            "rejects": [{"line": each.line, "column": each.column, "reason": each.reason} for each in self.rejects],
            "warnings": sorted(self.warnings.values(), key=lambda warning: warning["line"]),
        }


def encode_tally(tally: Tally) -> StoredTally:
    return {
        "counts": {
            "accepted": dict(tally.accepted),
            "changed": dict(tally.changed),
            "rejected": dict(tally.rejected),
            "outcomes": dict(tally.outcomes),
        },
        "rejects": [(each.line, each.column, each.reason, each.text) for each in tally.rejects],
        "warnings": list(tally.warnings.values()),
    }


def decode_tally(stored: StoredTally) -> Tally:
    counts = stored["counts"]
    return Tally(
        accepted=Counter(counts["accepted"]),
        changed=Counter(counts["changed"]),
        rejected=Counter(counts["rejected"]),
        outcomes=Counter(counts["outcomes"]),
        rejects=[
            Rejected(line=line, column=column, reason=reason, text=text)
            for line, column, reason, text in stored["rejects"]
        ],
        warnings={(each["column"], each["reason"]): each.copy() for each in stored["warnings"]},
    )
