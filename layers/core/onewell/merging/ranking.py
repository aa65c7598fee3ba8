"""The order in which contributors are trusted, and how a strategy picks among their values."""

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
    """One contributor's value for some place in the master."""

    record: Record
    value: Any


def source_of(record: RecordContent) -> str:
    source = record["data"].get("Source")
    return source if isinstance(source, str) and source.strip() else ""


def default_order(contributors: Sequence[Record]) -> list[Record]:
    """By source, then newest first, then the original hole, then by id. Every ranking breaks its ties this way."""
    if len(contributors) <= 1:
        return list(contributors)
    by_source = {source_of(record): record for record in contributors}
    if len(by_source) == len(contributors):
        return list(map(by_source.__getitem__, sorted(by_source)))
    return sorted(
        contributors, key=lambda record: (source_of(record), -_updated(record), _sidetrack(record), record["id"])
    )


def ranked(offers: list[SourceValue], rule: MergeRule) -> list[SourceValue]:
    """Offers that are in unlisted order, best first under the rule."""
    if len(offers) == 1:
        return offers
    if rule.places:
        offers = sorted(offers, key=lambda offer: rule.places.get(source_of(offer.record), len(rule.places)))
    if rule.strategy == "newest":
        return sorted(offers, key=lambda offer: -_updated(offer.record))
    if rule.strategy == "longest":
        return sorted(offers, key=lambda offer: -_length(offer.value))
    if rule.strategy == "mostFrequent":
        votes = Counter(comparable(offer.value) for offer in offers)
        return sorted(offers, key=lambda offer: -votes[comparable(offer.value)])
    return offers


def _sidetrack(record: Record) -> str:
    """Ids made from rows are hashes, and a well should not be named after whichever sidetrack hashes lowest."""
    return str(value_at(record, ("data", "ExtensionProperties", "API12")) or "")[10:].zfill(2)


def _length(value: Any) -> int:
    return len(value if is_container(value) else str(value).strip())


def _updated(record: Record) -> float:
    try:
        instant = datetime.fromisoformat(record.get("tags", {}).get(UPDATED_AT, ""))
    except ValueError:
        return _OLDEST
    return (instant if instant.tzinfo else instant.replace(tzinfo=UTC)).timestamp()
