"""All that grouping knows about a record."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from itertools import product
from typing import NamedTuple

import orjson

TOO_COMMON = 500
"""A combination of key values that more records than this share matches nothing."""


class Rules(NamedTuple):
    """One source's match rules, as key ids."""

    name: str
    priorities: tuple[tuple[str, ...], ...]
    must_agree: tuple[str, ...] = ()


class Profile(NamedTuple):
    id: str
    source: str
    rules: Rules
    values: Mapping[str, Sequence[str]]
    """By key id, for the keys of every source. A key without values is left out."""
    buckets: Sequence[str]
    """One for each combination of values under the first priority of any source."""
    seeks: Sequence[str]
    """Those under the first priority of its own source: it finds the records that are in one of them."""


def buckets_of(realm: str, keys: Sequence[str], values: Mapping[str, Sequence[str]]) -> list[str]:
    """Two records agree on all these keys exactly when they share a bucket."""
    combinations: Iterable[tuple[str, ...]] = product(*(values.get(key, ()) for key in keys))
    return [blake2b(orjson.dumps((realm, keys, each)), digest_size=12).hexdigest() for each in combinations]
