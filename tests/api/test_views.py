"""A restricted source names open wells, and viewers see those wells as if it were not there."""

import json
import re
from contextlib import closing

import pytest

from tests.api.test_leaks import CLOSED, MASTERING, requests
from tests.auth.test_access import EVERY_ROUTE, LICENSED, PUBLIC
from tests.support.platform import Platform, match_rules, merge_rules, record

RECORDS, EXPORT = "/api/storage/v2/records", "/api/wells/v1/export"
MARKER, SOURCE = "ZEBRAFISH", "scoutco"
TRACES = re.compile(f"{MARKER}|{SOURCE}|licensed|31337|47\\.97531|1931-", re.IGNORECASE)

OPEN = """API,Name,Operator,Field,County,State,Play,Status,Lat,Lon
3305300001,SMITH 1H,Acme Oil,Elm,McKenzie,ND,Bakken,Active,47.9753,-103.2
3305300002,JONES 2,Acme Oil,Elm,McKenzie,ND,Bakken,Plugged,47.8,-103.3
3305300003,BROWN 3,Bolt Gas,Oak,McKenzie,ND,,Active,47.7,-103.4
"""
# The first two rows are open wells. The third shares only an operator and places with them.
RESTRICTED = f"""API,Name,Operator,Field,County,State,Play,Basin,Status,Lat,Lon,Spud Date,Total Depth
3305300001,{MARKER} 1H,{MARKER} OIL,{MARKER},{MARKER},ND,{MARKER},{MARKER},{MARKER},47.97531,-103.2,1931-02-03,31337
330530000201,{MARKER} 2,{MARKER} OIL,{MARKER},{MARKER},ND,{MARKER},{MARKER},{MARKER},47.97531,-103.3,1931-02-03,31337
3305300009,{MARKER} 9,BOLT GAS,OAK,McKenzie,ND,Bakken,{MARKER},{MARKER},47.97531,-103.5,1931-02-03,31337
"""
LICENCE = {
    "source": SOURCE,
    "acl": CLOSED,
    "legal": {"legaltags": [f"main-{SOURCE}"], "otherRelevantDataCountries": ["US"]},
}
PREFERENCE = merge_rules(("data.*", [SOURCE, "state"]), entity="Well")


def load_restricted(platform, rows=RESTRICTED):
    platform.apply(LICENCE, PREFERENCE)
    platform.load(rows, f"{SOURCE}.csv", source=SOURCE)


@pytest.fixture(params=["open first", "restricted first"])
def both(request, platform):
    steps = [lambda: platform.load(OPEN, "state.csv", source="state"), lambda: load_restricted(platform)]
    for step in steps if request.param == "open first" else reversed(steps):
        step()
    return platform


@pytest.fixture
def viewer(platform):
    return platform.key("viewer", [PUBLIC])


def explain(platform, what="3305300001", key=None):
    results = platform.http("GET", f"/api/wells/v1/explain?what={what}", key=key).body["results"]
    return next(each for each in results if each["entity"] == "Well")


def history(platform, id, key=None):
    versions = platform.http("GET", f"{RECORDS}/versions/{id}", key=key).body["versions"]
    return [platform.http("GET", f"{RECORDS}/{id}/{version}", key=key).body for version in versions]


def names(records):
    return [each["data"]["FacilityName"] for each in records]


def override(platform, record_id, value, attribute="data.FacilityName"):
    body = {"type": "override", "recordIds": [record_id], "attribute": attribute, "value": value, "reason": "checked"}
    decision = platform.http("POST", f"{MASTERING}/decisions", body).body
    platform.settle()
    return decision


def exports(platform, key):
    """Every export, without its random ids and its times."""
    queries = [f"entity={each}" for each in ("Well", "Wellbore", "Organisation", "Field", "Basin")]
    found = {}
    for query in (*queries, *(f"{each}&crosswalk=true" for each in queries)):
        results = platform.http("GET", f"{EXPORT}?{query}", key=key).body["results"]
        texts = (
            json.dumps({name: each[name] for name in each if not name.endswith("Time")}, sort_keys=True)
            for each in results
        )
        found[query] = sorted(re.sub(r"wke-[0-9a-f]{32}|\b\d{16}\b", "", text) for text in texts)
    return found


def test_a_viewer_sees_no_trace_of_a_restricted_source_and_loses_nothing_to_it(both, viewer, tmp_path):
    override(both, explain(both)["decisionRecordId"], f"{MARKER} 1H")
    headers = {each.style.partition_header: "main" for each in EVERY_ROUTE}
    asked = [each for each in requests(both) if not TRACES.search(f"{each[2]} {each[3]}".replace(MARKER[:4], ""))]

    def routes_with_traces(key):
        reading = (each for each in asked if each[1] == "GET" or each[0].startswith(("query", "get_", "fetch_")))
        replies = ((name, both.http(method, url, body, key, headers).body) for name, method, url, body in reading)
        return {name for name, reply in replies if TRACES.search(json.dumps(reply))}

    assert routes_with_traces(viewer) == set()
    assert routes_with_traces(both.key("viewer", [PUBLIC, LICENSED])) >= {
        *("get_record", "get_version", "get_records", "fetch_records", "query", "query_with_cursor", "export"),
        *("explain", "find_and_explain", "get_links", "list_decisions", "get_merge_rules", "list_documents"),
        *("list_positions", "search_wells"),
    }
    with closing(Platform(tmp_path / "alone")) as alone:
        alone.load(OPEN, "state.csv", source="state")
        expected = exports(alone, alone.key("viewer", [PUBLIC]))
    assert len(expected["entity=Well"]) == 3
    assert exports(both, viewer) == expected


def test_a_caller_who_may_read_every_contributor_gets_the_stored_record(both):
    assert exports(both, both.key("viewer", [PUBLIC, LICENSED])) == exports(both, None)


def test_a_caller_who_may_read_only_the_restricted_source_gets_its_values_alone(both):
    explained = explain(both, key=both.key("viewer", [LICENSED]))

    assert explained["masterId"] == explain(both)["masterId"]
    assert [each["source"] for each in explained["contributors"]] == [SOURCE]


def test_references_lead_to_records_that_the_viewer_may_read(both, viewer):
    wells = both.http("GET", f"{EXPORT}?entity=Wellbore", key=viewer).body["results"]
    references = set(re.findall(r'"(main:master-data--[^"]+):"', json.dumps([each["data"] for each in wells])))

    assert {"Well", "Organisation", "Field"} <= {each.split(":")[1].partition("--")[2] for each in references}
    assert {both.http("GET", f"{RECORDS}/{id}", key=viewer).status for id in references} == {200}


def test_search_matches_sorts_and_counts_by_the_viewers_values(both, viewer):
    def found(query=None, key=viewer, **fields):
        body = {"kind": "*:wke:master-data--Well:*", "query": query, "trackTotalCount": True, **fields}
        page = both.http("POST", "/api/search/v2/query", body, key).body
        assert page["totalCount"] == len(page["results"])
        return names(page["results"])

    for query in (MARKER, f"data.FacilityName:{MARKER}", "_exists_:data.FacilityEvents", f"legal.legaltags:{SOURCE}"):
        assert (found(query), len(found(query, key=None))) == ([], 3)
    assert found("data.FacilityName:smith") == ["SMITH 1H"]
    assert found(sort={"field": ["data.FacilityName"], "order": ["DESC"]}) == ["SMITH 1H", "JONES 2", "BROWN 3"]
    assert found("NOT _exists_:modifyTime AND _exists_:createTime AND data.FacilityName:smith") == ["SMITH 1H"]


def test_a_restricted_name_or_id_finds_nothing(both, viewer):
    hidden = next(each for each in explain(both)["contributors"] if each["source"] == SOURCE)
    [raw] = both.http("GET", f"{RECORDS}/{hidden['id']}").body["ancestry"]["parents"]

    for what in (MARKER, f"{MARKER} 1H", "3305300009", hidden["id"], raw):
        assert both.http("GET", f"/api/wells/v1/explain?what={what}", key=viewer).status == 404
        assert both.http("GET", f"/api/console/v1/search?what={what}", key=viewer).body["rows"] == []
    assert both.http("GET", f"{MASTERING}/links/{hidden['id']}", key=viewer).status == 403


def test_restricted_loads_change_nothing_in_a_viewers_records_or_their_history(platform, viewer):
    platform.load(OPEN, "state.csv", source="state")
    platform.apply(PREFERENCE)

    def seen():
        search = {"kind": "*:*:master-data--*:*", "limit": 1000}
        records = platform.http("POST", "/api/search/v2/query", search, viewer).body["results"]
        return [(each, history(platform, each["id"], viewer)) for each in records]

    before = seen()
    load_restricted(platform)
    load_restricted(platform, RESTRICTED.replace(" 1H", " 1HR"))
    decision = override(platform, explain(platform)["decisionRecordId"], f"{MARKER} 1HR")
    platform.http("DELETE", f"{MASTERING}/decisions/{decision['id']}")
    platform.settle()

    assert seen() == before
    assert len(history(platform, explain(platform)["masterId"])) == 5


def test_a_viewers_history_has_each_open_change_even_if_a_restricted_value_outranks_it(both, viewer):
    id, record_id = (explain(both)[name] for name in ("masterId", "decisionRecordId"))

    both.load(OPEN.replace("SMITH", "SMYTH"), "state.csv", source="state")
    decision = override(both, record_id, "SMYTHE 1H")
    both.http("DELETE", f"{MASTERING}/decisions/{decision['id']}")
    both.settle()

    versions = history(both, id, viewer)
    assert names(versions) == ["SMITH 1H", "SMYTH 1H", "SMYTHE 1H", "SMYTH 1H"]
    assert versions[-1] == both.http("GET", f"{RECORDS}/{id}", key=viewer).body
    assert {each["createTime"] for each in versions} == {versions[0]["createTime"]}


def test_an_override_that_copies_a_restricted_value_is_pinned_on_its_contributor(both, viewer):
    ids = {each["source"]: each["id"] for each in explain(both)["contributors"]}

    typed = override(both, explain(both)["decisionRecordId"], "Rig 7", "data.Rig")
    copied = override(both, ids["state"], f"{MARKER.lower()} 1h")

    assert (typed["recordIds"], copied["recordIds"]) == ([ids["state"]], [ids[SOURCE]])
    data = both.http("GET", f"{RECORDS}/{explain(both)['masterId']}", key=viewer).body["data"]
    assert (data["Rig"], data["FacilityName"]) == ("Rig 7", "SMITH 1H")


def test_a_reason_does_not_lead_through_a_hidden_record(platform, viewer):
    platform.apply(match_rules("Corp", ["Rig"]))
    platform.put(
        record("a", "Gov", FacilityID="1"),
        {**record("bridge", SOURCE, FacilityID="1", Rig="R"), "acl": CLOSED},
        record("b", "Corp", Rig="R"),
    )

    explained = platform.http("GET", f"{MASTERING}/explain/main:master-data--Wellbore:a", key=viewer).body

    assert [each["reason"] for each in explained["contributors"]] == [
        "no rule links it directly to the other contributors"
    ] * 2


@pytest.mark.parametrize(("open_name", "cases"), [("X", 1), ("Y", 0)])
def test_a_case_is_shown_only_if_the_readable_records_alone_would_cause_it(platform, viewer, open_name, cases):
    platform.apply(match_rules("Corp", ["FacilityName"]))
    platform.put(
        {**record("a", SOURCE, FacilityID="1", FacilityName="X"), "acl": CLOSED},
        record("g1", "Gov", FacilityID="1", FacilityName=open_name),
        record("g2", "Gov", FacilityID="2", FacilityName="X"),
        record("c", "Corp", FacilityName="X"),
    )

    shown = platform.cases(viewer)

    assert (len(platform.cases()), len(shown)) == (1, cases)
    assert all([each["source"] for each in case["candidateRecords"]] == ["Gov", "Gov"] for case in shown)
