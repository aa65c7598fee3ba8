"""Standard statuses, operators, states and counties, and the aliases that users add."""

import csv
import io
import json
from pathlib import Path

import pytest

from onewell.wells.companies import company_key
from tests.api.test_views import LICENCE, SOURCE
from tests.auth.test_access import PUBLIC
from tests.merging.test_well_values import explained
from tests.support.files import workbook

ALIASES = "/api/wells/v1/aliases"
WELLS = """API,Well Name,Operator,Status
3308999901,A 1,Acme Oil & Gas Inc.,ZZ
3308999902,A 2,"ACME OIL AND GAS, L.L.C.",IA
2508399903,A 3,Bolt Energy,IA
3500399904,A 4,Cole Ltd,AC
"""


def column(platform, name):
    return [row.get(name) for row in sorted(platform.rows(), key=lambda row: row["WELL_NAME"])]


def add(platform, *rows, key=None):
    answer = platform.http("POST", ALIASES, list(rows), key)
    platform.settle()
    return answer


@pytest.mark.parametrize(
    "spellings",
    [
        ["XYZ Energy Inc.", "XYZ ENERGY, INC", "XYZ Energy", "xyz energy incorporated", "ＸＹＺ Energy"],  # noqa: RUF001
        ["Elk Oil & Gas Corp", "ELK OIL AND GAS CORPORATION", "The Elk Oil&Gas Company, L.P.", "Elk Oil and Gas ULC"],
        ["P\u00e9trole Exemple", "Pe\u0301trole Exemple", "PETROLE EXEMPLE S.A."],
        ["Brønn Olje A/S", "BRONN OLJE AS"],
        ["J.M. Example & Co.", "J M Example", "JM EXAMPLE L L C"],
    ],
)
def test_the_spellings_of_one_company_share_a_key(spellings):
    assert len(set(map(company_key, spellings))) == 1


def test_companies_that_differ_by_more_than_their_legal_form_stay_apart():
    names = ["Elk Oil", "Elk Gas", "Elk Oil II LLC", "Elk Oil USA", "Inc", "Co", "Elk", "???"]

    assert len(set(map(company_key, names))) == len(names)


def test_a_status_is_read_by_its_regulator_and_an_operator_by_its_organisation(platform):
    platform.load(WELLS)

    assert column(platform, "STANDARD_STATUS") == [None, "Inactive", "Injecting", "Unplugged"]
    states = {each["data"]["FacilityName"]: each["data"].get("FacilityStates") for each in platform.golden()}
    assert (states["A 3"][0]["FacilityStateTypeID"].split(":")[2], states["A 4"]) == ("Active", None)
    assert len(set(column(platform, "STANDARD_OPERATOR"))) == len(platform.golden("Organisation")) == 3
    assert column(platform, "STANDARD_OPERATOR")[0] == "ACME OIL AND GAS, L.L.C."


def test_the_state_and_county_have_standard_names_and_are_filled_from_the_api_number(platform):
    platform.load(
        "API,Well Name,State,County\n3305399901,A,,MCK\n3308999901,B,North Dakota,\n"
        ",C,montana,RICHLAND COUNTY\n,D,Alberta,Vulcan\n"
    )

    assert column(platform, "STATE") == ["ND", "ND", "MT", "AB"]
    assert column(platform, "COUNTY") == ["McKenzie", "Stark", "Richland", "Vulcan"]


def test_stored_wells_follow_aliases_and_parents_as_they_are_added_and_removed(platform):
    platform.load(WELLS)
    before = platform.rows()

    add(
        platform,
        {"STATUS": "zz", "STANDARD_STATUS": "suspended"},
        {"STATUS": "IA", "STATE": "Montana", "STANDARD_STATUS": "Active"},
        {"OPERATOR": "BOLT ENERGY LLC", "STANDARD_OPERATOR": "Acme Oil & Gas"},
        {"OPERATOR": "Acme Oil and Gas", "PARENT_OPERATOR": "Acme Holdings"},
        {"OPERATOR": "Acme Holdings Inc", "PARENT_OPERATOR": "Zenith"},
    )

    assert column(platform, "STANDARD_STATUS") == ["Suspended", "Inactive", "Active", "Unplugged"]
    assert column(platform, "STANDARD_OPERATOR") == [*["Acme Oil & Gas"] * 3, "Cole Ltd"]
    assert column(platform, "PARENT_OPERATOR") == [*["Zenith"] * 3, None]
    assert "onewell aliases" in explained(platform, "PARENT_OPERATOR", what="2508399903")["rule"]

    listed = platform.http("GET", ALIASES).body["results"]
    add(platform, *({name: "" if "_" in name else text for name, text in row.items()} for row in listed))
    assert (platform.rows(), platform.http("GET", ALIASES).body["results"]) == (before, [])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"STATUS": "X", "STANDARD_STATUS": "Busy"}, "use one of Active, Injecting"),
        ({"STATUS": "X", "STATE": "Narnia", "STANDARD_STATUS": "Active"}, "is not a US state"),
        ({"STANDARD_OPERATOR": "Acme"}, "OPERATOR: is required"),
        ({"OPERATOR": "ACME INC", "PARENT_OPERATOR": "Cole"}, "an earlier row gives 'Bolt'"),
        ({"OPERATOR": "Bolt", "PARENT_OPERATOR": "Acme"}, "lead back to it"),
        ({"OPERATOR": 7, "PARENT_OPERATOR": "Acme"}, "must be text"),
    ],
)
def test_a_bad_row_refuses_its_whole_sheet(platform, row, message):
    answer = add(
        platform, {"OPERATOR": "Acme", "PARENT_OPERATOR": "Bolt"}, {"STATUS": "Q", "STANDARD_STATUS": "Active"}, row
    )

    assert answer.status == 400
    assert message in json.dumps(answer.body)
    assert platform.http("GET", ALIASES).body["results"] == []


def test_a_restricted_sources_spelling_and_parent_stay_out_of_a_viewers_wells(platform):
    platform.apply(LICENCE)
    platform.load("API,Operator\n3308999901,Hidden Oil\n3308999902,ACME OIL LLC\n", source=SOURCE, as_of="2024-01-01")
    platform.load("API,Operator\n3308999901,Acme Oil\n", source="state")
    add(platform, {"OPERATOR": "Hidden Oil", "PARENT_OPERATOR": "Hidden Holdings"})
    viewer = platform.key("viewer", [PUBLIC])

    [seen] = platform.http("GET", "/api/wells/v1/export", key=viewer).body["results"]

    assert sorted(row["STANDARD_OPERATOR"] for row in platform.rows()) == ["ACME OIL LLC", "Hidden Oil"]
    assert seen["data"]["ExtensionProperties"]["STANDARD_OPERATOR"] == "Acme Oil"
    assert explained(platform, "STANDARD_OPERATOR", key=viewer)["value"] == "Acme Oil"
    assert "Hidden" not in json.dumps(seen)
    assert platform.http("GET", ALIASES, key=viewer).status == 403


def test_the_example_sheet_does_what_the_manual_says(onewell):
    examples = Path(__file__).parents[2] / "examples"

    assert onewell("aliases", examples / "aliases.csv") == "Aliases changed: 1 of statuses, 2 of operators.\n"


def test_the_warning_of_an_unknown_status_names_the_command_that_ends_it(onewell):
    wells = onewell.write("wells.csv", WELLS)
    assert "'ZZ'" in (summary := onewell("load", wells, "--source", "state"))
    assert "onewell aliases" in summary
    key = onewell("key", "create", "--role", "admin").strip()
    (onewell.folder / "statuses.xlsx").write_bytes(
        workbook(codes=[["Status", "Standard Status", "Note"], ["ZZ", "Suspended", "ours"]])
    )

    with onewell.serving() as url:
        assert "1 of statuses" in onewell("aliases", "statuses.xlsx", ONEWELL_URL=url, ONEWELL_KEY=key)
    onewell("aliases", onewell.write("operators.csv", "Operator,Parent\nCole,=Zenith\n"))

    rows = {row["WELL_NAME"]: row for row in csv.DictReader(io.StringIO(onewell("export")))}
    assert (rows["A 1"]["STANDARD_STATUS"], rows["A 4"]["PARENT_OPERATOR"]) == ("Suspended", "'=Zenith")
    assert "unchanged" in onewell("aliases", onewell.write("listed.csv", onewell("aliases")))
    bad = onewell.write("bad.csv", "STATUS,STANDARD_STATUS\nQ,Active\nR,Busy\n")
    assert "bad.csv, line 3, STANDARD_STATUS" in onewell("aliases", bad, status=2)
