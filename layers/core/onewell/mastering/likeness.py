"""How alike two names are, and how far apart two places."""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import product
from typing import Any

_EARTH_RADIUS_METRES = 6_371_009
_MISSPELT = 0.7
_ABBREVIATED = 0.85
_INITIAL = 0.5
_LABEL_LENGTH = 2
_SIBLINGS = 0.75
"""Names such as HAWK A and HAWK B are of a kind, and yet say that they are not the same."""
_CELL_IN_RADII = 4
_MOST_WORDS = 24

Point = tuple[float, float, float]


@lru_cache(maxsize=65536)
def similarity(first: str, second: str) -> float:
    """From 0 to 1: mostly how much of the shorter name is in the longer, word by word and in any order."""
    if first == second:
        return 1.0
    ours, theirs = first.split()[:_MOST_WORDS], second.split()[:_MOST_WORDS]
    if "".join(ours) == "".join(theirs):
        return 1.0
    sides = [_matched(ours, theirs), _matched(theirs, ours)]
    unmatched = [[word for word, score in side if not score] for side in sides]
    if all(len(words) == 1 and len(words[0]) <= _LABEL_LENGTH for words in unmatched):
        return _SIBLINGS if min(len(ours), len(theirs)) > 1 else 0.0
    shares = [
        sum(_weight(word) * score for word, score in side) / sum(map(_weight, words))
        for side, words in zip(sides, (ours, theirs), strict=True)
    ]
    return round(0.8 * max(shares) + 0.2 * min(shares), 6)


def _matched(words: list[str], others: list[str]) -> list[tuple[str, float]]:
    """How well each word is among the others. One that has its equal is not there for a mere likeness."""
    free = [other for other in others if other not in words]
    return [
        (word, 1.0 if word in others else max((_likeness(word, each) for each in free), default=0.0)) for word in words
    ]


def _weight(word: str) -> int:
    return min(len(word), 5)


def _likeness(one: str, other: str) -> float:
    if one.isdigit() or other.isdigit():
        return 0.0
    spelling = _spelling()(one, other, score_cutoff=_MISSPELT) if max(len(one), len(other)) > 4 else 0.0
    if not (one.startswith(other) or other.startswith(one)):
        return spelling
    return max(spelling, _INITIAL if min(len(one), len(other)) == 1 else _ABBREVIATED)


@cache
def _spelling() -> Callable[..., float]:
    from rapidfuzz.distance import Indel  # Most requests compare no names, and start sooner without it.

    return Indel.normalized_similarity


def position_text(value: Any) -> str | None:
    """A longitude and latitude as a key value. None for anything else, and for the placeholder 0, 0."""
    if type(value) is not list or len(value) < 2:
        return None
    longitude, latitude = value[:2]
    if type(longitude) not in (int, float) or type(latitude) not in (int, float):
        return None
    usable = abs(longitude) <= 180 and abs(latitude) <= 90 and (longitude or latitude)
    return f"{longitude:.6f},{latitude:.6f}" if usable else None


@lru_cache(maxsize=65536)
def _point(text: str) -> Point:
    """Metres from the Earth's centre, where neither the poles nor the date line are special."""
    longitude, latitude = map(math.radians, map(float, text.split(",")))
    across = _EARTH_RADIUS_METRES * math.cos(latitude)
    return across * math.cos(longitude), across * math.sin(longitude), _EARTH_RADIUS_METRES * math.sin(latitude)


def metres(first: str, second: str) -> float:
    """In a straight line, which up to 200 km is within 10 m of the great circle."""
    return math.dist(_point(first), _point(second))


def cells(position: str, radius: float) -> tuple[int, list[str]]:
    """The grid cells within the radius of a position, after the place among them of the one that holds it."""
    size, place, spans = radius * _CELL_IN_RADII, 0, []
    for each in _point(position):
        low, high = int((each - radius) // size), int((each + radius) // size)
        spans.append((low,) if low == high else (low, high))
        place = place * len(spans[-1]) + int(each // size) - low
    return place, [f"{x} {y} {z}" for x, y, z in product(*spans)]
