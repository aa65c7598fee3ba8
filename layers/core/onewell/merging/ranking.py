"""Orders contributors, and their values under a merge rule's sources and strategy."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from onewell.core.json import is_container
from onewell.core.paths import value_at
from onewell.merging.rules import MergeRule
from onewell.osdu.comparison import comparable
from onewell.osdu.types import Record, RecordContent

UPDATED_AT = "sourceUpdatedAt"

_OLDEST = float("-inf")


class SourceValue(NamedTuple):
    """One contributor's value for some path in the master."""

    record: Record
    value: Any
    problem: str | None = None
    """Why the value cannot be true."""


def source_of(record: RecordContent) -> str:
    """Return a record's `data.Source`, or an empty string if it has none."""
    source = record["data"].get("Source")
    return source if isinstance(source, str) and source.strip() else ""


def default_order(contributors: Sequence[Record]) -> list[Record]:
    """Sort by source, then newest first, then original hole first, then id. Every ranking breaks ties this way."""
    if len(contributors) <= 1:
        return list(contributors)
    by_source = {source_of(record): record for record in contributors}
    if len(by_source) == len(contributors):
        return list(map(by_source.__getitem__, sorted(by_source)))
    return sorted(
        contributors, key=lambda record: (source_of(record), -_updated(record), _sidetrack(record), record["id"])
    )


def ranked(candidates: list[SourceValue], rule: MergeRule) -> list[SourceValue]:
    """Sort values best first under a rule. They must be given in the default order."""
    if len(candidates) == 1:
        return candidates
    if rule.ranks:
        candidates = sorted(candidates, key=lambda each: rule.ranks.get(source_of(each.record), len(rule.ranks)))
    if rule.strategy == "newest":
        return sorted(candidates, key=lambda each: -_updated(each.record))
    if rule.strategy == "longest":
        return sorted(candidates, key=lambda each: -_length(each.value))
    if rule.strategy == "mostFrequent":
        votes = Counter(comparable(each.value) for each in candidates)
        return sorted(candidates, key=lambda each: -votes[comparable(each.value)])
    return candidates


def _sidetrack(record: Record) -> str:
    """Return the sidetrack code. Row ids are hashes, and a well should not be named after whichever hashes lowest."""
    return str(value_at(record, ("data", "ExtensionProperties", "API12")) or "")[10:].zfill(2)


def _length(value: Any) -> int:
    return len(value if is_container(value) else str(value).strip())


def stated_time(record: Record) -> float | None:
    """Return the time as of which a record's source says that it is true, in epoch seconds."""
    try:
        instant = datetime.fromisoformat(record.get("tags", {}).get(UPDATED_AT, ""))
    except ValueError:
        return None
    return (instant if instant.tzinfo else instant.replace(tzinfo=UTC)).timestamp()


def _updated(record: Record) -> float:
    return _OLDEST if (time := stated_time(record)) is None else time
