"""Tests what the shipped rules make of names that differ, and of the other columns."""

import pytest

from tests.matching.test_wells import load
from tests.support.platform import table


def outcome(platform):
    return len(platform.golden()), [case["type"] for case in platform.cases()]


def sources_of(platform, entity):
    """Each golden record's rows, as in "a/1 b/7"."""
    return sorted(
        " ".join(sorted(f"{each['source']}/{each['sourceId']}" for each in links["contributors"]))
        for master in platform.golden(entity)
        for links in [platform.http("GET", f"/data-mastering/v1/links/{master['id']}").body]
    )


JOINED, OFFERED, APART = (1, []), (2, ["possible"]), (2, [])


@pytest.mark.parametrize(
    ("first", "second", "metres", "expected"),
    [
        ("OTTER 1-6H", "OTTER 6H", 20, JOINED),
        ("OTTER 1-26H", "OTTER FEDERAL 1-26H 90210", 40, JOINED),
        ("OTTER 28-33 1H", "OTTER 33-28 1H", 5, JOINED),
        ("OTTER 4-26-35TFH", "OTTER 4-26-35MLH", 30, JOINED),
        ("OTTER 2-12", "OTTER 12-Feb", 300, JOINED),
        ("OTTER", "OTTER FEDERAL 6", 90, JOINED),
        ("34", "STATE A 2 34", 50, JOINED),
        ("JB OTTER BLK 4", "J B OTTER RANCH 4", 250, JOINED),
        ("OTTER 11-34", "11-24 OTTER", 0, JOINED),
        ("OTTER 13-24 1H", "OTTER 13-24 #1H", 12_000, JOINED),
        ("OTTER 13-24 1H", "OTTER 13-24 #1H", 60_000, OFFERED),
        ("OTTER 13-24 1H", "OTTER 13-24 #1H", None, OFFERED),
        ("OTTER 18-19H", "OTTER 18-19-2H", 30, OFFERED),
        ("OTTER 1-1", "OTTER 1-2", 30, OFFERED),
        ("OTTER 5-23-24H", "OTTER 5-23-20H", 30, OFFERED),
        ("OTTER 30H-1PNC", "OTTER 30H-1", 30, OFFERED),
        ("OTTER 1", "OTTER 2", 100, OFFERED),
        ("OTTER 1H", "OTTER 2H", 150, APART),
        ("OTTER 1", "MARTEN 2", 400, APART),
    ],
)
def test_names_and_positions_join_wells_or_offer_them_or_leave_them(platform, first, second, metres, expected):
    load(platform, "a", (first, 0))
    load(platform, "b", (second, metres))

    assert outcome(platform) == expected


DUNN = {"county": "Dunn", "state": "ND"}
ACME = DUNN | {"operator": "Acme Oil and Gas"}
DRILLED = {"spud": "2011-02-03", "td": 20110}
SECTION = {"section": "35", "township": "140 N", "range": "97 W"}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (("EXAMPLE UNIT 9H", 0, {"former name": "OTTER 2H"}), ("Otter #2H", 300, {}), JOINED),
        (("EXAMPLE UNIT 9H", 0, {"former name": "OTTER 2H"}), ("Otter #9H", 300, {}), APART),
        (("OTTER 2", 0, {"status": "Cancelled"}), ("OTTER 2", 30, {"status": "Producing"}), OFFERED),
        (("OTTER 2", 0, {"status": "Cancelled"}), ("OTTER 2", 30, {"spud": "2001-02-03"}), OFFERED),
        (("OTTER 2", 0, {"status": "Cancelled"}), ("OTTER 2", 30, {"status": "Permitted"}), JOINED),
        (("OTTER 2", 0, {"status": "Cancelled"}), ("OTTER 2", 30, {}), JOINED),
        (("OTTER 2", 0, {"spud": "1961-02-03"}), ("OTTER 2", 3000, {"spud": "2001-02-03"}), OFFERED),
        (("OTTER 2", 0, {"spud": "1961-02-03"}), ("MARTEN 7", 50, {"spud": "1961-02-05"}), JOINED),
        (("OTTER 2", 0, {"spud": "1961-02-03"}), ("MARTEN 7", 50, {"spud": "1961-09-05"}), OFFERED),
        (("OTTER 2H", 0, DRILLED), ("MARTEN 7H", 50, DRILLED | {"td": 20115}), JOINED),
        (("OTTER 2H", 0, DRILLED), ("MARTEN 7H", 50, DRILLED | {"td": 20900}), APART),
        (("G. OTTERSON 4", 0, SECTION), ("GEORGE OTTERSON 4", None, {**SECTION, "township": "140N"}), JOINED),
        (("OTTER 4", 0, DUNN | SECTION), ("OTTER 4", None, DUNN | SECTION | {"range": "93 W"}), OFFERED),
        (("G. OTTERSON 4", 0, ACME), ("GEORGE OTTERSON 4", None, DUNN | {"operator": "ACME"}), JOINED),
        (("G. OTTERSON 4", 0, ACME), ("GEORGE OTTERSON 4", None, DUNN | {"operator": "Beta"}), OFFERED),
        (("OTTER 4", 0, ACME), ("OTTER 4", -40_000, DUNN | {"operator": "Acme Petroleum"}), JOINED),
        (("OTTER 4", 0, DUNN | {"operator": "Acme"}), ("OTTER 4", -40_000, DUNN | {"operator": "Beta"}), OFFERED),
    ],
)  # fmt: skip
def test_the_other_columns_count_for_and_against_a_match(platform, first, second, expected):
    for source, (name, metres, columns) in zip("ab", (first, second), strict=True):
        load(platform, source, (name, metres), **columns)

    assert outcome(platform) == expected


def test_a_drilled_well_is_preferred_to_a_nearer_cancelled_permit_of_its_name(platform):
    platform.load("id,name,status,lat,lon\n1,OTTER 2,Cancelled,48,-103\n2,OTTER 2,Producing,48.01,-103\n", source="a")
    platform.load("id,name,lat,lon\n7,OTTER 2,48.001,-103\n", source="b")

    assert sources_of(platform, "Well") == ["a/1", "a/2 b/7"]


PILOT = {"api": "423299000100", "td": 9000, "bh lat": 32.1, "bh lon": -102.1, "trajectory": "Vertical"}
LATERAL = {**PILOT, "api": "423299000101", "td": 19000, "bh lat": 32.13, "trajectory": "Horizontal"}
WITH_THE_LATERAL = ["a/423299000100", "a/423299000101 b/4232990001"]
WITH_THE_PILOT = ["a/423299000100 b/4232990001", "a/423299000101"]


@pytest.mark.parametrize(
    ("columns", "wellbores"),
    [
        ({"bh lat": 32.1301, "bh lon": -102.1}, WITH_THE_LATERAL),
        ({"td": 19020}, WITH_THE_LATERAL),
        ({"trajectory": "Horizontal"}, WITH_THE_LATERAL),
        ({"td": 9000, "trajectory": "Horizontal"}, WITH_THE_PILOT),
        ({"td": 14000}, WITH_THE_PILOT),
        ({}, WITH_THE_PILOT),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_row_without_a_sidetrack_number_joins_the_wellbore_that_it_fits(platform, columns, wellbores, order):
    for source, rows in [("a", [PILOT, LATERAL]), ("b", [{"api": "4232990001", **columns}])][::order]:
        platform.load(table(*rows), source=source)

    assert (sources_of(platform, "Wellbore"), platform.cases()) == (wellbores, [])


def test_canadian_events_are_one_well_by_their_licence_within_a_province_or_by_their_location(platform):
    platform.load(
        "UWI,Licence\n"
        "100/01-02-030-04W5/00,0900001\n102/08-02-030-04W5/02,900001\n"
        "101/01-02-030-04W3/00,900001\n"
        "100/05-06-070-08W4/00,\n100/05-06-070-08W4/03,\n102/05-06-070-08W4/00,\n",
        source="a",
    )

    assert sources_of(platform, "Well") == [
        "a/100010203004W500 a/102080203004W502",
        "a/100050607008W400 a/100050607008W403",
        "a/101010203004W300",
        "a/102050607008W400",
    ]
    assert len(platform.golden("Wellbore")) == 6


@pytest.mark.parametrize(
    ("names", "place"),
    [
        (["21/29a-90", "21/29a-90Z", "21/29a- 90Y", "21/29a-90A"], {"country": "UK"}),
        (["21/29-B90", "21/29-B90Z", "21/29-B90Y", "21/29-C90"], {"lat": 57.1, "lon": 0.7}),
        (["Wombat 1", "Wombat 1 ST1", "WOMBAT-1 DW1", "Wombat 1A"], {"lat": -19.5, "lon": 116}),
        (["Wombat Hill No. 1", "Wombat Hill 1/ST1", "Wombat Hill 1ST2", "Wombat Hill 2"], {"country": "Australia"}),
    ],
)
def test_sidetracks_are_wellbores_of_the_well_that_their_stem_names(platform, names, place):
    platform.load(table(*({"id": id, "name": name, **place} for id, name in enumerate(names, 1))), source="a")

    assert sources_of(platform, "Well") == ["a/1 a/2 a/3", "a/4"]
    assert (len(platform.golden("Wellbore")), platform.cases()) == (4, [])
