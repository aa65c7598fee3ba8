"""Tests the shipped rules on wells that share no identifier."""

import pytest

from onewell.core.json import digest
from onewell.matching.rules import SYSTEM_RULES
from onewell.wells.names import parse_well_name
from onewell.wells.rules import RULES
from tests.support.platform import table

DEGREES_IN_A_METRE = 1 / 111_195


def load(platform, source, *wells, **columns):
    """Load wells, each given as a name and its metres north of a point, or None."""
    rows = [
        {
            "id": name,
            "name": name,
            "lat": "" if north is None else 48 + north * DEGREES_IN_A_METRE,
            "lon": "" if north is None else -103,
            **columns,
        }
        for name, north in wells
    ]
    platform.load(table(*rows), source=source)


@pytest.mark.parametrize(
    "spelling",
    [
        "#1-04H Smith Fed.",
        "SMITH FEDERAL   1-4 H",
        "Smith-Federal No. 01-4H",
        "SMITH FEDERAL (JONES 2) 1-4H",
        "SMÍTH FED 1-4H SWD",
    ],
)
def test_spellings_of_one_name_come_to_one_form(spelling):
    assert parse_well_name(spelling).whole == parse_well_name("SMITH FEDERAL 1-4H").whole != ""


@pytest.mark.parametrize(
    ("first", "second", "metres"),
    [
        ("DUFNER     1-34H", "1-34H Dufner", 400),
        ("KESTREL 2-2H", "Kestrel Federal 2-2H", 35),
        ("HEFFELFINGER 34-1H", "34-1H HEFLEFINGER", 0),
        ("CURLEW UNIT (OLDHAM) 7H", "OLDHAM 7H", 50),
        ("NELSON 31-4 1", "1 NELSON 31-4", 0),
        ("DAVIES 1-20HR", "DAVIES 1-20H", 5),
        ("WEST EXAMPLE SAND UNIT 7", "WESU 7", 2000),
        ("1", "HOWSE 1", 40),
        ("MEYER 1", "1-29 MEYER", 10),
        ("JUNIPER 4-9H", "JUNIPER 4-9H", 3000),
        ("Hawk B-3 16", "NORTHEAST EXAMPLE UNIT 106", 60),
    ],
)
def test_one_well_under_two_names_is_one_well_with_one_wellbore(platform, first, second, metres):
    load(platform, "a", (first, 0))
    load(platform, "b", (second, metres))

    assert len(platform.golden()) == len(platform.golden("Wellbore")) == 1


@pytest.mark.parametrize(
    ("first", "second", "metres"),
    [
        ("SMITH 1H", "SMITH 2H", 0),
        ("SMITH 1", "SMITH 2", 0),
        ("SMITH 1", "SMITH 11", 5),
        ("SMITH 1-8", "SMITH 1-9", 5),
        ("SMITH 1-8H", "SMITH 1-8TFH", 5),
        ("SMITH 1-8H", "SMITH 1-8H2", 5),
        ("SMITH 1A", "SMITH 1B", 5),
        ("SMITH 1", "SMITH 1A", 300),
        ("SMITH 1HA", "SMITH 1HB", 5),
        ("34/10-A-44", "34/10-A-45", 30),
        ("2/7-A-4", "2/7-B-4", 30),
        ("1/12-1", "11/2-1", 30),
        ("1", "2", 30),
        ("HAWK A 1", "HAWK B 1", 5),
        ("STATE A 1", "STATE B 1", 5),
        ("SMITH NORTH 1H", "SMITH SOUTH 1H", 5),
        ("SMITH 1H", "JONES 1H", 5),
        ("SMITH 1", "JONES 1", 400),
        ("SMITH 1", "SMITH 1", 30_000),
        ("SMITH 1", "SMITH 1", None),
        ("UNKNOWN", "UNKNOWN", 0),
        ("Unknown 1", "UNKNOWN 1", 0),
    ],
)
def test_neighbours_and_namesakes_stay_apart(platform, first, second, metres):
    load(platform, "a", (first, 0))
    load(platform, "b", (second, metres))

    assert len(platform.golden()) == 2


def test_a_pad_is_matched_by_name_though_the_nearest_well_is_the_wrong_one(platform):
    load(platform, "a", *((f"PAD 12-{number}H", 10 * number) for number in range(1, 5)))
    load(platform, "b", *((f"#12-{number}H Pad", 10 * number + 10) for number in range(1, 5)))

    assert [each["WELL_NAME"] for each in platform.rows()] == [f"PAD 12-{number}H" for number in range(1, 5)]


def test_a_name_without_a_position_matches_within_its_county(platform):
    load(platform, "a", ("SMITH 1", 0), county="Dunn County")
    load(platform, "b", ("SMITH #1", None), county="DUNN", state="ND")
    load(platform, "c", ("SMITH #1", None), county="STARK")

    assert sorted(len(each["ancestry"]["parents"]) for each in platform.golden()) == [1, 2]


def test_different_api_numbers_are_never_joined_even_through_a_third_record(platform):
    load(platform, "a", ("SMITH 1", 0), api="3305300001")
    load(platform, "b", ("SMITH 1", 5), api="3305300002")
    load(platform, "c", ("SMITH 1", 3))

    [case] = platform.cases()
    assert (len(platform.golden()), case["type"], case["record"]["source"], len(case["candidates"])) == (
        3,
        "contested",
        "c",
        2,
    )


def test_a_source_does_not_match_itself(platform):
    platform.load("id,name,lat,lon\n1,SMITH 1,48,-103\n2,SMITH 1,48,-103\n")

    assert (len(platform.golden()), [case["type"] for case in platform.cases()]) == (2, ["suspect"])


def test_too_many_wells_at_one_position_stay_separate_and_are_one_case(platform):
    for source in "ab":
        load(platform, source, *((f"{source * 5} {number}", 0) for number in range(260)))

    [case] = platform.cases()
    assert (len(platform.golden()), case["type"]) == (520, "tooCommon")
    assert "-103.000000,48.000000" in str(case["values"])


@pytest.mark.parametrize("position", [",40.2,-80.2", ",,"])
def test_namesakes_in_counties_of_one_name_in_two_states_stay_apart(platform, position):
    platform.load("api,name,county,operator,lat,lon\n3514700001,JONES 1,WASHINGTON,Acme,36.7,-95.9\n", source="a")
    platform.load(f"state,name,county,operator,lat,lon\nPA,JONES 1,WASHINGTON,Acme{position}\n", source="b")

    assert len(platform.golden()) == 2


def test_the_shipped_rules_are_those_that_stored_entries_were_made_under():
    """Entries of other rules match nothing until they are remastered, so a change here needs a migration."""
    assert digest([*SYSTEM_RULES, *RULES.match_rules])[:12] == "d7b6fc7d8d66"


@pytest.mark.parametrize(
    ("name", "other", "metres"),
    [("", "KATHY FEDERAL 1", 40), ("JAMES 1", "MALAGA UNIT 1", 250)],
)
def test_a_nameless_or_renamed_well_a_little_way_off_is_offered_for_review(platform, name, other, metres):
    for source, text, latitude in (("a", name, 32.5), ("b", other, 32.5 + metres * DEGREES_IN_A_METRE)):
        platform.load(table({"id": source, "Name": text, "Lat": latitude, "Long": -103.5}), source=source)

    assert (len(platform.golden()), [case["type"] for case in platform.cases()]) == (2, ["possible"])
