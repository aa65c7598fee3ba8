"""The shape of the match rules that the product ships for the records that it makes itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from onewell.core.json import Json
from onewell.osdu.types import RecordContent


@dataclass(frozen=True, eq=False)
class ShippedRules:
    """Rules that the product brings for records that it makes itself, in place of the system rules."""

    source: str
    match_rules: Sequence[Json]
    governs: Callable[[RecordContent], bool]
    """Tells whether these rules apply to a record."""
