"""Compiles all the rules of a partition, and turns records into profiles under them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import prod

import orjson

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json, digest
from onewell.matching.fallbacks import index_id_of
from onewell.matching.match_keys import build_key_readers
from onewell.matching.profile import Profile, Values, buckets_of
from onewell.matching.rules import SYSTEM, SYSTEM_RULES, MatchRules
from onewell.merging.ranking import source_of
from onewell.merging.rules import RELATED_FAMILIES, UNLISTED, MergeRules
from onewell.osdu.kinds import parse_kind, rule_family
from onewell.osdu.shipped_rules import ShippedRules
from onewell.osdu.types import RecordContent

MAX_COMBINATIONS = 1000


class FamilyRules:
    """The match rules of every source, and the merge rules, for one family of kinds."""

    def __init__(
        self,
        family: str,
        matching: Sequence[Json],
        merging: Sequence[Json | None],
        shipped: ShippedRules,
        partition: str,
    ) -> None:
        """`merging` has the family's own merge rules and then, for wells, those of the related family."""
        self.family = family
        self.match_stamp = digest(matching)[:12]
        own, related = merging
        self.merge_stamp = digest(merging if related else own)[:12]
        self.merging = MergeRules(own, partition, MergeRules(related, partition))
        compiled = [MatchRules(document, partition) for document in matching]
        self.by_source = {each.source: each.rules for each in compiled}
        self.keys = {id: key for each in compiled for id, key in each.keys.items()}
        self.following_keys = [key for key in self.keys.values() if key.follows_masters]
        # Fallbacks with the same exact keys share one index, whose grid suits the widest of them.
        by_radius = sorted((index for each in compiled for index in each.indexes), key=lambda index: index.radius)
        self.indexes = {index.id: index for index in by_radius}
        self.within_source = {id for rules in self.by_source.values() for id in rules.within_source}
        self.fallback_indexes = {id for rules in self.by_source.values() for id in rules.by_index}
        self._shipped = shipped
        # The system rule compares a source's own ids, so it must not find records whose ids mean nothing elsewhere.
        self._first_priorities = {
            governed: {each.rules.priorities[0] for each in compiled if not (governed and each.source == SYSTEM)}
            for governed in (False, True)
        }
        self._readers = {
            governed: build_key_readers(
                key for each in compiled if not (governed and each.source == SYSTEM) for key in each.keys.values()
            )
            for governed in (False, True)
        }

    def references(self, record: RecordContent) -> list[str]:
        """List the record's references whose masters `profile` needs."""
        return [value for key in self.following_keys for value in key.find(record) if type(value) is str]

    def namespace(self, record: RecordContent) -> str:
        """Return the record's family and scope. Records match only within one namespace."""
        return f"{self.family}|{record.get('tags', {}).get('scope', '')}"

    def profile(self, record: RecordContent, masters: Mapping[str, str]) -> Profile:
        """Read a record's key values and buckets. Raise `Invalid` or `NotFound` if it cannot be mastered."""
        if not (source := source_of(record)):
            raise Invalid("data.Source", "is empty, and mastering needs it", "set it in the mapping or the record")
        governed = self._shipped.source in self.by_source and self._shipped.governs(record)
        own = self.by_source.get(source) if source != SYSTEM else None
        if not (rules := own or self.by_source.get(self._shipped.source if governed else SYSTEM)):
            raise NotFound(f"No match rules for kind {record['kind']}")
        values: dict[str, list[str]] = {}
        for reader in self._readers[governed]:
            values.update(reader.values(record, masters))
        if sum(map(len, values.values())) > len(values):
            self._check_combinations(values, governed)
        namespace = self.namespace(record)
        buckets: list[str] = []
        lookup_buckets: list[str] = []
        candidate_buckets: list[str] = []
        for keys in self._first_priorities[governed]:
            buckets += (exact := buckets_of(namespace, keys, values))
            lookup_buckets = exact if keys == rules.priorities[0] else lookup_buckets
        for index in self.indexes.values():
            inside, around = index.buckets(namespace, values)
            buckets += inside
            candidate_buckets += around
        buckets.sort()
        return Profile(record["id"], source, rules, values, buckets, lookup_buckets, candidate_buckets, namespace)

    def _check_combinations(self, values: Values, governed: bool) -> None:
        for keys in (*self._first_priorities[governed], *(index.keys for index in self.indexes.values())):
            if prod([len(values.get(key, ())) for key in keys]) > MAX_COMBINATIONS:
                problem = f"the record has more than {MAX_COMBINATIONS:,} combinations of key values"
                raise Invalid(self.labels(keys), problem)

    def labels(self, keys: Iterable[str]) -> str:
        """Name keys for a person, given their ids."""
        return ", ".join(self.keys[key].label for key in keys)

    def rank(self, profile: Profile) -> tuple[int, str, str]:
        """Return a record's sort key under the merge rule for `data.*`."""
        ranks = (self.merging.default or [UNLISTED])[0].ranks
        return ranks.get(profile.source, len(ranks)), profile.source, profile.id

    def keys_of(self, bucket: str, profile: Profile) -> tuple[str, ...]:
        """Return the ids of the keys whose values put a record in a bucket."""
        if index := self.indexes.get(index_id_of(bucket)):
            return index.keys
        return next(
            (
                keys
                for keys in self._first_priorities[False]
                if bucket in buckets_of(profile.namespace, keys, profile.values)
            ),
            (),
        )


class RuleBook:
    """A partition's saved and shipped rules at one moment. Each family is compiled on first use."""

    def __init__(self, saved: Mapping[str, Json], shipped: ShippedRules, partition: str) -> None:
        built_in = {
            match_slot(rule_family(each["kind"]), each["source"]): each
            for each in (*SYSTEM_RULES, *shipped.match_rules)
        }
        self.documents = {**built_in, **saved}
        self._shipped, self._partition = shipped, partition
        self._families: dict[str, FamilyRules] = {}

    def family(self, family: str) -> FamilyRules:
        if family not in self._families:
            prefix = match_slot(family, "")
            matching = [self.documents[slot] for slot in sorted(self.documents) if slot.startswith(prefix)]
            merging = [self.documents.get(merge_slot(each)) for each in (family, RELATED_FAMILIES.get(family, ""))]
            self._families[family] = FamilyRules(family, matching, merging, self._shipped, self._partition)
        return self._families[family]

    def rank(self, profile: Profile) -> tuple[int, str, str]:
        return self.family_of(profile).rank(profile)

    def family_of(self, profile: Profile) -> FamilyRules:
        return self.family(profile.namespace.partition("|")[0])

    def for_master(self, master: RecordContent) -> FamilyRules:
        """Return the rules of a golden record's contributors."""
        return self.family(parse_kind(master["kind"])._replace(source="wks").family)

    def for_record(self, record: RecordContent) -> FamilyRules | None:
        """Return the rules of a record's family, or None if its kind is not mastered."""
        kind = parse_kind(record["kind"])
        return self.family(kind.family) if kind.is_mastered else None


def compile_rule_book(saved: Mapping[str, Json], shipped: ShippedRules, partition: str) -> RuleBook:
    """Return the rule book for some saved rules. It is cached for as long as they stay the same."""
    return _compiled(orjson.dumps(saved), shipped, partition)


@lru_cache(maxsize=32)
def _compiled(saved: bytes, shipped: ShippedRules, partition: str) -> RuleBook:
    return RuleBook(orjson.loads(saved), shipped, partition)


def match_slot(family: str, source: str) -> str:
    """Return the settings key under which a source's match rules are saved."""
    return f"match|{family}|{source}"


def merge_slot(family: str) -> str:
    """Return the settings key under which a family's merge rules are saved."""
    return f"merge|{family}"
