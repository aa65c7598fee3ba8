import random
from itertools import permutations

import pytest

from onewell.matching import grouping
from onewell.matching.normalisers import NORMALISERS
from onewell.matching.rulebook import RuleBook, match_slot
from onewell.wells.rules import RULES
from tests.matching.reference import Reference, Rules
from tests.matching.worlds import SOURCES, WORKED_CASES, as_payload, as_wks, random_record, random_rules, world
from tests.support.platform import match_rules, record

FAMILY = "osdu:wks:master-data--Wellbore:1"


def grouped(records, rules):
    saved = {match_slot(FAMILY, source): as_payload(source, each) for source, each in rules.items()}
    family = RuleBook(saved, RULES, "main").family(FAMILY)
    result = grouping.group([family.profile(as_wks(each), {}) for each in records])
    groups = sorted(" ".join(sorted(id.split(":")[2] for id in group)) for group in result.groups)
    return groups, sorted(case.record_id.split(":")[2] for case in result.cases.values() if case.reason == "held")


@pytest.mark.parametrize(("text", "corp", "groups", "held"), WORKED_CASES)
def test_the_worked_cases_hold_in_any_order(text, corp, groups, held):
    rules = {"Gov": Rules([["code"]]), "Corp": corp}

    assert Reference(world(text), rules).group() == (groups, held)
    for records in permutations(world(text)):
        assert grouped(records, rules) == (groups, held)


@pytest.mark.parametrize("too_common", [500, 3])
def test_grouping_agrees_with_the_plain_reference(too_common, monkeypatch):
    monkeypatch.setattr(grouping, "TOO_COMMON", too_common)
    for seed in range(600):
        chance = random.Random(seed)
        records = [random_record(chance, f"r{number}") for number in range(chance.randint(1, 12))]
        rules = {source: random_rules(chance, distances=too_common == 500) for source in SOURCES}

        assert grouped(records, rules) == Reference(records, rules, too_common=too_common).group(), seed


def test_a_normaliser_needs_only_its_entry_in_the_table(monkeypatch):
    monkeypatch.setitem(NORMALISERS, "firstWord", lambda text: text.split()[:1])
    rules = match_rules("A", [{"matchKey": "data.Name", "normalize": "firstWord"}])
    family = RuleBook({match_slot(FAMILY, "A"): rules}, RULES, "main").family(FAMILY)
    records = [record(id, "A", Name=name) for id, name in {"a": "Smith 1", "b": "SMITH 2", "c": "Jones 1"}.items()]

    groups = grouping.group([family.profile(each, {}) for each in records]).groups

    assert sorted(groups) == [[records[0]["id"], records[1]["id"]], [records[2]["id"]]]
