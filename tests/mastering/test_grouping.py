import random
from itertools import permutations

import pytest

from onewell.mastering import grouping
from onewell.mastering.rulebook import RuleBook, match_slot
from onewell.wells.rules import RULES
from tests.mastering.reference import Rules, reference_groups
from tests.mastering.worlds import SOURCES, as_payload, as_wks, random_record, random_rules

FAMILY = "osdu:wks:master-data--Wellbore:1"


def grouped(records, rules):
    saved = {match_slot(FAMILY, source): as_payload(source, each) for source, each in rules.items()}
    family = RuleBook(saved, RULES, "main").family(FAMILY)
    result = grouping.group([family.profile(as_wks(each), {}) for each in records])
    groups = sorted(" ".join(sorted(id.split(":")[2] for id in group)) for group in result.groups)
    return groups, sorted(case.record_id.split(":")[2] for case in result.cases.values() if case.reason == "held")


def world(text):
    """ "g1 X 1" is Gov's record g1, with name X and code 1. "c1 pq -" is Corp's, with aliases p and q."""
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


@pytest.mark.parametrize(("text", "corp", "groups", "held"), WORKED_CASES)
def test_the_worked_cases_hold_in_any_order(text, corp, groups, held):
    rules = {"Gov": Rules([["code"]]), "Corp": corp}

    assert reference_groups(world(text), rules) == (groups, held)
    for records in permutations(world(text)):
        assert grouped(records, rules) == (groups, held)


@pytest.mark.parametrize("too_common", [500, 3])
def test_grouping_agrees_with_the_plain_reference(too_common, monkeypatch):
    monkeypatch.setattr(grouping, "TOO_COMMON", too_common)
    for seed in range(400):
        chance = random.Random(seed)
        records = [random_record(chance, f"r{number}") for number in range(chance.randint(1, 12))]
        rules = {source: random_rules(chance) for source in SOURCES}

        assert grouped(records, rules) == reference_groups(records, rules, too_common), seed
