"""WELL_HEADERS files, from rows to golden records."""

from contextlib import closing
from itertools import permutations

import pytest

from onewell.wells.row_ids import raw_id
from tests.support.platform import Platform, header_row, merge_rules, table

API = "3305300001"


def row(name="A", at="2024-01-01", **fields):
    return header_row(**{"API10": API, "WELL_NAME": name, "at": at, **fields})


def names(platform, entity="Well"):
    return sorted(each["WELL_NAME"] for each in platform.rows(entity))


def test_loading_again_changes_nothing(platform):
    platform.load(table(row(CURRENT_OPERATOR="Acme")))
    changes = len(platform.published["record-changes"])

    assert platform.load(table(row(CURRENT_OPERATOR="Acme")))["unchanged"] == 1
    assert len(platform.published["record-changes"]) == changes


def test_a_newer_row_replaces_the_whole_row_and_an_older_one_is_ignored(platform):
    platform.load(table(row("A", "2024-01-02", FIELD="ELM")))
    [before] = platform.golden()

    assert platform.load(table(row("B", "2024-01-03")))["updated"] == 1
    assert platform.load(table(row("C", "2024-01-01")))["stale"] == 1
    assert (names(platform), "FIELD" in platform.rows()[0], platform.golden()[0]["id"]) == (["B"], False, before["id"])


def test_a_later_row_with_the_same_content_moves_the_time_but_makes_no_golden_version(platform):
    platform.load(table(row("A", "2024-01-01")))
    [before] = platform.golden()

    platform.load(table(row("A", "2024-01-03")))
    platform.load(table(row("B", "2024-01-02")))

    assert (names(platform), platform.golden()[0]["version"]) == (["A"], before["version"])


def test_a_delete_withdraws_a_sources_values_and_a_late_row_does_not_bring_them_back(platform):
    platform.load(table(row("A", source="a", FIELD="ELM"), row("B", source="b")))

    assert platform.load(table(header_row(source="a", at="2024-02-01", deleted="TRUE")))["deleted"] == 1
    platform.load(table(row("A", "2024-01-15", source="a")))
    assert (names(platform), "FIELD" in platform.rows()[0]) == (["B"], False)

    platform.load(table(row("A", "2024-03-01", source="a")))
    assert names(platform) == ["A"]


@pytest.mark.parametrize(
    ("versions", "outcomes"),
    [
        ([row("A"), row("B"), row("old", "2023-01-01")], [["A"], ["B"]]),
        ([row("A"), row("A", deleted="y"), row("old", "2023-01-01")], [[]]),
    ],
)
def test_rivals_of_the_same_time_end_the_same_in_any_order(tmp_path, versions, outcomes):
    results = []
    for number, order in enumerate(permutations(versions)):
        with closing(Platform(tmp_path / str(number))) as platform:
            reports = [platform.load(table(*some)) for some in ([order] if number % 2 else [[each] for each in order])]
            assert any("same time" in warning["reason"] for report in reports for warning in report["warnings"])
            results.append(names(platform))

    assert results[0] in outcomes
    assert results == [results[0]] * 6


@pytest.mark.parametrize(
    ("bad", "column", "reason"),
    [
        (row(id=" "), "CHOSEN_ID", "required"),
        (row(source=""), "DATASOURCE", "required"),
        (row(at="yesterday"), "__UPDATED_AT", "not a date"),
        (row(at="3/4/2020"), "__UPDATED_AT", "--date-order"),
        (row(deleted="maybe"), "__SOFT_DELETE", "not a boolean"),
        (row(project=" "), "PROJECT_NAME", "blank"),
        (row(project="NULL"), "PROJECT_NAME", "nullProjectName"),
    ],
)
def test_a_bad_row_is_reported_and_the_others_go_on(platform, bad, column, reason):
    report = platform.load(table(row("A", id="a", API10=""), bad, row("B", id="b")))

    [reject] = report["rejects"]
    assert (reject["line"], reject["column"]) == (3, column)
    assert reason in reject["reason"]
    assert names(platform) == ["A", "B"]


@pytest.mark.parametrize(
    "column", ["CHOSEN_ID", "DATASOURCE", "PROJECT_NAME", "__RECORD_SOURCE", "__UPDATED_AT", "__SOFT_DELETE"]
)
def test_a_file_without_a_needed_column_is_refused_whole(platform, column):
    report = platform.load(table({name: value for name, value in row().items() if name != column}))

    assert f"needs {column};" in report["refused"]
    assert platform.published["record-changes"] == []


def test_a_bad_optional_value_warns_and_stays_in_the_raw_record(platform):
    report = platform.load(table(row(SPUD_DATE="soon", MINE="kept")))

    id = raw_id("main", {"CHOSEN_ID": "1", "DATASOURCE": "internal"})
    [delivered] = platform.http("GET", f"/api/storage/v2/records/{id}").body["data"]["delivered"]
    assert [(each["column"], each["line"], each["value"]) for each in report["warnings"]] == [("SPUD_DATE", 2, "soon")]
    assert (delivered["SPUD_DATE"], delivered["MINE"]) == ("soon", "kept")
    assert "soon" not in str(platform.golden())
    assert "kept" not in str(platform.golden())


def test_keys_are_exact_and_a_sources_own_ids_never_match(platform):
    keys = [("1", "a", ""), ("1", "b", ""), ("1 ", "a", ""), ("1", "A", ""), ("1", "a", "null")]

    platform.load(table(*(header_row(id, source, project=project) for id, source, project in keys)))

    assert len(platform.golden()) == len(platform.golden("Wellbore")) == 5


def test_a_project_has_golden_records_of_its_own(platform):
    platform.load(table(row("company"), row("edited", project="Study")))
    assert {each.get("PROJECT_NAME"): each["WELL_NAME"] for each in platform.rows()} == {
        None: "company",
        "Study": "edited",
    }

    platform.load(table(row(at="2024-02-01", deleted="1")))
    assert names(platform) == ["edited"]


def test_chosen_id_is_an_api_number_only_where_the_row_says_so(platform):
    platform.load(
        table(
            header_row(f"{API}0000", "di"),
            header_row(API, "aries", CHOSEN_KEY_ID="api10"),
            header_row(API, "ihs"),
        )
    )

    assert sorted(len(each["ancestry"]["parents"]) for each in platform.golden()) == [1, 2]


def test_sidetracks_are_wellbores_of_one_well(platform):
    platform.load(
        table(
            header_row("1", "a", API14=f"{API}0000", WELL_NAME="original"),
            header_row("2", "a", API14=f"{API}0001", WELL_NAME="original"),
            header_row("3", "a", API14=f"{API}0100", WELL_NAME="sidetrack"),
            header_row("1", "b", API10=API),
            header_row("2", "b", API12=f"{API}01"),
        )
    )

    [well], wellbores = platform.golden(), platform.golden("Wellbore")
    described = {
        (each["data"]["FacilityName"], each["data"]["SequenceNumber"], len(each["ancestry"]["parents"]))
        for each in wellbores
    }
    assert described == {("original", 0, 3), ("sidetrack", 1, 2)}
    assert {each["data"]["WellID"] for each in wellbores} == {f"{well['id']}:"}


def test_wellbores_follow_their_wells_joins_and_splits(platform):
    platform.load(table(row(source="a"), row(source="b", API10="3305300002")))
    by_name = {"kind": "osdu:wks:master-data--Well:1.*.*", "source": "well-headers"}

    for key, count in (("FacilityName", 1), ("Source", 2)):
        platform.apply({**by_name, "matchRules": [{"priority": 1, "matchKeys": [{"matchKey": f"data.{key}"}]}]})
        assert len(platform.golden()) == len(platform.golden("Wellbore")) == count


def test_a_rule_on_an_attribute_also_decides_the_columns_that_repeat_it(platform):
    platform.load(
        table(row("A", source="a", STATUS="Active", FIELD="ELM"), row("B", source="b", STATUS="P&A", FIELD="OAK"))
    )

    platform.apply(merge_rules(("data.FacilityName", ["b"]), ("data.FacilityStates[*]", ["b"]), entity="Well"))

    [exported] = platform.rows()
    assert (exported["WELL_NAME"], exported["STATUS"], exported["FIELD"]) == ("B", "P&A", "ELM")


def test_a_source_document_sets_datum_and_unit_even_for_rows_already_loaded(platform):
    platform.load(table(row(SURFACE_LATITUDE="48", SURFACE_LONGITUDE="-103", MEASURED_DEPTH="3048")))

    assert platform.http("PUT", "/api/wells/v1/sources/internal", {"crs": "NAD27", "depthUnit": "m"}).status == 200
    platform.settle()

    [exported], [wellbore] = platform.rows(), platform.golden("Wellbore")
    assert exported["MEASURED_DEPTH"] == 10_000
    assert exported["SURFACE_LONGITUDE"] == pytest.approx(-103.00045, abs=0.0002)
    as_ingested = wellbore["data"]["SpatialLocation"]["AsIngestedCoordinates"]
    assert as_ingested["features"][0]["geometry"]["coordinates"] == [-103, 48]
    assert wellbore["data"]["VerticalMeasurements"][0]["VerticalMeasurement"] == 3048
    assert [(item["name"], item["propertyNames"]) for item in wellbore["meta"]] == [
        ("m", ["VerticalMeasurements[0].VerticalMeasurement"])
    ]


def test_a_source_document_sets_the_zone_and_the_dialect(platform):
    platform.apply({"source": "internal", "timezone": "America/Chicago", "dialect": "snowflake"})
    header = "CHOSEN_ID,DATASOURCE,PROJECT_NAME,WELL_NAME,__RECORD_SOURCE,__UPDATED_AT,__SOFT_DELETE\n"

    report = platform.load(
        header
        + "1,internal,\\N,A\\,B,x,2024-01-01 10:00:00,f\n"
        + "1,internal,\\\\N,older,x,2024-01-01 15:00:00 Z,f\n"
        + "2,internal,,empty project,x,2024-01-01 10:00:00,f\n"
    )

    assert (names(platform), report["stale"], [each["column"] for each in report["rejects"]]) == (
        ["A,B"],
        1,
        ["PROJECT_NAME"],
    )


@pytest.mark.parametrize(
    "change",
    [
        {"crs": "NAD28"},
        {"crs": "EPSG:5703"},
        {"timezone": "Mars/Olympus"},
        {"depthUnit": "yards"},
        {"columns": {"NAME": "x"}},
        {"source": "other"},
    ],
)
def test_a_bad_source_document_is_refused_naming_the_field(platform, change):
    answer = platform.http("PUT", "/api/wells/v1/sources/internal", change)

    assert (answer.status, answer.body["message"].partition(":")[0]) == (400, *change)


def test_the_same_rows_read_with_a_corrected_option_replace_themselves(platform):
    content = table(row(SPUD_DATE="3/4/2020"))

    for order, day in (("MDY", "2020-03-04"), ("DMY", "2020-04-03"), ("MDY", "2020-03-04")):
        platform.load(content, date_order=order)
        assert platform.rows()[0]["SPUD_DATE"] == day


def test_everything_that_a_golden_well_refers_to_exists(platform):
    columns = {
        "CURRENT_OPERATOR": "Acme",
        "COUNTRY": "USA",
        "STATE": "ND",
        "COUNTY": "Dunn County",
        "BASIN": "Williston",
        "PLAY": "Bakken",
        "FIELD": "Wildcat",
    }
    platform.load(
        table(
            row(
                **columns,
                STATUS="shut in",
                HOLE_DIRECTION="H",
                TARGET_FORMATION="Three Forks",
                IHS_ID="7",
                TIL="2020-01-01",
                MEASURED_DEPTH="1",
            )
        )
    )

    [wellbore] = platform.golden("Wellbore")
    references = [text for text in str(wellbore["data"]).split("'") if text.startswith("main:")]
    assert len(references) == 21
    for reference in references:
        assert platform.http("GET", f"/api/storage/v2/records/{reference[:-1]}").status == 200, reference
