"""Describes a record and its rules, as far as grouping needs them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from itertools import product
from typing import NamedTuple

import orjson

TOO_COMMON = 500
"""A bucket that holds more records than this matches nothing."""

_HASHER = blake2b(digest_size=10)

type Values = Mapping[str, Sequence[str]]
"""A record's normalised values, by key id."""


class Comparison(NamedTuple):
    """How a fallback compares one key. With no bound, the records must share a value."""

    key: str
    similarity: float | None = None
    max_similarity: float | None = None
    within_metres: float | None = None
    optional: bool = False
    beyond_metres: float | None = None
    tolerance: float | None = None

    @property
    def is_exact(self) -> bool:
        return self == Comparison(self.key)

    @property
    def is_distance(self) -> bool:
        return self.within_metres is not None or self.beyond_metres is not None


class Fallback(NamedTuple):
    """A compiled rule that links records which no priority matches."""

    name: str
    comparisons: tuple[Comparison, ...]
    within_source: bool
    index_id: str
    """Starts the names of the buckets in which its candidates are."""
    position_key: str = ""
    radius: float = 0
    """The key and the distance by which the index finds candidates, if it uses a grid."""


@dataclass(frozen=True, eq=False)
class SourceRules:
    """One source's match rules, as key ids."""

    name: str
    priorities: tuple[tuple[str, ...], ...]
    must_agree: tuple[str, ...] = ()
    fallbacks: tuple[Fallback, ...] = ()
    last_resorts: tuple[Fallback, ...] = ()
    near_misses: tuple[Fallback, ...] = ()
    contradictions: tuple[Fallback, ...] = ()

    @cached_property
    def within_source(self) -> frozenset[str]:
        """The ids of the indexes in which a fallback looks among a source's own records."""
        return frozenset(fallback.index_id for fallback in self.fallbacks if fallback.within_source)

    @cached_property
    def by_index(self) -> Mapping[str, Sequence[int]]:
        """The numbers of the fallbacks that use each index."""
        return _numbers_by_index(self.fallbacks)

    @cached_property
    def weak_rules(self) -> tuple[Fallback, ...]:
        """The rules for what the fallbacks leave apart, strictest first."""
        return self.last_resorts + self.near_misses

    @cached_property
    def weak_by_index(self) -> Mapping[str, Sequence[int]]:
        """The numbers of the weak rules that use each index."""
        return _numbers_by_index(self.weak_rules)

    @cached_property
    def weak_within_source(self) -> frozenset[str]:
        """The ids of the indexes in which a near miss looks among a source's own records."""
        return frozenset(rule.index_id for rule in self.near_misses if rule.within_source)


def _numbers_by_index(rules: Sequence[Fallback]) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, rule in enumerate(rules):
        numbers.setdefault(rule.index_id, []).append(number)
    return numbers


class Profile(NamedTuple):
    """One record, as grouping sees it."""

    id: str
    source: str
    rules: SourceRules
    values: Values
    """By key id, for the keys of every source. A key without values is left out."""
    buckets: Sequence[str]
    """One for each combination of values under the first priority, and under each fallback's index, of any source."""
    lookup_buckets: Sequence[str]
    """The buckets under the first priority of its own source: it finds the records that are in one of them."""
    candidate_buckets: Sequence[str] = ()
    """The buckets that hold its candidates for any source's fallbacks."""
    namespace: str = ""
    same: Sequence[str] = ()
    """The ids of the decisions that declare it the same as the other records that have them."""
    apart: Sequence[str] = ()
    """The ids of the decisions that declare it different from the other records that have them."""


def in_conflict(first: Profile, second: Profile) -> bool:
    """Say whether two records differ on a `mustAgree` key of either, or have been declared different."""
    for key in (
        first.rules.must_agree if first.rules is second.rules else (*first.rules.must_agree, *second.rules.must_agree)
    ):
        ours, theirs = first.values.get(key), second.values.get(key)
        if ours and theirs and not any(map(ours.__contains__, theirs)):
            return True
    return bool(first.apart) and any(map(first.apart.__contains__, second.apart))


def buckets_of(namespace: str, keys: Sequence[str], values: Values) -> list[str]:
    """List a record's buckets under some keys. Two records agree on all the keys exactly when they share one."""
    try:
        combinations = product(*map(values.__getitem__, keys))
    except KeyError:
        return []
    return [bucket_name(namespace, keys, each) for each in combinations]


def bucket_name(namespace: str, keys: Sequence[str], combination: Sequence[str]) -> str:
    """Hash one combination of key values into a bucket's name, which is stored."""
    hasher = _HASHER.copy()
    hasher.update(orjson.dumps((namespace, keys, combination)))
    return hasher.hexdigest()
