"""Tests fields in which weak links reach from any record to any other."""

import random

import pytest

from onewell.mastering.checkpoint import DirtySet
from onewell.mastering.subgraph import SubgraphReader
from tests.matching.reference import Fallback, Reference, Rules
from tests.matching.worlds import LABELS, as_payload, as_wks

RULES = Rules(
    [["name"]],
    fallbacks=[Fallback(["code"], 60)],
    last_resorts=[Fallback(metres=100, similarity=0.7), Fallback(metres=100)],
    near_misses=[Fallback(metres=140)],
)


def along_a_road(chance, number, sources):
    return {
        "id": f"r{number}",
        "source": chance.choice(sources),
        "code": set(chance.sample("12", chance.choice([0, 0, 0, 1]))),
        "label": set(chance.sample(LABELS, chance.choice([0, 0, 1]))),
        "place": {9 * (number * 5 + chance.randint(-7, 7))},  # No distance is at a bound, where rounding would decide.
    }


def offers(platform):
    master_of = {id: names for names in platform.groups() for id in names.split()}
    return {
        frozenset(master_of[id.split(":")[2]] for id in (case["recordId"], candidate["id"]))
        for case in platform.cases()
        if case["type"] == "possible"
        for candidate in case["candidateRecords"]
    }


@pytest.mark.parametrize("seed", range(8))
def test_each_change_leaves_the_groups_and_offers_of_the_whole_field_right(platform, seed):
    chance, sources = random.Random(seed), "ABC" if seed % 2 else "AB"
    rules = dict.fromkeys(sources, RULES)
    platform.apply(*(as_payload(source, RULES) for source in sources))
    live = {number: along_a_road(chance, number, sources) for number in range(18)}
    platform.put(*map(as_wks, live.values()))

    for number in chance.choices(range(22), k=25):
        if number in live and chance.random() < 0.4:
            platform.delete(live.pop(number)["id"])
        else:
            live[number] = along_a_road(chance, number, sources)
            platform.put(as_wks(live[number]))

        reference = Reference(list(live.values()), rules)
        assert platform.groups() == reference.group().groups
        assert offers(platform) == reference.offers


@pytest.mark.parametrize("code", [True, False], ids=["joined by a fallback", "joined by a last resort"])
def test_a_change_reads_no_more_of_a_long_field_than_of_a_short_one(platform, code):
    def extend(numbers):
        wells = [
            {"id": f"{source}{number}", "source": source, "place": {number * 90}, "code": {str(number)} if code else ()}
            for number in numbers
            for source in "AB"
        ]
        platform.put(*map(as_wks, wells))

    def records_read():
        stores = platform.services.mastering_stores
        subgraph = SubgraphReader(stores, stores.rules.current()).read(DirtySet({"main:master-data--Wellbore:A0"}))
        return len(subgraph.entries) + len(subgraph.surroundings)

    platform.apply(as_payload("A", RULES), as_payload("B", RULES))
    extend(range(20))
    short = records_read()
    extend(range(20, 60))

    assert len(platform.groups()) == 60
    assert records_read() == short < 20
