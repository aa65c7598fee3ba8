"""How a Well sums up its wellbores, and how far an override reaches."""

import pytest

from tests.merging.test_well_values import API, COLUMNS, at, elements, explained, load, values

DECISIONS = "/data-mastering/v1/decisions"
PILOT = {
    "API": f"{API}0000",
    "WELL_NAME": "ELK 1H PILOT",
    "CURRENT_OPERATOR": "Acme",
    "STATUS": "PA",
    "SPUD_DATE": "2018-01-05",
    "MEASURED_DEPTH": 9800,
    "TRUE_VERTICAL_DEPTH": 9800,
    "HOLE_DIRECTION": "Vertical",
    **at(46.8, -102.9),
}
LATERAL = {
    "API": f"{API}0100",
    "WELL_NAME": "ELK 1H",
    "CURRENT_OPERATOR": "Bolt",
    "STATUS": "Producing",
    "SPUD_DATE": "2018-02-10",
    "MEASURED_DEPTH": 19800,
    "HOLE_DIRECTION": "Horizontal",
    **at(46.80011, -102.90011),
}
SUMMARY = ("WELL_NAME", "STATUS", "CURRENT_OPERATOR", "HOLE_DIRECTION", "MEASURED_DEPTH", "TRUE_VERTICAL_DEPTH")


def wellbores(platform, column):
    return [row.get(column) for row in sorted(platform.rows("Wellbore"), key=lambda row: row["API12"])]


def override(platform, column, value, entity="Well", source_id=None):
    results = platform.http("GET", f"/api/wells/v1/explain?what={source_id or PILOT['API']}").body["results"]
    rows = [row for each in results if each["entity"] == entity for row in each["contributors"]]
    id = next(row["id"] for row in rows if source_id in (None, row["sourceId"]))
    path = column if "." in column else COLUMNS + column
    body = {"type": "override", "recordIds": [id], "attribute": path, "value": value, "reason": "checked"}
    decision = platform.http("POST", DECISIONS, body).body
    platform.settle()
    return decision


def test_a_well_has_the_most_active_wellbores_path_the_first_spud_and_the_original_surface(platform):
    load(platform, "a", PILOT)
    load(platform, "b", LATERAL, {**LATERAL, "API": f"{API}0200", "STATUS": "PNC", "MEASURED_DEPTH": 21000})

    assert values(platform, *SUMMARY) == ("ELK 1H", "Producing", "Bolt", "Horizontal", 19800, None)
    assert values(platform, "SPUD_DATE", *at(0, 0), "API12") == ("2018-01-05", 46.8, -102.9, f"{API}00")
    assert explained(platform, "STATUS")["rule"] == "the most active wellbore, then the latest"
    assert explained(platform, "SPUD_DATE")["rule"] == "the earliest of its wellbores"
    assert wellbores(platform, "STATUS") == ["PA", "Producing", "PNC"]


def test_of_equally_active_wellbores_and_completions_the_latest_counts(platform):
    recompleted = {**LATERAL, "API": f"{API}0101", "STATUS": "PA", "CURRENT_OPERATOR": "Cole"}
    load(platform, "a", PILOT, {**LATERAL, "STATUS": "PA"}, recompleted)

    assert values(platform, "CURRENT_OPERATOR", "MEASURED_DEPTH") == ("Cole", 19800)
    assert wellbores(platform, "CURRENT_OPERATOR") == ["Acme", "Cole"]


def test_a_row_about_the_whole_well_counts_unless_it_has_the_depth_of_another_wellbore(platform):
    load(platform, "b", PILOT, LATERAL, as_of="2019-01-01")

    load(platform, "a", {"STATUS": "PA", "MEASURED_DEPTH": 9801}, as_of="2023-01-01")
    assert values(platform, "STATUS", "MEASURED_DEPTH") == ("Producing", 19800)

    load(platform, "c", {"STATUS": "TA"}, as_of="2024-01-01")
    assert values(platform, "STATUS") == ("TA",)


@pytest.mark.parametrize("names", [["15/12-91 R", "15/12-91", "15/12-91 A"], ["15/12-91 A"]])
def test_a_norwegian_well_is_named_by_its_stem(platform, names):
    platform.load("Well Name,Country,Status\n" + "".join(f"{name},Norway,CLOSED\n" for name in names))

    assert values(platform, "WELL_NAME", "STANDARD_STATUS") == ("15/12-91", "Inactive")
    assert platform.golden()[0]["data"]["FacilityName"] == "15/12-91"
    assert sorted(row["WELL_NAME"] for row in platform.rows("Wellbore")) == sorted(names)


@pytest.mark.parametrize("entity", ["Well", "Wellbore"])
def test_an_override_reaches_column_and_attribute_in_both_records_and_is_undone_as_one(platform, entity):
    load(platform, "a", PILOT)
    before = platform.rows(), platform.rows("Wellbore")
    changes = {
        "SPUD_DATE": "2017-12-24",
        "STATUS": "Producing",
        "CURRENT_OPERATOR": "Zenith Oil",
        "MEASURED_DEPTH": 9900,
    }

    decisions = [override(platform, *each, entity) for each in changes.items()]

    [zenith] = (each["id"] for each in platform.golden("Organisation") if "Zenith" in each["data"]["OrganisationName"])
    for each in ("Well", "Wellbore"):
        [golden] = platform.golden(each)
        assert values(platform, *changes, "STANDARD_STATUS", entity=each) == (*changes.values(), "Active")
        assert elements(golden, "FacilityEvents", "EffectiveDateTime") == ["2017-12-24T00:00:00Z"]
        assert elements(golden, "FacilityStates", "FacilityStateTypeID")[0].endswith(":Active:")
        assert golden["data"]["CurrentOperatorID"] == f"{zenith}:"
    assert elements(golden, "VerticalMeasurements", "VerticalMeasurement") == [9900, 9800]
    assert sorted(name[21] for item in golden["meta"] for name in item["propertyNames"] if item["name"] == "ft") == [
        "0",
        "1",
    ]

    for decision in decisions:
        platform.http("DELETE", f"{DECISIONS}/{decision['id']}")
    platform.settle()
    assert (platform.rows(), platform.rows("Wellbore")) == before


def test_an_override_of_an_attribute_reaches_its_columns(platform):
    load(platform, "a", {**PILOT, "WELL_NAME": "ELK", "WELL_NUMBER": "1H"})
    point = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [-102.7, 46.7]}}

    override(platform, "data.SpatialLocation", {"Wgs84Coordinates": {"features": [point]}})
    override(platform, "data.FacilityName", "MOOSE 2")
    override(platform, "data.FacilityStates", None)

    for [golden] in (platform.golden(), platform.golden("Wellbore")):
        columns = golden["data"]["ExtensionProperties"]
        assert [columns.get(each) for each in (*at(0, 0), "WELL_NAME", "WELL_NUMBER", "STATUS")] == [
            46.7,
            -102.7,
            "MOOSE 2",
            None,
            None,
        ]


def test_an_overridden_number_is_in_the_name(platform):
    load(platform, "a", {"WELL_NAME": "ELK", "WELL_NUMBER": "1H"})

    override(platform, "WELL_NUMBER", "2H")

    assert platform.golden()[0]["data"]["FacilityName"] == "ELK 2H"


def test_an_override_of_a_well_reaches_only_the_wellbores_that_share_the_value(platform):
    load(platform, "a", PILOT, LATERAL)

    for column, value in {"STATUS": "SI", "SPUD_DATE": "2017-12-24", "FIELD": "BELL"}.items():
        override(platform, column, value)
    override(platform, "MEASURED_DEPTH", 9900, "Wellbore", PILOT["API"])

    assert wellbores(platform, "STATUS") == ["PA", "SI"]
    assert wellbores(platform, "SPUD_DATE") == ["2017-12-24", "2018-02-10"]
    assert wellbores(platform, "FIELD") == ["BELL", "BELL"]
    assert (wellbores(platform, "MEASURED_DEPTH"), values(platform, "MEASURED_DEPTH")) == ([9900, 19800], (19800,))
