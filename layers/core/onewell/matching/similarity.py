"""Measures how alike two names are."""

from collections.abc import Callable
from functools import cache, lru_cache

_MISSPELT = 0.7
_ABBREVIATED = 0.85
_INITIAL = 0.5
_LABEL_LENGTH = 2
_SIBLINGS = 0.75
"""Names such as HAWK A and HAWK B are of a kind, and yet say that they are not the same."""
_MOST_WORDS = 24


@lru_cache(maxsize=65536)
def similarity(first: str, second: str) -> float:
    """Score two names from 0 to 1, mostly by how much of the shorter is in the longer, word by word in any order."""
    if first == second:
        return 1.0
    ours, theirs = first.split()[:_MOST_WORDS], second.split()[:_MOST_WORDS]
    if "".join(ours) == "".join(theirs):
        return 1.0
    sides = [_score_words(ours, theirs), _score_words(theirs, ours)]
    unmatched = [[word for word, score in side if not score] for side in sides]
    if all(len(words) == 1 and len(words[0]) <= _LABEL_LENGTH for words in unmatched):
        return _SIBLINGS if min(len(ours), len(theirs)) > 1 else 0.0
    shares = [
        sum(_weight(word) * score for word, score in side) / sum(map(_weight, words))
        for side, words in zip(sides, (ours, theirs), strict=True)
    ]
    return round(0.8 * max(shares) + 0.2 * min(shares), 6)


def _score_words(words: list[str], others: list[str]) -> list[tuple[str, float]]:
    """Score each word by its best match among the others. One that has an exact match is not used for a near one."""
    free = [other for other in others if other not in words]
    return [
        (word, 1.0 if word in others else max((_word_similarity(word, each) for each in free), default=0.0))
        for word in words
    ]


def _weight(word: str) -> int:
    return min(len(word), 5)


def _word_similarity(one: str, other: str) -> float:
    if one.isdigit() or other.isdigit():
        return 0.0
    spelling = _spelling_scorer()(one, other, score_cutoff=_MISSPELT) if max(len(one), len(other)) > 4 else 0.0
    if not (one.startswith(other) or other.startswith(one)):
        return spelling
    return max(spelling, _INITIAL if min(len(one), len(other)) == 1 else _ABBREVIATED)


@cache
def _spelling_scorer() -> Callable[..., float]:
    from rapidfuzz.distance import Indel  # Most requests compare no names, and start sooner without it.

    return Indel.normalized_similarity
