"""Tests the cases for near misses and doubtful matches."""

import json

import pytest

from tests.api.test_leaks import CLOSED
from tests.matching.test_wells import load
from tests.support.platform import match_rules, record

BASE = "/data-mastering/v1"
HEADER = "api,name,operator,spud,lat,lon\n"
KNOWN = HEADER + "3308990001,OTTER 1-2H,Acme,2016-05-20,46.9,-102.9\n"


def names(case):
    return case["type"], case["record"]["name"], [each["name"] for each in case["candidateRecords"]]


def decide(platform, type, case, candidate=0):
    ids = [case["recordId"], case["candidateRecords"][candidate]["id"]]
    assert platform.http("POST", f"{BASE}/decisions", {"type": type, "recordIds": ids, "reason": "seen"}).status == 201
    platform.settle()


@pytest.mark.parametrize("order", [1, -1])
def test_a_near_miss_lists_its_free_candidates_best_first(platform, order):
    lists = {
        "a": [("OTTER 7H", 10), ("OTTER 5-23-24H", 40), ("OTTER 5-23-21H", 5)],
        "b": [("OTTER 5-23-20H", 0), ("OTTER 5-23-21H", 5)],
    }
    for source in "ab"[::order]:
        load(platform, source, *lists[source])

    [case] = platform.cases()
    assert names(case) == ("possible", "OTTER 5-23-20H", ["OTTER 5-23-24H", "OTTER 7H"])
    why = platform.http("GET", f"{BASE}/explain/{case['recordId']}?other={case['candidateRecords'][0]['id']}").body
    assert why["reason"] == "they are only a near miss, under 'a like lease and number, close by'"

    decide(platform, "different", case)
    [case] = platform.cases()
    assert names(case) == ("possible", "OTTER 5-23-20H", ["OTTER 7H"])

    decide(platform, "same", case)
    assert (len(platform.golden()), platform.cases()) == (3, [])


def test_a_near_miss_is_about_the_record_without_an_identifier(platform):
    load(platform, "a", ("OTTER 1", 0))
    load(platform, "z", ("OTTER 2", 50), api="3305390001")

    assert [names(case) for case in platform.cases()] == [("possible", "OTTER 1", ["OTTER 2"])]


@pytest.mark.parametrize(
    ("row", "is_suspect"),
    [
        ("MARTEN 44-7,Beta,1981-03-20,46.7,-102.4", True),
        ("OTTER 9,,,46.7,-102.4", True),
        ("MARTEN 44-7,Beta,1981-03-20,,", True),
        ("MARTEN 44-7,Beta,1981-03-20,46.9,-102.9", False),
        ("MARTEN 44-7,Beta,2016-05-20,,", False),
        ("Otter Federal 1-2H,Beta,,46.7,-102.4", False),
    ],
)
def test_one_api_number_joins_wells_and_is_doubted_if_the_rest_speaks_against_it(platform, row, is_suspect):
    platform.load(KNOWN, source="a")
    platform.load(f"{HEADER}3308990001,{row}\n", source="b")

    assert (len(platform.golden()), [case["type"] for case in platform.cases()]) == (1, ["suspect"] * is_suspect)


@pytest.mark.parametrize(("type", "wells"), [("same", 1), ("different", 2)])
def test_the_odd_one_out_is_the_suspect_until_a_steward_decides(platform, type, wells):
    platform.load(HEADER + "3308990001,MARTEN 44-7,Beta,1981-03-20,46.7,-102.4\n", source="a")
    platform.load(KNOWN, source="b")
    platform.load(KNOWN, source="c")

    [case] = platform.cases()
    assert names(case) == ("suspect", "MARTEN 44-7", ["OTTER 1-2H"] * 2)
    assert case["candidates"] == [case["masterId"]] * 2

    for candidate in (0, 1) if type == "different" else (0,):
        decide(platform, type, case, candidate)
    assert (len(platform.golden()), platform.cases()) == (wells, [])


@pytest.mark.parametrize(("type", "wells"), [("same", 1), ("different", 2)])
def test_a_well_twice_in_one_source_is_suspect_until_a_steward_decides(platform, type, wells):
    load(platform, "a", ("Otter 1-2H", 0), ("OTTER #1-2H", 10))

    [case] = platform.cases()
    assert (case["type"], len(platform.golden())) == ("suspect", 2)

    decide(platform, type, case)
    assert (len(platform.golden()), platform.cases()) == (wells, [])


def test_namesakes_with_their_own_api_numbers_are_no_case(platform):
    platform.load(KNOWN + "3308990002,OTTER 1-2H,Acme,2016-05-20,46.9,-102.9\n")

    assert (len(platform.golden()), platform.cases()) == (2, [])


@pytest.mark.parametrize("name", ["OTTER 1", "OTTER {source}{number}H"])
def test_cases_stay_small_in_a_crowd(platform, name):
    for source in "12":
        rows = (f"{number},{name.format(source=source, number=number)},48,-103" for number in range(40))
        platform.load("\n".join(["id,name,lat,lon", *rows]), source=f"list{source}")

    cases = platform.cases()
    assert {len(case["candidates"]) for case in cases} == {5}
    assert len(cases) <= 40
    assert len(json.dumps(cases)) < 80_000


@pytest.mark.parametrize("hidden", ["a", "b"])
@pytest.mark.parametrize(("code", "type"), [("2", "possible"), ("1", "suspect")])
def test_a_case_that_needs_a_hidden_record_is_hidden(platform, hidden, code, type):
    alike = [{"matchKeys": [{"matchKey": "data.Name"}]}]
    platform.apply(*(match_rules(source, ["Code"], nearMisses=alike, contradictions=alike) for source in "AB"))
    records = {"a": record("a", "A", Code="1", Name="X"), "b": record("b", "B", Code=code, Name="X")}
    records[hidden]["acl"] = CLOSED
    platform.put(*records.values())

    assert [case["type"] for case in platform.cases()] == [type]
    assert platform.cases(platform.key("viewer")) == []
