"""Reads a record's values for each match key, in the form in which they are compared."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from pydantic import Field

from onewell.core.errors import Invalid
from onewell.core.json import digest, is_container, is_empty
from onewell.core.paths import EACH, Path, finder, getter, markers, parse_path, split_at_markers
from onewell.core.validation import errors_at, suggest
from onewell.matching.distance import position_text
from onewell.matching.normalisers import MASTER, NORMALISERS
from onewell.osdu.comparison import comparable
from onewell.osdu.conditions import Conditional, RecordTest, compile_test, rule_operands, shared_arrays
from onewell.osdu.types import RecordContent

_LONGEST_KEPT_WHOLE = 200


class Attribute(Conditional):
    """Where a match key finds values."""

    match_key: str


class KeySpec(Attribute):
    """A match key: the attribute to compare, and how to normalise it. `also` adds the values of a second one."""

    normalize: str | None = None
    ignore_values: list[Any] = Field(default_factory=list)
    default: Any = None
    also: Attribute | None = None


class FallbackKeySpec(KeySpec):
    """A fallback's match key, which may compare by similarity or distance."""

    similarity: float | None = Field(None, ge=0, le=1)
    max_similarity: float | None = Field(None, ge=0, le=1)
    within_metres: float | None = Field(None, gt=0, le=200_000)
    beyond_metres: float | None = Field(None, gt=0, le=200_000)
    tolerance: float | None = Field(None, ge=0)
    optional: bool = False


class MatchKey:
    """A compiled match key."""

    def __init__(self, spec: KeySpec, partition: str) -> None:
        self.find = find = _compile_finder(spec, partition)
        if spec.also:
            with errors_at("also"):
                find_more = _compile_finder(spec.also, partition)
            self.find = lambda record: find(record) + find_more(record)
        if spec.normalize not in (None, MASTER, *NORMALISERS):
            hint = suggest(spec.normalize or "", [*NORMALISERS, MASTER])
            raise Invalid("normalize", f"{spec.normalize!r} is not a normaliser", hint)

        self._is_position = isinstance(spec, FallbackKeySpec) and bool(spec.within_metres or spec.beyond_metres)
        # Keys that read the same values share an id, however those values are then compared. Ids are stored,
        # so renaming a field of `KeySpec` changes the stored format.
        reading = spec.model_dump(include=set(KeySpec.model_fields), exclude_defaults=True)
        self.id = digest([reading, self._is_position])[:8]
        self.label = f"{spec.match_key} ({spec.normalize})" if spec.normalize else spec.match_key
        self.follows_masters = spec.normalize == MASTER
        self.selector = digest(spec.model_dump(include={"also", *Attribute.model_fields}))
        """Keys with the same selector find the same values."""
        self._normalise = NORMALISERS.get(spec.normalize or "")
        self._ignored = {comparable(value) for value in spec.ignore_values if not is_empty(value)}
        self.default = [] if is_empty(spec.default) else [comparable(spec.default)]
        self.is_normalised = self._normalise is not None
        self.needs_text = bool(self._ignored) or not self._is_position

    def values(self, found: list[tuple[Any, str]], masters: Mapping[str, str]) -> list[str]:
        """Normalise the values that `find` gave, each paired with its `comparable` text.

        `masters` gives each reference's master, if it has one.
        """
        values, normalise, ignored = [], self._normalise, self._ignored
        for value, text in found:
            if text in ignored:
                continue
            if normalise:
                texts = normalise(text) if type(value) is str or not is_container(value) else ()
            elif self._is_position:
                texts = (position_text(value),)
            else:
                texts = (masters.get(value, text) if self.follows_masters and type(value) is str else text,)
            for each in texts:
                if each and (each := each.casefold() if normalise else each) not in ignored:
                    values.append(each if len(each) <= _LONGEST_KEPT_WHOLE else digest(each))
        return (sorted(set(values)) if len(values) > 1 else values) or self.default


class KeyReader:
    """Reads several keys that have the same selector, looking in the record only once."""

    def __init__(self, keys: Sequence[MatchKey]) -> None:
        self._keys, self._find = keys, keys[0].find
        self._needs_text = any(key.needs_text for key in keys)
        self._defaults = self._read([], {})
        # Names, operators and counties recur, and taking them apart is slow.
        is_worth_caching = any(key.is_normalised for key in keys) and not any(key.follows_masters for key in keys)
        self._read_cached = lru_cache(4096)(lambda text: self._read([text], {})) if is_worth_caching else None

    def values(self, record: RecordContent, masters: Mapping[str, str]) -> Mapping[str, list[str]]:
        """Return a record's values by key id, leaving out a key that has none."""
        if not (found := self._find(record)):
            return self._defaults
        if self._read_cached and len(found) == 1 and type(found[0]) is str and len(found[0]) <= _LONGEST_KEPT_WHOLE:
            return self._read_cached(found[0])
        return self._read(found, masters)

    def _read(self, found: list[Any], masters: Mapping[str, str]) -> Mapping[str, list[str]]:
        texts = [(value, comparable(value) if self._needs_text else "") for value in found]
        return {key.id: values for key in self._keys if (values := key.values(texts, masters))}


def build_key_readers(keys: Iterable[MatchKey]) -> list[KeyReader]:
    """Build one reader for each selector among the keys."""
    alike: dict[str, dict[str, MatchKey]] = {}
    for key in keys:
        alike.setdefault(key.selector, {})[key.id] = key
    return [KeyReader(list(each.values())) for each in alike.values()]


def _compile_finder(spec: Attribute, partition: str) -> Callable[[RecordContent], list[Any]]:
    with errors_at("matchKey"):
        path = parse_path(spec.match_key)
        if path[0] != "data" or len(path) < 2:
            raise Invalid("", f"{spec.match_key!r} is not under data", "start it with 'data.'")
        if path[1] == "ExtensionProperties":
            raise Invalid("", "a match key cannot be under data.ExtensionProperties")
        if EACH in path or any(type(step) is int for step in path):
            raise Invalid("", "the only array marker of a match key is [#]")
    tests = []
    for at, condition, attribute in spec.conditions(("equals", "contains")):
        if not isinstance(condition.value, str):
            raise Invalid(f"{at}.value", "is required, and must be a string")
        depth, rest = shared_arrays(path, attribute)
        if markers(path) and not depth:
            raise Invalid(f"{at}.attribute", f"must be in the same array as {spec.match_key}")
        tests.append(compile_test(condition.type, rule_operands(condition, partition), depth, rest))
    return _values_finder(path, spec.combine(tests))


def _values_finder(path: Path, test: RecordTest | None) -> Callable[[RecordContent], list[Any]]:
    """Build a function that finds the values at a path which pass a test.

    Nearly all keys have at most one array, and get a faster function than the general one.
    """
    passes = test or (lambda record, elements: True)
    match [getter(stretch) for stretch in split_at_markers(path)]:
        case [get]:
            return lambda record: [] if is_empty(value := get(record)) or not passes(record, ()) else [value]
        case [get_array, get]:
            return lambda record: (
                [value for each in array if passes(record, (each,)) and not is_empty(value := get(each))]
                if type(array := get_array(record)) is list
                else []
            )
    return lambda record: [
        value for value, _, elements in finder(path)(record) if not is_empty(value) and passes(record, elements)
    ]
