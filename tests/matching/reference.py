"""Grouping written as plainly as its description, to compare the real function with.

A record is a dict: `id`, `source`, a set of values under each key's name, and under `place` a set of distances along a
line. Rules are by source. Nothing here uses an index, or anything of the product's but how alike two names are.
"""

from itertools import combinations, permutations, product
from typing import NamedTuple

from onewell.matching.similarity import similarity


class Fallback(NamedTuple):
    exact: list = ()
    metres: int | None = None
    similarity: float | None = None
    """Of the values under `label`."""
    within_source: bool = False


class Rules(NamedTuple):
    priorities: list
    must_agree: list = ()
    fallbacks: list = ()
    last_resorts: list = ()
    near_misses: list = ()


class Result(NamedTuple):
    groups: list
    """Sorted ids, joined by spaces."""
    held: list


class Reference:
    """Groups units. A unit is a list of the records that a steward has declared the same, best-ranked first."""

    def __init__(self, records, rules, same=(), different=(), too_common=500):
        self.records, self.rules, self.different, self.too_common = records, rules, different, too_common
        self.units = [[record] for record in records]
        self.offers = set()
        """After `group`, each pair of masters that should be put to a steward."""
        for ids in same:
            joined = [unit for unit in self.units if any(record["id"] in ids for record in unit)]
            self.units = [unit for unit in self.units if unit not in joined] + ([flat(joined)] if joined else [])
        for unit in self.units:
            unit.sort(key=lambda record: (record["source"], record["id"]))

    def rules_of(self, unit):
        return self.rules[unit[0]["source"]]

    def agree(self, u, v, keys):
        return all(values(u, key) & values(v, key) for key in keys)

    def share_uncommon(self, r, s, keys, answered=()):
        def holders(combination):
            return sum(
                all(value in values([each], key) for key, value in zip(keys, combination, strict=True))
                for each in self.records
            )

        return any(holders(each) <= self.too_common for each in shared(r, s, keys) - set(answered))

    def conflict(self, u, v):
        keys = [*self.rules_of(u).must_agree, *self.rules_of(v).must_agree]
        declared = any(any(r["id"] in ids for r in u) and any(s["id"] in ids for s in v) for ids in self.different)
        return declared or any(values(u, key) and values(v, key) and not self.agree(u, v, [key]) for key in keys)

    def finds(self, u, v):
        first = self.rules_of(u).priorities[0]
        fellows = [r for r in u if set(self.rules[r["source"]].priorities[0]) != set(first)]
        answered = [each for r in fellows for each in shared(u[0], r, first)]
        return (
            u is not v
            and any(self.share_uncommon(r, s, first, answered) for r in u for s in v)
            and not self.conflict(u, v)
        )

    def clash(self, first, second, within_source=True):
        one_source = {r["source"] for r in flat(first)} & {s["source"] for s in flat(second)}
        return any(self.conflict(u, v) for u in first for v in second) or bool(one_source and not within_source)

    def look_up(self, u, masters):
        hits = [master for master in masters if any(self.finds(u, v) for v in master)]
        for keys in self.rules_of(u).priorities[1:]:
            if len(hits) > 1 and all(values(u, key) for key in keys):
                hits = [master for master in hits if any(self.agree(u, v, keys) for v in master)]
        return hits

    def order(self, u):
        found = [v for v in self.units if self.finds(u, v)]
        return sum(not self.finds(v, u) for v in found), len(found), u[0]["source"], u[0]["id"]

    def group(self):
        masters, held, founders = [], [], []
        for u in sorted(self.units, key=self.order):
            hits = self.look_up(u, [master for master in masters if not self.clash([u], master)])
            if len(hits) == 1:
                hits[0].append(u)
            elif hits:
                held.append([u])
            else:
                masters.append([u])
                founders.append(u)
        for u in founders:
            own = next(master for master in masters if u in master)
            others = [
                master
                for master in masters
                if master is not own
                and not self.clash(own, master)
                and not any(self.finds(v, w) for v in master for w in own)
            ]
            if len(hits := self.look_up(u, others)) == 1:
                masters.remove(own)
                hits[0].extend(own)
        for number in range(max(len(rules.fallbacks) for rules in self.rules.values())):
            masters = self.apply_fallback(number, masters)
        masters = self.apply_last_resorts(masters)
        groups = sorted(map(name, masters + held))
        return Result(groups, sorted(master[0][0]["id"] for master in held))

    def fit(self, fallback, r, s):
        """Return two records' similarity and distance, or None if the fallback does not link them."""
        alike = max((similarity(a, b) for a in values([r], "label") for b in values([s], "label")), default=None)
        apart = min((abs(a - b) for a in values([r], "place") for b in values([s], "place")), default=None)
        if fallback.exact and not self.share_uncommon(r, s, fallback.exact):
            return None
        if fallback.similarity and (alike is None or alike < fallback.similarity):
            return None
        if fallback.metres and (apart is None or apart > fallback.metres):
            return None
        return alike if fallback.similarity else 1, apart if fallback.metres else 0

    def link(self, number, x, y):
        """Return the best link between two masters: its similarity, its distance and `within_source`."""
        found = [
            (-fit[0], fit[1], r["id"], s["id"], fallback.within_source)
            for ours, theirs in ((x, y), (y, x))
            for u in ours
            for fallback in self.rules_of(u).fallbacks[number : number + 1]
            if not self.clash(x, y, fallback.within_source)
            for r, s in product(u, flat(theirs))
            if (fit := self.fit(fallback, r, s))
        ]
        return found and (-min(found)[0], min(found)[1], min(found)[4])

    def apply_fallback(self, number, masters):
        pairs = product(range(len(masters)), repeat=2)
        links = {(x, y): link for x, y in pairs if x != y and (link := self.link(number, masters[x], masters[y]))}

        def contested(x, y):
            rivals = (
                z for ours, z in links if ours == x and z != y and self.clash(masters[z], masters[y], links[x, y][2])
            )
            return any(not clearly_better(links[x, y], links[x, z]) for z in rivals)

        usable = [(x, y) for x, y in links if not contested(x, y) and not contested(y, x)]
        joined = []
        for each in connected(len(masters), usable):
            within_source = all(links[x, y][2] for x, y in usable if x in each)
            spoilt = any(self.clash(masters[x], masters[y], within_source) for x, y in combinations(each, 2))
            joined += [masters[x] for x in each] if spoilt else [flat(masters[x] for x in each)]
        return joined

    def weak_link(self, x, y):
        """Return the best link of the strictest weak rule that two masters pass, or None."""
        found = []
        for ours, theirs in ((x, y), (y, x)):
            for u in ours:
                rules = self.rules_of(u)
                for number, rule in enumerate([*rules.last_resorts, *rules.near_misses]):
                    found += [
                        (number, -fit[0], fit[1], sorted([r["id"], s["id"]]), r["id"], rule.within_source, rules)
                        for v in theirs
                        for r, s in product(u, v)
                        if rule.within_source == (r["source"] == s["source"])
                        and (not rule.within_source or u[0]["source"] == v[0]["source"])
                        and not self.clash(x, y, rule.within_source)
                        and (fit := self.fit(rule, r, s))
                    ]
        if not found:
            return None
        number, unlike, apart, *_, twice, rules = min(found, key=lambda each: each[:5])
        return WeakLink(number, (-unlike, apart), number < len(rules.last_resorts), twice)

    def apply_last_resorts(self, masters):
        numbers = range(max(len(rules.fallbacks) for rules in self.rules.values()))
        pairs = list(permutations(range(len(masters)), 2))
        waiting = {x for x, y in pairs if any(self.link(number, masters[x], masters[y]) for number in numbers)}
        links = {
            (x, y): link
            for x, y in pairs
            if waiting.isdisjoint((x, y)) and (link := self.weak_link(masters[x], masters[y]))
        }

        def rivals(x, y, among):
            return [z for ours, z in among if ours == x and z != y and self.clash(masters[z], masters[y], False)]

        def wins(x, y):
            others = [links[x, z] for z in rivals(x, y, links) if links[x, z].joins]
            return links[x, y].joins and all(links[x, y].beats(other) for other in others)

        used = [(x, y) for x, y in links if wins(x, y) and wins(y, x)]

        def taken(x, y):
            return any(links[x, z].fit[1] <= 4 * (links[x, y].fit[1] + 50) for z in rivals(x, y, used))

        joined = []
        for each in connected(len(masters), used):
            spoilt = any(self.clash(masters[x], masters[y], False) for x, y in combinations(each, 2))
            joined += [{x} for x in each] if spoilt else [each]
        named = {x: name(flat(masters[y] for y in each)) for each in joined for x in each}
        self.offers = {
            frozenset((named[x], named[y]))
            for (x, y), link in links.items()
            if named[x] != named[y] and (link.twice or not (taken(x, y) or taken(y, x)))
        }
        return [flat(masters[x] for x in each) for each in joined]


class WeakLink(NamedTuple):
    number: int
    fit: tuple
    joins: bool
    twice: bool

    def beats(self, rival):
        return self.number < rival.number or (self.number == rival.number and clearly_better(self.fit, rival.fit))


def connected(count, pairs):
    sets = [{x} for x in range(count)]
    for x, y in pairs:
        touching = [each for each in sets if x in each or y in each]
        sets = [each for each in sets if each not in touching] + [set().union(*touching)]
    return sets


def name(master):
    return " ".join(sorted(r["id"] for r in flat(master)))


def clearly_better(link, rival):
    if abs(link[0] - rival[0]) > 0.15:
        return link[0] > rival[0]
    if max(link[1], rival[1]) + 25 > 1.5 * (min(link[1], rival[1]) + 25):
        return link[1] < rival[1]
    return link[0] - rival[0] > 0.05


def shared(r, s, keys):
    return set(product(*(values([r], key) & values([s], key) for key in keys)))


def values(unit, key):
    return {value for record in unit for value in record.get(key, ())}


def flat(lists):
    return [item for each in lists for item in each]
