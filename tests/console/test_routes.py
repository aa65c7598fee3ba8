"""The routes under /api/console/v1."""

import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onewell.api.routes import console_wells
from onewell.console.editing import format_json
from tests.support.platform import record

BASE = "/api/console/v1"
SECRET = ["data.secret@main.onewell.local"]


@pytest.fixture
def wells(platform):
    platform.load("API,Name,Lat,Lon\n3305300001,SMITH 1H,48.1,-103.2\n3305300002,SMITH 10H,,\n", source="state")
    platform.load("API,Name,Operator\n3305300001,OLD JONES 1,Acme\n", source="vendor")
    return platform


def named(client, route, key=None):
    body = client.http("GET", f"{BASE}/{route}", key=key).body
    return sorted(dict(zip(body["fields"], row, strict=True))["name"] for row in body["rows"])


def test_positions_list_every_well_with_or_without_one(wells):
    body = wells.http("GET", f"{BASE}/positions").body

    assert sorted(row[1:] for row in body["rows"]) == [
        ["SMITH 10H", "3305300002", 1, None, None],
        ["SMITH 1H", "3305300001", 2, -103.2, 48.1],
    ]
    assert [body["idPrefix"] + row[0] for row in body["rows"]] == [each["id"] for each in wells.golden()]


@pytest.mark.parametrize("coordinates", [[500, 48], ["-103", "48"], [[1, 2], [3, 4]], [1], "here"])
def test_a_broken_position_counts_as_none(platform, coordinates):
    location = {"Wgs84Coordinates": {"features": [{"geometry": {"coordinates": coordinates}}]}}
    platform.put(record("a", "corp", FacilityID="1", SpatialLocation=location, ExtensionProperties="text"))

    assert [row[-2:] for row in platform.http("GET", f"{BASE}/positions?entity=Wellbore").body["rows"]] == [[None] * 2]


def test_pages_of_positions_end_even_where_the_caller_may_read_nothing(wells, monkeypatch):
    monkeypatch.setattr(console_wells, "_ON_A_PAGE", 1)

    for key, sizes in ((None, [1, 1, 0]), (wells.key("viewer", SECRET), [0, 0, 0])):
        pages = [wells.http("GET", f"{BASE}/positions", key=key).body]
        while cursor := pages[-1]["cursor"]:
            pages.append(wells.http("GET", f"{BASE}/positions?cursor={quote(cursor)}", key=key).body)
        assert [len(page["rows"]) for page in pages] == sizes


@pytest.mark.parametrize(
    ("what", "found"),
    [
        ("smith 1", ["SMITH 10H", "SMITH 1H"]),
        ("jones", ["SMITH 1H"]),
        ("33-053-00002-00-00", ["SMITH 10H"]),
        ("33-053-000", ["SMITH 10H", "SMITH 1H"]),
        ("brown", []),
        ("?", []),
    ],
)
def test_a_well_is_found_once_by_any_sources_name_or_number_or_their_start(wells, what, found):
    assert named(wells, f"search?what={quote(what)}") == found


@pytest.mark.parametrize("route", ["positions", "search?what=smith"])
def test_a_well_is_listed_if_the_caller_may_read_one_of_its_contributors(wells, route):
    wells.apply({"source": "vendor", "acl": {"viewers": SECRET, "owners": SECRET}})

    assert named(wells, route, wells.key("viewer")) == ["SMITH 10H", "SMITH 1H"]
    assert named(wells, route, wells.key("viewer", SECRET)) == (["OLD JONES 1"] if route == "positions" else [])
    assert named(wells, route) == ["SMITH 10H", "SMITH 1H"]


def test_every_listed_document_but_the_system_rules_can_be_applied_as_it_is(wells):
    listed = wells.http("GET", f"{BASE}/documents").body["results"]
    before = wells.rows()

    wells.apply(*(json.loads(each["text"]) for each in listed if each["source"] != "system"))

    assert {each["type"] for each in listed} == {"match", "mapping", "source"}
    assert wells.http("GET", f"{BASE}/documents").body["results"] == listed
    assert wells.rows() == before


def test_only_an_admin_is_told_which_sources_there_are(wells):
    listed = wells.http("GET", f"{BASE}/documents", key=wells.key("steward")).body["results"]

    assert {each["type"] for each in listed} == {"match", "mapping"}


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    )
)
def test_laying_a_document_out_changes_no_value(value):
    assert json.dumps(json.loads(format_json(value))) == json.dumps(value)


def test_a_pin_has_its_columns_type(platform):
    pinned = platform.http("GET", f"{BASE}/pin?column=MEASURED_DEPTH&text=12,500").body

    assert pinned == {"attribute": "data.ExtensionProperties.MEASURED_DEPTH", "value": 12500}
