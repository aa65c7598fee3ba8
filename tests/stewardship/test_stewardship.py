import pytest
from pydantic import TypeAdapter

from onewell.mastering.preview_report import PreviewReport
from onewell.records.repository import RecordDraft
from tests.support.platform import ACL, header_row, match_rules, merge_rules, record, table

BASE = "/data-mastering/v1"
KIND = "osdu:wks:master-data--Wellbore:1.*.*"
LICENSED = "data.licensed@main.onewell.local"


def id_of(name):
    return f"main:master-data--Wellbore:{name}"


@pytest.fixture
def undecided(platform):
    """Corp's c is named like both of Gov's, and v is the same as g1."""
    platform.apply(match_rules("Corp", ["FacilityName"]))
    platform.put(
        record("g1", "Gov", FacilityID="1", FacilityName="X", Depth=100),
        record("g2", "Gov", FacilityID="2", FacilityName="X"),
        record("c", "Corp", FacilityName="X"),
        record("v", "Vendor", FacilityID="1", Depth=101, Rig="R"),
    )
    return platform


def run_job(platform, route, body):
    started = platform.http("POST", f"{BASE}/{route}", body)
    assert started.status == 202, started.body
    url = f"{BASE}/jobs/{started.body['correlationId']}"
    assert platform.http("GET", url).body["state"] == "running"
    platform.settle()
    return platform.http("GET", url).body


def test_links_give_the_master_and_each_values_contributor(undecided):
    master = undecided.masters()["g1 v"]

    links = undecided.http("GET", f"{BASE}/links/{id_of('v')}").body

    assert links == undecided.http("GET", f"{BASE}/links/{master['id']}").body
    assert [f"{each['id']}:{each['version']}" for each in links["contributors"]] == master["ancestry"]["parents"]
    assert (links["masterId"], links["provenance"]["data.Depth"], links["provenance"]["data.Rig"]) == (
        master["id"],
        id_of("g1"),
        id_of("v"),
    )
    assert undecided.http("GET", f"{BASE}/links/{id_of('nobody')}").status == 404


def test_for_a_raw_id_the_kind_chooses_the_master(platform):
    platform.load("API\n3305300001\n")
    [well], [wellbore] = platform.golden(), platform.golden("Wellbore")
    [raw_id] = platform.http("GET", "/api/storage/v2/query/records?kind=onewell:ingest:well-header:1.0.0").body[
        "results"
    ]

    assert platform.http("GET", f"{BASE}/links/{raw_id}").body["masterId"] == well["id"]
    assert platform.http("GET", f"{BASE}/links/{raw_id}?kind={KIND}").body["masterId"] == wellbore["id"]


def test_explain_gives_the_reasons_and_the_values_that_lost(undecided):
    answer = undecided.http("GET", f"{BASE}/explain/{id_of('g1')}").body

    depth = next(each for each in answer["attributes"] if each["path"] == "data.Depth")
    assert (depth["value"], depth["source"], [(each["source"], each["value"]) for each in depth["lost"]]) == (
        100,
        "Gov",
        [("Vendor", 101)],
    )
    assert answer["contributors"][0]["reason"] == "it agrees with Vendor on data.FacilityID = 1"


@pytest.mark.parametrize(
    ("first", "second", "together", "reason"),
    [("g1", "v", True, "priority 1"), ("g1", "g2", False, "no match rule"), ("c", "g2", False, "review case")],
)
def test_explain_says_why_and_why_not(undecided, first, second, together, reason):
    answer = undecided.http("GET", f"{BASE}/explain/{id_of(first)}?other={id_of(second)}").body

    assert answer["together"] is together
    assert reason in answer["reason"]


def test_a_fallbacks_explanation_has_its_rule_values_and_distance(platform):
    platform.load("Name,Lat,Lon\nKESTREL 2H,48,-103\n", source="a")
    platform.load("Name,Lat,Lon\n#2H Kestrel,48.001,-103\n", source="b")

    why = platform.http("GET", f"{BASE}/explain/{platform.golden()[0]['id']}").body["contributors"][0]

    assert why["reason"] == "the fallback 'the same name nearby' links it to b, 111 m apart"
    assert [key.get("metres", key["values"]) for key in why["keys"]] == [111.2, ["2"], ["kestrel # 2 h"]]


@pytest.mark.parametrize(
    ("data", "outcome", "master"),
    [
        ({"Source": "New", "FacilityID": "2"}, "joins", "g2"),
        ({"Source": "New", "FacilityID": "9"}, "founds", None),
        ({"Source": "Corp", "FacilityName": "x"}, "undecided", None),
    ],
)
def test_match_says_where_a_record_would_go_and_stores_nothing(undecided, data, outcome, master):
    before = undecided.masters()

    answer = undecided.http("POST", f"{BASE}/match", {"kind": KIND.replace("*", "0"), "data": data}).body
    undecided.settle()

    assert (answer["outcome"], answer["masterId"]) == (outcome, master and before[master]["id"])
    assert len(answer["candidates"]) == (2 if outcome == "undecided" else 0)
    assert undecided.masters() == before


def test_a_case_lists_its_candidates_and_closes_when_the_doubt_goes(undecided):
    [case], masters = undecided.cases(), undecided.masters()

    assert (case["recordId"], case["candidates"]) == (id_of("c"), [masters["g1 v"]["id"], masters["g2"]["id"]])
    assert undecided.http("GET", f"{BASE}/cases?kind={KIND.replace('bore', '')}").body == {
        "results": [],
        "cursor": None,
    }
    undecided.delete("g2")
    assert (undecided.cases(), undecided.groups()) == ([], ["c g1 v"])


def test_cases_come_in_pages(platform):
    platform.apply(match_rules("Corp", ["N"]))
    platform.put(
        *(
            record(f"{name}{n}", source, N=n, FacilityID=f"{name}{n}")
            for n in range(120)
            for name, source in (("g", "Gov"), ("h", "Gov"), ("c", "Corp"))
        )
    )

    first = platform.http("GET", f"{BASE}/cases").body
    second = platform.http("GET", f"{BASE}/cases?cursor={first['cursor']}").body

    assert (len({each["id"] for each in first["results"] + second["results"]}), second["cursor"]) == (120, None)


@pytest.mark.parametrize(
    ("type", "names", "groups"), [("same", ["c", "g2"], ["c g2", "g1 v"]), ("different", ["c", "g2"], ["c g1 v", "g2"])]
)
def test_a_decision_settles_a_case_until_it_is_undone(undecided, type, names, groups):
    before = undecided.groups()

    decision = undecided.decide(type, *names).body

    assert (undecided.groups(), undecided.cases()) == (groups, [])
    assert decision in undecided.http("GET", f"{BASE}/decisions?recordId={id_of('g2')}").body["results"]
    for each in undecided.http("GET", f"{BASE}/decisions").body["results"]:
        assert undecided.http("DELETE", f"{BASE}/decisions/{each['id']}").status == 204
    undecided.settle()
    assert (undecided.groups(), len(undecided.cases())) == (before, 1)


def test_same_outranks_must_agree_and_outlives_reloads_and_rule_changes(platform):
    strict = match_rules("A", ["FacilityID"], mustAgree=[{"matchKey": "data.FacilityID"}])
    platform.put(record("a", "A", FacilityID="1"), record("b", "A", FacilityID="2"))

    platform.decide("same", "a", "b")
    platform.apply(strict)
    platform.delete("b")
    platform.put(record("b", "A", FacilityID="3"))

    assert platform.groups() == ["a b"]


def test_a_decision_that_contradicts_active_ones_is_409(undecided):
    undecided.decide("same", "c", "g1")
    undecided.decide("different", "g2", "v")
    undecided.decide("same", "g1", "v")
    undecided.decide("override", "c", attribute="data.Depth", value=1)

    assert undecided.decide("different", "c", "v").status == 409
    assert undecided.decide("same", "c", "g2").status == 409
    assert undecided.decide("override", "v", attribute="data.Depth", value=2).status == 409


@pytest.mark.parametrize(
    ("type", "names", "fields", "status"),
    [
        ("same", ["c"], {}, 400),
        ("same", ["c", "c"], {}, 400),
        ("same", ["c", "nobody"], {}, 404),
        ("similar", ["c", "v"], {}, 400),
        ("different", ["c", "v"], {"value": 1}, 400),
        ("override", ["c"], {"attribute": "data.X"}, 400),
        ("override", ["c"], {"attribute": "acl.viewers", "value": 1}, 400),
        ("override", ["c", "v"], {"attribute": "data.X", "value": 1}, 400),
    ],
)
def test_a_bad_decision_is_refused(undecided, type, names, fields, status):
    assert undecided.decide(type, *names, **fields).status == status


def test_an_override_goes_wherever_its_record_goes(undecided):
    override = undecided.decide("override", "v", attribute="data.Depth", value=7).body
    undecided.decide("override", "v", attribute="data.Rig", value=None)
    assert (undecided.masters()["g1 v"]["data"]["Depth"], "Rig" in undecided.masters()["g1 v"]["data"]) == (7, False)
    assert undecided.http("GET", f"{BASE}/links/{id_of('v')}").body["provenance"]["data.Depth"] == override["id"]

    undecided.put(record("v", "Vendor", FacilityID="2"))

    assert (undecided.masters()["g1"]["data"]["Depth"], undecided.masters()["g2 v"]["data"]["Depth"]) == (100, 7)


def test_explain_names_an_overrides_steward_and_compares_each_contributor_with_it(undecided):
    override = undecided.decide("override", "v", attribute="data.Depth", value=101).body

    attributes = undecided.http("GET", f"{BASE}/explain/{id_of('v')}").body["attributes"]

    assert next(each for each in attributes if each["path"] == "data.Depth") == {
        "path": "data.Depth",
        "value": 101,
        "source": override["createUser"],
        "contributorId": override["id"],
        "rule": f"overridden: {override['reason']}",
        "agreed": [{"source": "Vendor", "contributorId": id_of("v")}],
        "lost": [{"source": "Gov", "contributorId": id_of("g1"), "value": 100}],
    }


def test_a_preview_reports_what_the_rules_then_do(undecided):
    rules, before = match_rules("Gov", ["FacilityName"]), undecided.masters()

    report = run_job(undecided, "preview", rules)["result"]
    TypeAdapter(PreviewReport).validate_python(report, strict=True, extra="forbid")
    assert undecided.masters() == before
    undecided.apply(rules)

    assert report["masters"] == {"before": 3, "after": len(undecided.groups())}
    assert {name: report[name]["count"] for name in ("joins", "splits", "newCases", "closedCases")} == {
        "joins": 1,
        "splits": 0,
        "newCases": 0,
        "closedCases": 1,
    }


def test_a_preview_shows_splits_and_changed_values(undecided):
    split = run_job(undecided, "preview", match_rules("Gov", ["FacilityID"], mustAgree=[{"matchKey": "data.Depth"}]))[
        "result"
    ]
    changed = run_job(undecided, "preview", merge_rules(("data.Depth", ["Vendor"])))["result"]

    assert split["splits"]["examples"][0]["parts"] in ([[id_of("g1")], [id_of("v")]], [[id_of("v")], [id_of("g1")]])
    assert [each["attributes"] for each in changed["changedValues"]["examples"]] == [
        {"data.Depth": {"before": 100, "after": 101}}
    ]


def test_saved_rules_are_a_job_with_progress(undecided):
    job = undecided.http("PUT", f"{BASE}/merge-rules", merge_rules(("data.*", ["Vendor"]))).headers["correlation-id"][0]
    undecided.settle()

    assert undecided.http("GET", f"{BASE}/jobs/{job}").body == {
        "id": job,
        "state": "done",
        "records": 4,
        "recordsDone": 4,
        "recordsAffected": 4,
        "mastersChanged": 1,
    }


def test_remaster_changes_nothing_that_is_right_and_repairs_what_is_not(undecided):
    master = undecided.masters()["g2"]
    assert run_job(undecided, "remaster", {"kind": KIND})["mastersChanged"] == 0

    undecided.services.records.update(
        [master["id"]], lambda _, head: RecordDraft({**head.record, "data": {"X": 1}}, head.metadata)
    )

    assert run_job(undecided, "remaster", {"recordIds": [master["id"]]})["mastersChanged"] == 1
    assert undecided.masters()["g2"]["data"] == master["data"]


def test_nothing_of_a_licensed_record_shows_through_stewardship(undecided):
    undecided.put(
        {
            **record("g1", "Gov", FacilityID="1", FacilityName="X", Depth=31337),
            "acl": {"viewers": [LICENSED], "owners": [LICENSED]},
        }
    )
    secret = undecided.decide("override", "g1", attribute="data.Depth", value=31338).body
    key = undecided.key("steward", ACL["viewers"])

    for method, path, body in [
        ("GET", f"links/{id_of('g1')}", None),
        ("GET", f"explain/{id_of('g1')}", None),
        ("GET", f"explain/{id_of('g2')}?other={id_of('g1')}", None),
        ("POST", "decisions", {"type": "same", "recordIds": [id_of("c"), id_of("g1")], "reason": "r"}),
    ]:
        assert undecided.http(method, f"{BASE}/{path}", body, key).status == 403, path
    assert undecided.cases(key) == undecided.http("GET", f"{BASE}/decisions", key=key).body["results"] == []
    assert undecided.http("DELETE", f"{BASE}/decisions/{secret['id']}", key=key).status == 404
    for name in "cv":
        assert "3133" not in str(undecided.http("GET", f"{BASE}/explain/{id_of(name)}", key=key).body["attributes"])


@pytest.mark.parametrize("with_other_source", [True, False])
def test_purging_a_row_removes_its_values_from_every_stored_version(platform, with_other_source):
    secret = header_row(source="a", API10="3305300001", WELL_NAME="SECRET")
    platform.load(table(secret))
    [raw_id] = platform.http("GET", "/api/storage/v2/query/records?kind=onewell:ingest:well-header:1.0.0").body[
        "results"
    ]
    platform.load(table({**secret, "__UPDATED_AT": "2024-02-01", "PAD_NAME": "SECRET PAD"}))
    if with_other_source:
        platform.load(table(header_row(source="b", API10="3305300001", WELL_NAME="OPEN")))

    assert platform.http("DELETE", f"/api/storage/v2/records/{raw_id}").status == 204
    platform.settle()

    records = platform.services.records
    heads = records.heads(records.kind_index.ids(records.kind_index.kinds()))
    assert "SECRET" not in str([records.versions(head) for head in heads.values()])
    assert [each["WELL_NAME"] for each in platform.rows()] == ["OPEN"] * with_other_source
    assert platform.http("GET", f"/api/storage/v2/records/versions/{raw_id}").status == 404
    assert platform.load(table(secret))["new"] == 1
    assert platform.rows()[0]["WELL_NAME"] == "SECRET"


def test_separations_posted_together_leave_the_id_with_the_records_that_stay(platform):
    platform.put(*(record(name, name, FacilityID="1") for name in "abc"))
    master, id = platform.masters()["a b c"]["id"], "main:master-data--Wellbore:{}".format
    apart = [{"type": "different", "recordIds": [id("a"), id(other)], "reason": "checked"} for other in "bc"]

    assert platform.http("POST", f"{BASE}/decisions", [*apart, {**apart[0], "type": "same"}]).status == 400
    assert len(platform.http("POST", f"{BASE}/decisions", apart).body["results"]) == 2
    platform.settle()

    assert (platform.groups(), platform.masters()["b c"]["id"]) == (["a", "b c"], master)
