"""Defines what the catalogue records about each well attribute."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

type ValueType = Literal["text", "date", "number", "boolean"]
type Level = Literal["well", "wellbore", "both"]
type Merge = Literal["agreed", "latest"]


class Osdu(NamedTuple):
    """Where an attribute goes in an OSDU record."""

    path: str
    """The property under `data`."""
    code: str = ""
    """In an array that several attributes share, the type that marks this one's element."""


@dataclass(frozen=True)
class Attribute:
    """One attribute of a well, named by its column."""

    column: str
    type: ValueType = "text"
    headers: str = ""
    """What lists call it: phrases of the words in `vocabulary.py`, best first, with commas between.

    The order of a phrase's words does not matter. One that ends in `?` counts only if the column's values confirm
    it. One that ends in `*` may also have an unknown word beside it, if the values confirm it. One that ends
    in `!` takes none of the qualifiers.
    """
    qualifiers: str = ""
    """Other words that a header may have without changing its meaning."""
    unit: str = ""
    """In golden records and exports."""
    plausible: tuple[float, float] | None = None
    """The least and greatest values that can be true, in that unit."""
    level: Level = "wellbore"
    """Whether it describes the Well, the Wellbore or both. Its OSDU property is set on those records."""
    osdu: Osdu | None = None
    """Every attribute is also under `ExtensionProperties`, by its column."""
    merge: Merge = "agreed"
    """Whether sources should agree on it, or it changes, so that the latest statement counts."""
