"""The normalisers that a match key can name in `normalize`.

To add one, add it to `NORMALISERS`: validation and its hints read that table. Match entries store normalised values,
so a change to what an existing one returns takes effect only as records are mastered again.
"""

from collections.abc import Callable, Sequence

from onewell.core.errors import Invalid
from onewell.core.text import alphanumeric
from onewell.wells.identifiers import api_number, canadian_uwi
from onewell.wells.names import parse_well_name
from onewell.wells.north_sea import wellbore_suffix

type Normaliser = Callable[[str], Sequence[str | None]]
"""Turns a value's text into the texts that are compared, without regard to case. Empty ones and None are dropped."""

MASTER = "master"
"""Compares references by their records' masters. It needs the match index, so it is not in `NORMALISERS`."""


def _api_prefix(length: int) -> Normaliser:
    def normalise(text: str) -> Sequence[str]:
        try:
            number = api_number(text)
        except Invalid:
            return ()
        return [number[:length]] if len(number) >= length else ()

    return normalise


def _conventional_well(text: str) -> Sequence[str]:
    name = parse_well_name(text)
    return ["conventional"] if name.digits and not name.is_horizontal else ()


def _split_reference(reference: str) -> tuple[str, str, str]:
    """Split the id that a load gives an operator or place, `...:[REGION.]NAME-HASH`, into region, dot and name."""
    return reference.rpartition(":")[2].rpartition("-")[0].rpartition(".")


NORMALISERS: dict[str, Normaliser] = {
    "alphanumeric": lambda text: [alphanumeric(text)],
    "api10": _api_prefix(10),
    "api12": _api_prefix(12),
    "api14": _api_prefix(14),
    "uwi": lambda text: [canadian_uwi(text)],
    "wellboreSuffix": lambda text: [wellbore_suffix(text)],
    "wellName": lambda text: parse_well_name(text).leases,
    "wellNumber": lambda text: [parse_well_name(text).number],
    "wellDigits": lambda text: [parse_well_name(text).digits],
    "wellLetters": lambda text: [parse_well_name(text).letters],
    "wellNameAndNumber": lambda text: [parse_well_name(text).whole],
    "referenceName": lambda text: [_split_reference(text)[2].replace("-", " ")],
    "referenceRegion": lambda text: [_split_reference(text)[0]],
    "wellNumberParts": lambda text: [str(len(parse_well_name(text).digits.split()) or "")],
    "conventionalWell": _conventional_well,
}
