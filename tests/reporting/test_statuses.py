import pytest

from tests.mapping.definitions import constant, copy, definition
from tests.support.platform import raw

QUERY = "/api/status-processor/v1/status/query"


def statuses(platform, key=None, **query):
    return platform.http("POST", QUERY, {"statusQuery": query}, key).body["results"]


@pytest.fixture
def mastered(platform):
    platform.apply(definition(copy("id", "FacilityID"), constant("Corp", "Source")))
    platform.http("PUT", "/api/storage/v2/records", [raw("w1", id="1")], headers={"correlation-id": "trip"})
    platform.settle()
    return platform


def test_one_correlation_id_follows_a_record_to_its_golden_record(mastered):
    found, [master] = statuses(mastered, correlationId="trip"), mastered.golden()
    wks_id = master["ancestry"]["parents"][0].rpartition(":")[0]

    assert found == mastered.statuses(correlationId="trip")
    assert [(each["stage"], each["status"], each["recordId"]) for each in found] == [
        ("STORAGE_SYNC", "SUCCESS", "main:well:w1"),
        ("WKS_SYNC", "IN_PROGRESS", "main:well:w1"),
        ("WKS_SYNC", "SUCCESS", wks_id),
        ("WKE_SYNC", "IN_PROGRESS", wks_id),
        ("WKE_SYNC", "SUCCESS", master["id"]),
    ]
    assert ["userEmail" in each for each in found] == [True, False, False, False, False]
    assert found[-1]["recordIdVersion"] == f"{master['id']}:{master['version']}"
    assert [statuses(mastered, recordId=id) for id in ("main:well:w1", wks_id, master["id"])] == [
        found[:3],
        found[2:],
        found[4:],
    ]


@pytest.mark.parametrize("query", [{"correlationId": "trip"}, {"recordId": "main:well:w1"}])
def test_statuses_are_filtered_and_paged(mastered, query):
    request = {"statusQuery": {**query, "stage": ["STORAGE_SYNC", "WKS_SYNC"], "status": "SUCCESS"}, "limit": 1}

    first = mastered.http("POST", QUERY, request).body
    second = mastered.http("POST", QUERY, {**request, "cursor": first["cursor"]}).body

    assert [each["stage"] for each in first["results"] + second["results"]] == ["STORAGE_SYNC", "WKS_SYNC"]
    assert (second["count"], second["cursor"]) == (1, None)


def test_a_caller_sees_only_statuses_of_what_they_may_read(mastered):
    assert len(statuses(mastered, mastered.key("viewer"), correlationId="trip")) == 5
    assert statuses(mastered, mastered.key("viewer", ["data.other@main.onewell.local"]), correlationId="trip") == []


def test_a_query_needs_an_id(platform):
    assert platform.http("POST", QUERY, {"statusQuery": {"stage": "WKS_SYNC"}}).status == 400
