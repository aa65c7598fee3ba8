"""What became of a file: the counts, the warnings and the rejected rows."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from onewell.values import Json

OUTCOMES = ("new", "updated", "deleted", "unchanged", "stale")
_SHOWN = 100
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Rejected(NamedTuple):
    line: int
    column: str
    reason: str
    text: str


@dataclass
class Report:
    file: str
    format: str = ""
    refused: str = ""
    """Why none of the file was loaded."""
    sources: Counter[str] = field(default_factory=Counter)
    recognised: dict[str, str] = field(default_factory=dict)
    unrecognised: list[str] = field(default_factory=list)
    rows: int = 0
    repeats: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    rejected: list[Rejected] = field(default_factory=list)
    warnings: dict[tuple[str, str], Json] = field(default_factory=dict)

    def warn(self, line: int, column: str, reason: str, value: Any = None) -> None:
        """Warnings alike are counted together, with the first as an example."""
        warning = self.warnings.setdefault((column, reason), {"rows": 0, "line": line, "value": value})
        warning["rows"] += 1

    def to_json(self) -> Json:
        if self.refused:
            return {"file": self.file, "refused": self.refused}
        return {
            "file": self.file,
            "format": self.format,
            "sources": sorted(self.sources),
            "recognised": self.recognised,
            "unrecognised": self.unrecognised,
            "rows": self.rows,
            "accepted": self.rows - len(self.rejected),
            "rejected": len(self.rejected),
            "repeats": self.repeats,
            **{outcome: self.outcomes[outcome] for outcome in OUTCOMES},
            "rejects": [
                {"line": line, "column": column, "reason": reason}
                for line, column, reason, _ in sorted(self.rejected)[:_SHOWN]
            ],
            "warnings": [{"column": key[0], "reason": key[1], **seen} for key, seen in self.warnings.items()],
        }


def rejects_csv(reports: Iterable[Report]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["FILE", "LINE", "COLUMN", "REASON", "ROW"])
    for report in reports:
        for line, column, reason, row in sorted(report.rejected):
            writer.writerow(map(inert, [report.file, line, column, reason, row.rstrip("\r\n")]))
    return text.getvalue().encode()


def inert(value: Any) -> Any:
    """A CSV cell that no spreadsheet runs as a formula. Numbers stay numbers."""
    if type(value) is bool:
        return str(value).lower()
    return f"'{value}" if type(value) is str and value.lstrip(" ").startswith(_FORMULA_STARTS) else value
