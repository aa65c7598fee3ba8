"""The normalisers that a match key can name in `normalize`.

To add one, add it to `NORMALISERS`: validation and its hints read that table. Match entries store normalised values,
so a change to what an existing one returns takes effect only as records are mastered again.
"""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import takewhile

from onewell.core.errors import Invalid
from onewell.core.text import alphanumeric
from onewell.wells.identifiers import api_number, canadian_uwi
from onewell.wells.names import parse_well_name
from onewell.wells.north_sea import binding_part, wellbore_suffix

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


def _well_roots(text: str) -> Sequence[str]:
    """Pair a well's digits with the start of each of its lease's two longest words. Like names share one of these."""
    name = parse_well_name(text)
    words = (sorted(lease.split(), key=len, reverse=True)[:2] for lease in name.leases)
    return [f"{word[:4]} {name.digits}" for each in words for word in each if len(word) > 3 or word is each[0]]


def _long_number(parts: int) -> Normaliser:
    return lambda text: ["long"] if len(parse_well_name(text).digits.split()) >= parts else ()


def _operator(reference: str) -> Sequence[str]:
    """Return the word by which a company is known, which is its first, or its initials."""
    words = [word for word in _split_reference(reference)[2].lower().split("-") if word not in ("the", "and")]
    return ["".join(takewhile(lambda word: len(word) == 1, words)) or "".join(words[:1])]


def _day(text: str) -> Sequence[str]:
    try:
        return [str(date.fromisoformat(text[:10]).toordinal())]
    except ValueError:
        return ()


def _drilled(text: str) -> Sequence[str]:
    """Tell a cancelled permit from a drilled well, by a reference to a state or by a spud date."""
    return () if (state := _code(text)) == "permitted" else ["cancelled" if state == "cancelled" else "drilled"]


def _code(reference: str) -> str:
    return reference.rstrip(":").rpartition(":")[2].lower()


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
    "designation": lambda text: [binding_part(text)],
    "wellName": lambda text: parse_well_name(text).leases,
    "wellNumber": lambda text: [parse_well_name(text).number],
    "wellDigits": lambda text: [parse_well_name(text).digits],
    "wellLetters": lambda text: [parse_well_name(text).letters],
    "wellNameAndNumber": lambda text: [parse_well_name(text).whole],
    "referenceName": lambda text: [_split_reference(text)[2].replace("-", " ")],
    "referenceRegion": lambda text: [_split_reference(text)[0]],
    "wellNumberParts": lambda text: [str(len(parse_well_name(text).digits.split()) or "")],
    "conventionalWell": _conventional_well,
    "notHorizontal": lambda text: ["yes"] if (name := parse_well_name(text)).whole and not name.is_horizontal else (),
    "wellIdentity": lambda text: parse_well_name(text).identities,
    "wellRoot": _well_roots,
    "wellBench": lambda text: [parse_well_name(text).bench],
    "wellDigitsSorted": lambda text: [" ".join(sorted(parse_well_name(text).digits.split()))],
    "wellNumberOfTwo": _long_number(2),
    "wellNumberOfThree": _long_number(3),
    "operatorName": _operator,
    "day": _day,
    "drilled": _drilled,
    "slant": lambda text: () if _code(text) == "vertical" else [_code(text)],
    "uwiLocation": lambda text: [(canadian_uwi(text) or "")[:-2]],
}
