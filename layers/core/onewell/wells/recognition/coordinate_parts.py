"""Finds the columns of minutes, seconds and hemisphere that go with a column of degrees."""

from onewell.wells.coordinates import PACKED_MARK, Axis, parse_coordinate
from onewell.wells.recognition.draft import Draft
from onewell.wells.recognition.values import Column

_LETTERS = {"latitude": {"N", "S"}, "longitude": {"E", "W"}}
_SMALLER_UNITS = (("minutes", "m"), ("section", "s"))
"""Each one's word and letter. The vocabulary has one word for SEC, which is both section and seconds."""


def coordinate_parts(draft: Draft, index: int, axis: Axis) -> list[int | str]:
    """List the columns that make one coordinate, and last the hemisphere's letter if only the header gives it."""
    if not draft.samples[index].is_numeric:
        return [index]
    numbers = [index]
    for word, letter in _SMALLER_UNITS:
        is_whole = all(float(number).is_integer() for number in draft.samples[numbers[-1]].lengths)
        if not is_whole or (at := _smaller_unit(draft, index, numbers[-1] + 1, word, letter)) is None:
            break
        numbers.append(at)
    after = max(numbers) + 1
    letters = set(map(str.upper, draft.samples[after].values)) if after < len(draft.samples) else set()
    if letters and letters <= _LETTERS[axis] and draft.headers[after].words.isdisjoint({"township", "range"}):
        return [*numbers, after]
    word = "south" if axis == "latitude" else "west"
    is_stated = word in draft.headers[index].words or draft.headers[index].unknown == (word[0],)
    if is_stated:
        return [*numbers, word[0].upper()]
    return [index, PACKED_MARK] if _is_packed(draft, index, axis) else [*numbers]


def _is_packed(draft: Draft, index: int, axis: Axis) -> bool:
    """Tell numbers such as 324512.3, for 32° 45' 12.3", from metres, whose pairs of digits often pass 59."""
    words = draft.headers[index].words
    column = Column([value for value in set(draft.samples[index].values) if value.strip("0.")])
    # The wells of one field share their first digits, so only the last ones are evidence.
    is_proven = "dms" in words or len({value.partition(".")[0][-2:] for value in column.values}) >= 10
    most = 90 if axis == "latitude" else 180
    return (
        axis in words
        and is_proven
        and column.share(lambda text: abs(parse_coordinate(f"{text} {PACKED_MARK}", axis)) <= most) >= 0.98
    )


def _smaller_unit(draft: Draft, degrees: int, following: int, word: str, letter: str) -> int | None:
    """Find a column that is named like that of the degrees, or else one that follows and has only the unit's name."""
    words, name = draft.headers[degrees].words - {"degrees"} | {word}, draft.cells[degrees][:-1].lower() + letter
    for at, header in enumerate(draft.headers):
        is_alike = header.words == words or draft.cells[at].lower() == name
        if at != degrees and (is_alike or (at == following and header.words == {word})):
            return at
    return None
