"""Grouping written as plainly as its description, to compare the real function with.

A record is a dict: `id`, `source`, and a set of values under each key's name. Rules are by source.
"""

from itertools import product
from typing import NamedTuple


class Rules(NamedTuple):
    priorities: list
    must_agree: list = ()


def reference_groups(records, rules, too_common=500):
    """The groups, as sorted ids joined by spaces, and the ids of the records that are held."""

    def values(record, key):
        return record.get(key) or set()

    def agree(r, s, keys):
        return all(values(r, key) & values(s, key) for key in keys)

    def agree_first(r, s):
        keys = rules[r["source"]].priorities[0]
        shared = product(*(values(r, key) & values(s, key) for key in keys))
        holders = (
            sum(
                all(value in values(each, key) for key, value in zip(keys, combination, strict=True))
                for each in records
            )
            for combination in shared
        )
        return any(count <= too_common for count in holders)

    def conflict(r, s):
        keys = [*rules[r["source"]].must_agree, *rules[s["source"]].must_agree]
        return any(values(r, key) and values(s, key) and not agree(r, s, [key]) for key in keys)

    def finds(r, s):
        return r is not s and agree_first(r, s) and not conflict(r, s)

    def clash(first, second):
        return any(conflict(r, s) for r in first for s in second)

    def look_up(r, masters):
        hits = [master for master in masters if any(finds(r, s) for s in master)]
        for keys in rules[r["source"]].priorities[1:]:
            if len(hits) > 1 and all(values(r, key) for key in keys):
                hits = [master for master in hits if any(agree(r, s, keys) for s in master)]
        return hits

    def place(r):
        found = [s for s in records if finds(r, s)]
        return sum(not finds(s, r) for s in found), len(found), r["source"], r["id"]

    masters, held, founders = [], [], []
    for r in sorted(records, key=place):
        hits = look_up(r, [master for master in masters if not clash([r], master)])
        if len(hits) == 1:
            hits[0].append(r)
        elif hits:
            held.append([r])
        else:
            masters.append([r])
            founders.append(r)

    for r in founders:
        own = next(master for master in masters if r in master)
        others = [
            master
            for master in masters
            if master is not own and not clash(own, master) and not any(finds(s, t) for s in master for t in own)
        ]
        if len(hits := look_up(r, others)) == 1:
            masters.remove(own)
            hits[0].extend(own)

    groups = sorted(" ".join(sorted(r["id"] for r in master)) for master in masters + held)
    return groups, sorted(master[0]["id"] for master in held)
