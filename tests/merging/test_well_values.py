"""How the values of a golden well are chosen when its sources are well lists."""

import csv
import io
import itertools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onewell.merging.golden_record import merge_values
from onewell.osdu.records import parent_ids
from onewell.wells.normalisation import full_name
from tests.support.platform import Platform, header_row, merge_rules, record, table

API = "3308999901"  # Stark County, North Dakota.
COLUMNS = "data.ExtensionProperties."
ALPHABET = {
    "kind": "osdu:wks:master-data--Well:1.*.*",
    "mergeRules": [{"attribute": "data.*", "rules": [{"strategy": "alphabetical"}]}],
}


def load(platform, source, *rows, **options):
    text = io.StringIO()
    rows = [{"API": API, **row} for row in rows]
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows(rows)
    return platform.load(text.getvalue(), f"{source}.csv", source=source, **options)


def at(latitude, longitude):
    return {"SURFACE_LATITUDE": latitude, "SURFACE_LONGITUDE": longitude}


def explained(platform, column, entity="Well", what=API, key=None):
    results = platform.http("GET", f"/api/wells/v1/explain?what={what}", key=key).body["results"]
    attributes = next(each for each in results if each["entity"] == entity)["attributes"]
    return next(each for each in attributes if each["path"] == COLUMNS + column)


def values(platform, *columns, entity="Well"):
    [row] = platform.rows(entity)
    return tuple(map(row.get, columns))


def elements(golden, array, field):
    return [each[field] for each in golden["data"].get(array, ())]


def test_a_placeholder_is_empty_in_its_column_and_its_attribute(platform):
    empty = {"CURRENT_OPERATOR": "UNKNOWN", "SPUD_DATE": "1900-01-01", "MEASURED_DEPTH": "-999.25", "FIELD": "N/A"}
    load(platform, "a", {**empty, "WELL_TYPE": "Confidential", "STATUS": "Confidential", "TRUE_VERTICAL_DEPTH": 0})

    [wellbore] = platform.golden("Wellbore")
    assert values(platform, *empty, "WELL_TYPE", "TRUE_VERTICAL_DEPTH", "STATUS") == (*[None] * 6, "Confidential")
    assert {"CurrentOperatorID", "FacilityEvents", "VerticalMeasurements"}.isdisjoint(wellbore["data"])
    assert (platform.golden("Organisation"), "meta" in wellbore) == ([], False)

    real = {"CURRENT_OPERATOR": "Acme", "SPUD_DATE": "2016-05-20", "MEASURED_DEPTH": 20500, "FIELD": "BELL"}
    load(platform, "b", {**real, "STATUS": "A"})
    assert values(platform, *real, "STATUS") == (*real.values(), "A")


IMPOSSIBLE = [
    ("MEASURED_DEPTH", {"MEASURED_DEPTH": 150000}, {"MEASURED_DEPTH": 15000}, "not between 1 and 55,000 ft"),
    ("SPUD_DATE", {"SPUD_DATE": "2091-06-20"}, {"SPUD_DATE": "1991-06-20"}, "in the future"),
    (
        "SPUD_DATE",
        {"SPUD_DATE": "2020-05-20", "COMPLETION_END_DATE": "2015-01-01"},
        {"SPUD_DATE": "2014-05-20"},
        "after",
    ),
    ("SURFACE_LATITUDE", at(31.91234, -102.11234), at(46.9, -102.9), "km outside Stark County, ND"),
    (
        "TRUE_VERTICAL_DEPTH",
        {"MEASURED_DEPTH": 5000, "TRUE_VERTICAL_DEPTH": 9001},
        {"TRUE_VERTICAL_DEPTH": 4000},
        "more than",
    ),
    (
        "TOE_LATITUDE",
        {**at(46.8, -102.9), "TOE_LATITUDE": 47.8, "TOE_LONGITUDE": -102.9},
        {"TOE_LATITUDE": 46.82, "TOE_LONGITUDE": -102.9},
        "111 km from the surface",
    ),
    ("STATE", {"STATE": "TX"}, {"STATE": "ND"}, "one of North Dakota"),
    ("COUNTY", {"COUNTY": "Dunn"}, {"COUNTY": "Stark"}, "one of Stark County"),
]


@pytest.mark.parametrize(("column", "wrong", "right", "problem"), IMPOSSIBLE)
def test_what_cannot_be_true_is_flagged_alone_and_loses_even_when_preferred(platform, column, wrong, right, problem):
    platform.apply(merge_rules(("data.*", ["a"]), entity="Well"))
    platform.load(table(header_row(source="a", API=API, **wrong)))
    alone = explained(platform, column)
    assert alone["value"] == wrong[column]
    assert problem in alone["problem"]

    load(platform, "b", right)

    chosen = explained(platform, column)
    assert values(platform, column) == values(platform, column, entity="Wellbore") == (right[column],)
    assert (chosen["rule"], "problem" in chosen) == ("the other values cannot be true", False)
    assert problem in chosen["lost"][0]["problem"]
    assert "tags" not in platform.golden()[0]


# fmt: off
CONTESTS = [
    ("STATUS", [("A", "2020-01-01"), ("A", "2021-01-01"), ("PA", "2024-01-01")], "PA", "the later stated date"),
    ("STATUS", [("A", None), ("A", "2020-01-01"), ("PA", "2024-01-01")], "PA", "the later stated date"),
    ("STATUS", [("A", None), ("PA", "2020-01-01")], "PA", "its source states a date, and the others do not"),
    ("STATUS", [("PA", None), ("Producing", None), ("Producing", None)], "Producing", "most sources agree"),
    ("STATUS", [("Confidential", None), ("A", None)], "A", "the more precise value"),
    ("CURRENT_OPERATOR", [("Old Oil", None), ("New & Bold", None), ("New and Bold Inc.", None)], "New and Bold Inc.",
     "the more precise value"),
    ("MEASURED_DEPTH", [(9123, "2024-01-01"), (10010, "2020-01-01"), (10012, None)], 10012, "the more precise value"),
    ("MEASURED_DEPTH", [(9123, None), (10000, None), (10000, None)], 10000, "most sources agree"),
    ("SPUD_DATE", [("1984-01-01", None), ("1984-06-23", None)], "1984-06-23", "the more precise value"),
    ("FIELD", [("WILDCAT", None), ("BELL", None)], "BELL", "the more precise value"),
    ("WELL_NAME", [("SMITH", None), ("SMITH 1", None)], "SMITH 1", "the more precise value"),
    ("WELL_NAME", [("SMITH 34-1", None), ("SMITH 1-34", None), ("1-34 SMITH", None)], "SMITH 1-34",
     "nothing else decides: sources in alphabetical order"),
]
# fmt: on


@pytest.mark.parametrize(("column", "stated", "winner", "reason"), CONTESTS)
def test_with_no_rule_the_evidence_decides_and_is_the_reason(platform, column, stated, winner, reason):
    for source, (value, as_of) in reversed(list(zip("abc", stated, strict=False))):
        load(platform, source, {column: value}, **({"as_of": as_of} if as_of else {}))

    assert values(platform, column) == values(platform, column, entity="Wellbore") == (winner,)
    assert explained(platform, column)["rule"] == reason

    platform.apply(ALPHABET)
    assert values(platform, column) == values(platform, column, entity="Wellbore") == (stated[0][0],)


def test_positions_agree_within_a_tolerance_and_move_as_a_pair(platform):
    for source, position in zip(
        "abc", (at(46.85111, -102.71111), at(46.8, -102.9), at(46.8003, -102.9002)), strict=True
    ):
        load(platform, source, position)

    assert values(platform, *at(0, 0)) == (46.8003, -102.9002)


def test_of_two_positions_in_the_county_the_one_in_the_wells_township_wins(platform):
    load(platform, "a", at(46.85111, -102.31111))
    load(platform, "b", at(46.89, -103.17))
    load(platform, "c", {"TOWNSHIP": "140 N", "RANGE": "99 W", "SECTION": "33"})

    assert values(platform, *at(0, 0), "TOWNSHIP") == (46.89, -103.17, "140N")


def test_an_undated_operator_comes_from_the_list_that_knows_the_status(platform):
    load(platform, "a", {"CURRENT_OPERATOR": "Old Oil", "WELL_NAME": "SMITH     1"})
    load(platform, "b", {"CURRENT_OPERATOR": "New Oil", "STATUS": "A"})

    assert values(platform, "CURRENT_OPERATOR", "WELL_NAME") == ("New Oil", "SMITH 1")


def test_a_value_that_another_source_calls_former_loses_with_all_that_describes_it(platform):
    load(platform, "a", {"CURRENT_OPERATOR": "Old Oil Co", "CURRENT_OPERATOR_CODE": "17"})
    load(platform, "b", {"CURRENT_OPERATOR": "New Oil", "PREVIOUS_OPERATOR": "OLD OIL COMPANY"})

    assert values(platform, "CURRENT_OPERATOR", "CURRENT_OPERATOR_CODE") == ("New Oil", None)


def test_the_date_of_a_status_is_a_stated_date(platform):
    load(platform, "a", {"STATUS": "A"}, as_of="2019-01-01")
    load(platform, "b", {"STATUS": "PA", "STATUS_DATE": "2021-03-04"})

    assert values(platform, "STATUS", "STATUS_DATE") == ("PA", "2021-03-04")


SPUD_EVENT = {"type": "contains", "attribute": "data.FacilityEvents[#].FacilityEventTypeID", "values": ["Spud"]}


@pytest.mark.parametrize(
    "rule",
    [
        (f"{COLUMNS}SPUD_DATE", ["b"]),
        ("data.FacilityEvents", ["b"]),
        ("data.FacilityEvents[*]", {"priorities": ["b"], "andCondition": [SPUD_EVENT]}),
        ("data.FacilityEvents[#].EffectiveDateTime", {"priorities": ["b"], "andCondition": [SPUD_EVENT]}),
    ],
)
@pytest.mark.parametrize("saved_for", ["Well", "Wellbore"])
def test_a_rule_reaches_the_column_and_the_attribute_of_the_well_and_the_wellbore(platform, rule, saved_for):
    load(platform, "a", {"SPUD_DATE": "2016-05-20", "PERMIT_DATE": "2016-02-03"})
    load(platform, "b", {"SPUD_DATE": "2016-07-22"})

    platform.apply(merge_rules(rule, entity=saved_for))

    assert values(platform, "SPUD_DATE") == values(platform, "SPUD_DATE", entity="Wellbore") == ("2016-07-22",)
    days = [
        elements(each, "FacilityEvents", "EffectiveDateTime")
        for each in (*platform.golden(), *platform.golden("Wellbore"))
    ]
    assert [sorted(day[:10] for day in each) for each in days] == [["2016-07-22"], ["2016-02-03", "2016-07-22"]]


def test_each_length_keeps_the_unit_of_the_source_that_gave_it(platform):
    platform.apply({"source": "b", "depthUnit": "metres"})
    load(platform, "a", {"TRUE_VERTICAL_DEPTH": 9000})
    load(platform, "b", {"MEASURED_DEPTH": 3000})

    [wellbore] = platform.golden("Wellbore")

    lengths = elements(wellbore, "VerticalMeasurements", "VerticalMeasurement")
    units = {item["name"]: lengths[int(item["propertyNames"][0].partition("[")[2][0])] for item in wellbore["meta"]}
    assert units == {"ft": 9000, "m": 3000}


def test_a_record_of_another_shape_that_wins_brings_its_columns_with_it(platform):
    load(platform, "a", {"WELL_NAME": "SMITH 1", "SPUD_DATE": "2016-05-20"})
    event = {
        "FacilityEventTypeID": "main:reference-data--FacilityEventType:Spud:",
        "EffectiveDateTime": "2016-07-22T06:00:00Z",
    }
    platform.put(record("own", "corp", "Well", FacilityID="7", FacilityName="Smith No. 1", FacilityEvents=[event]))
    platform.apply(merge_rules(("data.*", ["corp"]), entity="Well"))
    ids = [id for each in platform.golden() for id in parent_ids(each)]

    platform.http("POST", "/data-mastering/v1/decisions", {"type": "same", "recordIds": ids, "reason": "one well"})
    platform.settle()

    [well] = platform.golden()
    columns = well["data"]["ExtensionProperties"]
    assert (columns["WELL_NAME"], columns["SPUD_DATE"], columns["API10"]) == ("Smith No. 1", "2016-07-22", API)
    assert well["data"]["FacilityEvents"] == [event]


CELLS = {
    "API": [API, f"{API}0000", f"{API}0100", f"{API}0101"],
    "WELL_NAME": ["", "SMITH", "SMITH 1", "JONES 2"],
    "WELL_NUMBER": ["", "1", "2"],
    "CURRENT_OPERATOR": ["", "Acme", "ACME INC", "Bolt"],
    "CURRENT_OPERATOR_CODE": ["", "7"],
    "STATUS": ["", "A", "Producing", "PA"],
    "STATUS_DATE": ["", "2021-03-04"],
    "SPUD_DATE": ["", "2016-05-20", "2016-05-21", "2091-01-01"],
    "MEASURED_DEPTH": ["", 9000, 9003, 19800],
    "FIELD": ["", "BELL", "Bell"],
}


@pytest.fixture(scope="module")
def contributors(tmp_path_factory):
    """Wells and Wellbores, from rows with many mixtures of the cells. Each row has a source of its own."""
    chance, platform = random.Random(1), Platform(tmp_path_factory.mktemp("rows"))
    rows = [{name: chance.choice(cells) for name, cells in CELLS.items()} for _ in range(40)]
    audit = {"PROJECT_NAME": "", "__RECORD_SOURCE": "test", "__SOFT_DELETE": "false"}
    keyed = [
        {**row, **audit, "CHOSEN_ID": n, "DATASOURCE": "abc"[n % 3], "__UPDATED_AT": f"202{3 + n % 2}-01-01"}
        for n, row in enumerate(rows)
    ]
    platform.load(table(*keyed))
    records, book = platform.services.records, platform.services.rules.current()
    yield {
        entity: (
            [records.live([id])[id] for master in platform.golden(entity) for id in parent_ids(master)],
            book.for_master(platform.golden(entity)[0]).merging,
        )
        for entity in ("Well", "Wellbore")
    }
    platform.close()


@settings(max_examples=300)
@given(st.sampled_from(["Well", "Wellbore"]), st.lists(st.integers(0, 39), min_size=1, max_size=4, unique=True))
def test_explain_and_every_order_give_one_record_whose_columns_are_its_attributes(contributors, entity, picked):
    records, rules = contributors[entity]
    group = [records[each] for each in picked]

    data = merge_values(group, rules).data

    assert merge_values(group, rules, explain=True).data == data
    assert all(merge_values(each, rules).data == data for each in itertools.islice(itertools.permutations(group), 1, 4))
    columns, golden = data["ExtensionProperties"], {"data": data}
    assert [day[:10] for day in elements(golden, "FacilityEvents", "EffectiveDateTime")] == list(
        filter(None, [columns.get("SPUD_DATE")])
    )
    assert data.get("FacilityName", "") == full_name(columns.get("WELL_NAME", ""), columns.get("WELL_NUMBER", ""))
    assert ("CurrentOperatorID" in data) == ("CURRENT_OPERATOR" in columns)
