"""The normalisers that a match key can name. Each turns a text into the texts that are compared."""

from collections.abc import Callable, Sequence

from onewell.core.errors import Invalid
from onewell.core.text import alphanumeric
from onewell.wells.identifiers import api_number, canadian_uwi
from onewell.wells.names import parse_well_name
from onewell.wells.north_sea import wellbore_suffix


def _api(length: int) -> Callable[[str], Sequence[str]]:
    def normalise(text: str) -> Sequence[str]:
        try:
            number = api_number(text)
        except Invalid:
            return ()
        return [number[:length]] if len(number) >= length else ()

    return normalise


def _is_conventional(text: str) -> Sequence[str]:
    name = parse_well_name(text)
    return ["conventional"] if name.digits and not name.is_horizontal else ()


def _named(reference: str) -> tuple[str, str, str]:
    """A load gives an operator or place an id that ends in `[REGION.]NAME-HASH`."""
    return reference.rpartition(":")[2].rpartition("-")[0].rpartition(".")


NORMALISERS: dict[str, Callable[[str], Sequence[str | None]]] = {
    "alphanumeric": lambda text: [alphanumeric(text)],
    "api10": _api(10),
    "api12": _api(12),
    "api14": _api(14),
    "uwi": lambda text: [canadian_uwi(text)],
    "wellboreSuffix": lambda text: [wellbore_suffix(text)],
    "wellName": lambda text: parse_well_name(text).leases,
    "wellNumber": lambda text: [parse_well_name(text).number],
    "wellDigits": lambda text: [parse_well_name(text).digits],
    "wellLetters": lambda text: [parse_well_name(text).letters],
    "wellNameAndNumber": lambda text: [parse_well_name(text).whole],
    "referenceName": lambda text: [_named(text)[2].replace("-", " ")],
    "referenceRegion": lambda text: [_named(text)[0]],
    "wellNumberParts": lambda text: [str(len(parse_well_name(text).digits.split()) or "")],
    "conventionalWell": _is_conventional,
}
