import subprocess
import sys

import pytest

from tests.support.platform import ACL, raw, record

WELLS = "osdu:wks:master-data--Well:1.*.*"


@pytest.fixture
def wells(platform):
    platform.put(
        record("a", "Gov", "Well", {"scope.id": "Big Field"}, FacilityID="1", FacilityName="Troll A-1 H", Depth=-12.5),
        record(
            "b", "Gov", "Well", FacilityID="2", FacilityName="TROLL B", NameAliases=[{"AliasName": "15/9-F"}], Depth=3
        ),
        record("c", "Corp", "Well", FacilityID="2", FacilityName="Trollheim", Note="old troll"),
        raw("d", FacilityName="Troll"),
    )
    return platform


def search(platform, query=None, kind=WELLS, route="query", key=None, **fields):
    return platform.http("POST", f"/api/search/v2/{route}", {"kind": kind, "query": query, **fields}, key)


def names(answer):
    return "".join(each["id"].split(":")[2] for each in answer.body["results"])


QUERIES = {
    "": "abc",
    "*": "abc",
    "troll": "abc",
    "data.FacilityName:troll": "ab",
    "data.facilityname:troll": "",
    "data.FacilityName:troll*": "abc",
    'data.FacilityName:"troll a 1"': "a",
    'data.FacilityName:"a troll"': "",
    'data.FacilityName.keyword:"TROLL B"': "b",
    'data.FacilityName.keyword:"troll b"': "",
    "data.FacilityName.keyword:TROLL*": "b",
    "data.NameAliases.AliasName:15\\/9\\-F": "b",
    "data.FacilityID:(1 OR 3)": "a",
    "data.FacilityID:1 data.Source:corp": "ac",
    "data.FacilityID:2 AND NOT data.Source:corp": "b",
    "data.FacilityID:2 NOT data.Source:corp": "b",
    "(data.FacilityID:1 OR data.FacilityID:2) AND data.Source:Gov": "ab",
    "NOT _exists_:data.Depth": "c",
    'data.Depth:"-12.5" OR data.Depth:3.0': "ab",
    "data.Depth:12": "",
    'id:"main:master-data--Well:b"': "b",
    "id:main\\:master-data--Well\\:B": "",
    'tags.scope.id:"Big Field"': "a",
    "tags.scope.id:Big": "",
    'namespace:"osdu:wks" AND type:master-data--Well AND data.FacilityID:1': "a",
}


def test_queries(wells):
    assert {query: names(search(wells, query)) for query in QUERIES} == QUERIES


def test_kinds_take_wildcards_in_any_case_and_golden_records_are_found_by_their_own_values(wells):
    golden = "osdu:wke:*:*"
    wells.decide("override", "a", entity="Well", attribute="data.FacilityName", value="Pinned")

    assert names(search(wells, "data.FacilityName:troll", ["ACME:*:*:*", "*:wks:*--well:1.0.*"])) == "abd"
    assert [
        search(wells, f"data.FacilityName:{word}", golden).body["totalCount"]
        for word in ("trollheim", "pinned", "troll")
    ] == [1, 1, 0]


@pytest.mark.parametrize(
    "fields",
    [
        *(
            {"query": each}
            for each in (
                "a:[1 TO 2]",
                "a:>1",
                "a~2",
                "nested(data.X, (a:b))",
                "a:*b",
                "a:b?",
                "a:/b/",
                "a && b",
                "(a",
                "id:a:b:c",
                "(" * 99 + "a" + ")" * 99,
            )
        ),
        {"spatialFilter": {"field": "x"}},
        {"aggregateBy": "kind"},
        {"kind": "osdu:wks"},
        {"limit": 1001},
        {"offset": 9995},
        {"sort": {"field": ["id"], "order": []}},
        {"route": "query_with_cursor", "cursor": "nonsense"},
    ],
    ids=str,
)
def test_what_is_not_supported_is_refused(platform, fields):
    assert search(platform, **fields).status == 400


def test_results_are_sorted_paged_and_narrowed(wells):
    by_depth = {"field": ["data.Depth"], "order": ["desc"]}

    answer = search(wells, sort=by_depth, offset=1, limit=1, returnedFields=["id", "data.Depth"])

    assert names(search(wells, sort=by_depth)) == "bac"
    assert answer.body == {
        "results": [{"id": "main:master-data--Well:a", "data": {"Depth": -12.5}}],
        "aggregations": [],
        "phraseSuggestions": [],
        "totalCount": 3,
    }


def test_only_live_readable_records_are_found_or_counted(wells):
    wells.delete("a", "Well")
    wells.put(
        {**record("b", "Gov", "Well", FacilityID="2"), "acl": {role: ["data.other@main.onewell.local"] for role in ACL}}
    )
    viewer = wells.key("viewer", ACL["viewers"])

    assert (names(search(wells, key=viewer)), search(wells, key=viewer).body["totalCount"]) == ("c", 1)
    assert names(search(wells, key=viewer, queryAsOwner=True)) == ""
    [golden] = search(wells, kind="*:wke:*:*", key=viewer).body["results"]
    assert golden["data"]["Source"] == "Corp"


def pages(platform, query, **fields):
    cursor, found = None, []
    while True:
        answer = search(platform, query, route="query_with_cursor", cursor=cursor, **fields)
        found.append(names(answer))
        if not (cursor := answer.body["cursor"]):
            return found


def test_a_cursor_goes_through_everything_sorted_or_not(wells):
    assert pages(wells, "troll", limit=2) == ["ab", "c"]
    assert pages(wells, "troll", limit=2, sort={"field": ["id"], "order": ["DESC"]}) == ["cb", "a"]


def test_a_scan_past_the_limit_is_refused_but_the_index_and_the_cursor_still_serve(wells, monkeypatch):
    monkeypatch.setattr("onewell.reporting.search.MAX_SCANNED", 2)

    assert "query_with_cursor" in search(wells, "data.Note:old").body["message"]
    assert names(search(wells, "data.FacilityName:trollheim")) == "c"
    assert pages(wells, "data.Note:old") == ["", "c"]


def test_the_first_search_uses_the_parser_tables_that_luqum_ships():
    code = """
import ply.yacc
del ply.yacc.LRGeneratedTable
from onewell.reporting.search_query import compile_query
compile_query("a AND b")
"""

    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True)
