"""What became of a file: the counts, the warnings and the rejected rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from onewell.core.json import Json

OUTCOMES = ("new", "updated", "deleted", "unchanged", "stale")
REJECT_COLUMNS = ("FILE", "LINE", "COLUMN", "REASON", "ROW")
_SHOWN = 100


class Rejected(NamedTuple):
    line: int
    column: str
    reason: str
    text: str


@dataclass
class Tally:
    """What became of some of a file's rows. The tallies of its parts add up to the file's."""

    accepted: Counter[str] = field(default_factory=Counter)
    """By source, as are `changed` and `rejected`. The source is "" where it is not known."""
    changed: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    rejects: list[Rejected] = field(default_factory=list)
    warnings: dict[tuple[str, str], Json] = field(default_factory=dict)

    def reject(self, source: str, row: Rejected) -> None:
        self.rejected[source] += 1
        self.rejects.append(row)

    def warn(self, line: int, column: str, reason: str, value: Any = None, rows: int = 1) -> None:
        """Warnings alike are counted together, with the first as an example."""
        warning = self.warnings.setdefault((column, reason), {"rows": 0, "line": line, "value": value})
        warning["rows"] += rows
        if line < warning["line"]:
            warning.update(line=line, value=value)

    def packed(self) -> Json:
        counts = {name: dict(getattr(self, name)) for name in ("accepted", "changed", "rejected", "outcomes")}
        return {"counts": counts, "rejects": list(map(list, self.rejects)), "warnings": self._warnings()}

    def add(self, packed: Json) -> None:
        """Of the rejected rows, only the first few are kept."""
        for name, counts in packed["counts"].items():
            getattr(self, name).update(counts)
        self.rejects = sorted([*self.rejects, *(Rejected(*each)._replace(text="") for each in packed["rejects"])])[
            :_SHOWN
        ]
        for warning in packed["warnings"]:
            self.warn(**warning)

    def to_json(self) -> Json:
        return {
            "sources": sorted(filter(None, self.accepted)),
            "accepted": self.accepted.total(),
            "rejected": self.rejected.total(),
            **{outcome: self.outcomes[outcome] for outcome in ("repeats", *OUTCOMES)},
            "rejects": [{"line": line, "column": column, "reason": reason} for line, column, reason, _ in self.rejects],
            "warnings": sorted(self._warnings(), key=lambda warning: warning["line"]),
        }

    def _warnings(self) -> list[Json]:
        return [{"column": column, "reason": reason, **seen} for (column, reason), seen in self.warnings.items()]
