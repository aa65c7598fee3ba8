import json
import os

import pytest

from tests.support.platform import LEGAL, raw, record

RECORDS = "/api/storage/v2/records"


def test_a_record_comes_back_with_its_versions(platform):
    first = platform.http("PUT", RECORDS, [raw("w1", depth=1.5, big=2**63)])
    platform.http("PUT", RECORDS, [raw("w1", depth=2)])
    versions = platform.http("GET", f"{RECORDS}/versions/main:well:w1").body["versions"]
    old, latest = (
        platform.http("GET", f"{RECORDS}/main:well:w1/{versions[0]}").body,
        platform.http("GET", f"{RECORDS}/main:well:w1").body,
    )

    assert first[:2] == (
        201,
        {
            "recordCount": 1,
            "recordIds": ["main:well:w1"],
            "skippedRecordIds": [],
            "recordIdVersions": [f"main:well:w1:{versions[0]}"],
        },
    )
    assert (old["data"], latest["data"], latest["version"]) == ({"depth": 1.5, "big": 2**63}, {"depth": 2}, versions[1])
    assert ("modifyTime" in old, "modifyTime" in latest) == (False, True)
    assert latest["legal"] == {**LEGAL, "status": "compliant"}


def test_skipdupes_skips_only_what_is_the_same(platform):
    platform.put(raw("same", n=1), raw("other", n=1))

    answer = platform.http("PUT", f"{RECORDS}?skipdupes=true", [raw("same", n=1), raw("other", n=True)]).body

    assert (answer["skippedRecordIds"], answer["recordIds"]) == (["main:well:same"], ["main:well:other"])


def test_a_soft_delete_hides_a_record_until_it_is_written_again(platform):
    platform.put(raw("w1", n=1))

    assert platform.http("POST", f"{RECORDS}/main:well:w1:delete").status == 204
    assert platform.http("POST", f"{RECORDS}/main:well:w1:delete").status == 404
    assert platform.http("GET", f"{RECORDS}/main:well:w1").status == 404
    assert platform.http("PUT", f"{RECORDS}?skipdupes=true", [raw("w1", n=1)]).body["recordIds"] == ["main:well:w1"]
    platform.settle()
    assert [change["op"] for change in platform.published["record-changes"]] == ["create", "delete", "create"]


@pytest.mark.parametrize("sent", ["main%3Awell%3A15%252F9%3Aa.1", "main:well:15%2F9:a.1"])
@pytest.mark.parametrize("backend", ["platform", "stack"])
def test_an_id_with_a_percent_sign_colons_and_dots_is_found_encoded_or_not(request, backend, sent):
    client = request.getfixturevalue(backend)
    client.put(raw("15%2F9:a.1", n=1), settle=False)

    assert client.http("GET", f"{RECORDS}/{sent}").body["id"] == "main:well:15%2F9:a.1"
    assert client.http("POST", f"{RECORDS}/{sent}:delete").status == 204


GOOD = raw("w2", n=1)


@pytest.mark.parametrize(
    ("bad", "status", "named"),
    [
        ({**GOOD, "id": "other:well:w2"}, 400, "[1].id"),
        ({**GOOD, "id": "main:well:a b"}, 400, "[1].id"),
        ({**GOOD, "id": "main:well:w1"}, 400, "twice"),
        ({**GOOD, "kind": "acme:corp:well:1.*.*"}, 400, "[1].kind"),
        ({**GOOD, "kind": "osdu:wke:master-data--Well:1.0.0"}, 400, "[1].kind"),
        ({**GOOD, "acl": {"viewers": ["everyone"], "owners": []}}, 400, "[1].acl.viewers[0]"),
        ({**GOOD, "legal": {**LEGAL, "legaltags": []}}, 400, "[1].legal.legaltags"),
        (
            {**GOOD, "legal": {**LEGAL, "otherRelevantDataCountries": ["usa"]}},
            400,
            "[1].legal.otherRelevantDataCountries",
        ),
        ({**GOOD, "data": {}}, 400, "[1].data"),
        ({**GOOD, "tags": {"n": 1}}, 400, "[1].tags.n"),
        ({**GOOD, "ancestry": {"parents": ["main:well:w0"]}}, 400, "[1].ancestry.parents[0]"),
        ({**GOOD, "ancestry": {"parents": ["main:well:w0:1"]}}, 404, "main:well:w0:1"),
        ({**GOOD, "data": {"n": 2**64}}, 400, "64 bits"),
        ({**GOOD, "data": {"n": "x" * 5 * 1024 * 1024}}, 400, "the limit"),
        ({**GOOD, "data": {"n": float("nan")}}, 400, "NaN"),
        ({**GOOD, "data": {"n": json.loads("[" * 70 + "]" * 70)}}, 400, "nested"),
        ({**GOOD, "data": {"n": "\ud800"}}, 400, "Unicode"),
    ],
)
def test_a_refused_batch_writes_nothing(platform, bad, status, named):
    answer = platform.http("PUT", RECORDS, [raw("w1", n=1), bad])

    assert answer.status == status
    assert named in answer.body["message"]
    assert platform.http("GET", f"{RECORDS}/main:well:w1").status == 404


def test_placeholders_and_a_missing_id_are_filled_in(platform):
    acl = {"viewers": ["<acl_viewers>"], "owners": ["<acl_owners>"]}

    ids = platform.http(
        "PUT", RECORDS, [{**GOOD, "id": "{datapartition}:well:w2", "acl": acl}, {**GOOD, "id": None}]
    ).body["recordIds"]

    assert platform.http("GET", f"{RECORDS}/main:well:w2").body["acl"] == GOOD["acl"]
    assert len(ids[1].removeprefix("main:well:")) == 32


def test_a_child_inherits_its_parents_legal_tags(platform):
    parent = {**raw("p", n=1), "legal": {"legaltags": ["licensed"], "otherRelevantDataCountries": ["NO"]}}
    parents = platform.http("PUT", RECORDS, [parent]).body["recordIdVersions"]

    platform.put({**raw("c", n=1), "ancestry": {"parents": parents}})

    legal = platform.http("GET", f"{RECORDS}/main:well:c").body["legal"]
    assert (legal["legaltags"], legal["otherRelevantDataCountries"]) == (["main-default", "licensed"], ["US", "NO"])


def test_clients_cannot_change_what_the_pipeline_makes(platform):
    platform.load("API\n3305300001\n")
    [master] = platform.golden()

    for id in (master["id"], master["ancestry"]["parents"][0].rpartition(":")[0]):
        assert platform.http("PUT", RECORDS, [{**record("x", "A", "Well"), "id": id}]).status == 400
        assert platform.http("POST", f"{RECORDS}/{id}:delete").status == 400


def test_records_are_fetched_together_and_listed_by_kind(platform):
    platform.put(*(raw(f"w{number}", n=1) for number in range(5)), raw("x", kind="acme:corp:well:2.0.0", n=1))
    platform.http("POST", f"{RECORDS}/main:well:w4:delete")
    listing = "/api/storage/v2/query/records?kind=acme:corp:well:1.0.0&limit=2"

    fetched = platform.http(
        "POST", "/api/storage/v2/query/records", {"records": ["main:well:w0", "main:well:w4", "?"]}
    ).body
    first = platform.http("GET", listing).body
    second = platform.http("GET", f"{listing}&cursor={first['cursor']}").body

    assert ([each["id"] for each in fetched["records"]], fetched["invalidRecords"]) == (
        ["main:well:w0"],
        ["main:well:w4", "?"],
    )
    assert (first["results"] + second["results"], second["cursor"]) == ([f"main:well:w{n}" for n in range(4)], None)


@pytest.mark.parametrize("backend", ["platform", "stack"])
def test_a_record_of_several_megabytes_is_stored_until_it_is_purged(request, backend):
    client, noise = request.getfixturevalue(backend), os.urandom(1_500_000).hex()

    client.put(raw("big", noise=noise), settle=False)
    client.put(raw("big", noise=noise, n=2), settle=False)

    assert client.http("GET", f"{RECORDS}/main:well:big").body["data"]["noise"] == noise
    assert client.http("DELETE", f"{RECORDS}/main:well:big").status == 204
    assert client.backend.files.names("bodies") == []


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("0.1", True),
        ("1E2", True),
        ("48.080403828987372", True),
        ("-9223372036854775808", True),
        ("0.12345678901234567890", False),
        ("9007199254740993.0", False),
        ("1e400", False),
        ("1e-400", False),
    ],
)
def test_a_number_comes_back_with_its_value_or_is_refused(platform, sent, kept):
    answer = platform.http("PUT", RECORDS, json.dumps([raw("w1", n="?")]).replace('"?"', sent))

    assert answer.status == (201 if kept else 400)
    if kept:
        assert platform.http("GET", f"{RECORDS}/main:well:w1").body["data"]["n"] == json.loads(sent)


def test_attributes_narrow_the_data(platform):
    platform.put(raw("w1", a={"b": 1, "c": 2}, d=[{"e": 1, "f": 2}], g=3))

    answer = platform.http("GET", f"{RECORDS}/main:well:w1?attribute=data.a.b&attribute=data.d.e").body

    assert (answer["data"], answer["id"]) == ({"a": {"b": 1}, "d": [{"e": 1}]}, "main:well:w1")


def test_a_bulk_delete_reports_those_that_failed_and_kinds_follow(platform):
    platform.put(raw("w1", n=1), raw("w2", kind="acme:corp:pipe:1.0.0", n=1))

    answer = platform.http("POST", f"{RECORDS}/delete", ["main:well:w1", "main:well:w9"])

    assert (answer.status, [each["notDeletedRecordId"] for each in answer.body]) == (207, ["main:well:w9"])
    assert platform.http("GET", "/api/storage/v2/query/kinds").body == {
        "results": ["acme:corp:pipe:1.0.0"],
        "cursor": None,
    }


def test_change_events_say_what_changed(platform):
    first = raw("w1", n=1)
    for version in (
        first,
        {**first, "data": {"n": 2}, "tags": {"t": "1"}},
        {**first, "data": {"n": 2}, "kind": "acme:corp:well:2.0.0"},
    ):
        platform.put(version)
    platform.http("DELETE", f"{RECORDS}/main:well:w1")
    platform.settle()

    assert [
        {name: value for name, value in each.items() if name not in ("id", "kind")}
        for each in platform.published["record-changes"]
    ] == [
        {"op": "create"},
        {"op": "update", "recordBlocks": "data metadata+"},
        {"op": "update", "recordBlocks": "metadata-", "previousVersionKind": "acme:corp:well:1.0.0"},
        {"op": "delete", "deletionType": "hard"},
    ]
