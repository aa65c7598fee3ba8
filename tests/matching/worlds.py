"""Small random worlds of records and rules, in the reference's form and in the product's."""

import math

from tests.matching.reference import Fallback, Rules
from tests.support.platform import match_rules, record

KEYS = ("name", "code", "alias")
SOURCES = ("A", "B", "C")
LABELS = ("smith", "smyth", "smith ranch", "jones", "hawk a", "hawk b")
# No two distances between these are equal, or at a fallback's bound, so rounding can decide nothing.
PLACES = (0, 13, 52, 123, 214, 372, 1302, 1333)
METRES_IN_A_DEGREE = math.radians(6_371_009)


def random_record(chance, id):
    return {
        "id": id,
        "source": chance.choice(SOURCES),
        "name": set(chance.sample("vwxyz", chance.choice([0, 1, 1, 1]))),
        "code": set(chance.sample("1234", chance.choice([0, 0, 1]))),
        "alias": set(chance.sample("pqrst", chance.choice([0, 0, 1, 2]))),
        "label": set(chance.sample(LABELS, chance.choice([0, 1, 1, 1]))),
        "place": set(chance.sample(PLACES, chance.choice([0, 1, 1, 1]))),
    }


def random_rules(chance, distances=True):
    """Make one source's rules. With too-common values, leave out `distances`: the reference knows no grid cells."""
    priorities = [chance.sample(KEYS, chance.choice([1, 1, 2])) for _ in range(chance.randint(1, 3))]

    def rule(within_source):
        metres = chance.choice([None, 60, 180, 400]) if distances else None
        exact = chance.sample(KEYS[:2], chance.choice([0, 0, 1]) if metres else 1)
        return Fallback(exact, metres, chance.choice([None, 0.7]), chance.random() < within_source)

    fallbacks, last_resorts, near_misses = (
        [rule(within_source) for _ in range(chance.choice([0, 1, 2, 2]))] for within_source in (0.25, 0, 0.25)
    )
    return Rules(priorities, chance.sample(KEYS, chance.choice([0, 0, 1])), fallbacks, last_resorts, near_misses)


def as_wks(plain):
    data = {key: [{"value": value} for value in sorted(plain.get(key, ()))] for key in (*KEYS, "label")}
    places = [{"value": [180, 10 + each / METRES_IN_A_DEGREE]} for each in plain.get("place", ())]
    return record(plain["id"], plain["source"], place=places, **data)


def as_payload(source, rules):
    def key(name, **fields):
        return {"matchKey": f"data.{name}[#].value", **fields}

    def keys_of(fallback):
        yield from map(key, fallback.exact)
        if fallback.metres:
            yield key("place", withinMetres=fallback.metres)
        if fallback.similarity:
            yield key("label", similarity=fallback.similarity)

    def documents(fallbacks):
        return [{"matchKeys": list(keys_of(each)), "withinSource": each.within_source} for each in fallbacks]

    return match_rules(
        source,
        *([key(name) for name in names] for names in rules.priorities),
        mustAgree=[key(name) for name in rules.must_agree],
        fallbacks=documents(rules.fallbacks),
        lastResorts=[{"matchKeys": list(keys_of(each))} for each in rules.last_resorts],
        nearMisses=documents(rules.near_misses),
    )


def world(text):
    """Parse records: "g1 X 1" is Gov's record g1, with name X and code 1. "c1 pq -" is Corp's, with two aliases."""
    records = []
    for id, name, code in (part.split() for part in text.split(", ")):
        key = "name" if name.isupper() else "alias"
        records.append(
            {"id": id, "source": "Gov" if id[0] == "g" else "Corp", key: set(name), "code": set(code) - {"-"}}
        )
    return records


BY_NAME = Rules([["name"], ["code"]])
BY_ALIAS = Rules([["alias"], ["code"]])
STRICT = Rules([["name"], ["code"]], ["code"])
WORKED_CASES = [
    ("g1 X 1, c X 9", BY_NAME, ["c g1"], []),
    ("g1 X 1, g2 X 2, c X 2", BY_NAME, ["c g2", "g1"], []),
    ("g1 X 1, g2 X 2, c X 9", BY_NAME, ["c", "g1", "g2"], []),
    ("g1 X 1, g2 X 2, c X -", BY_NAME, ["c", "g1", "g2"], ["c"]),
    ("c1 X 1, c2 X 2", BY_NAME, ["c1 c2"], []),
    ("c1 X 1, c2 X 2", STRICT, ["c1", "c2"], []),
    ("g1 X 1, g2 X 2, c1 X 1, c2 X 2", BY_NAME, ["c1 g1", "c2 g2"], []),
    ("g1 X 1, g2 Y 1, c Y -", BY_NAME, ["c g1 g2"], []),
    ("c1 p -, c2 q -, c3 pq -", BY_ALIAS, ["c1", "c2", "c3"], ["c3"]),
    ("c1 pq -, c2 pr -, c3 ps -", BY_ALIAS, ["c1 c2 c3"], []),
    ("c1 X 1, c2 X -, c3 X 2", STRICT, ["c1", "c2", "c3"], ["c2"]),
]
