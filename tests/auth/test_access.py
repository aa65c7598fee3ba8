import re

import pytest

from onewell.api.openapi import all_routes
from onewell.auth.api_keys import ApiKeys
from onewell.auth.principal import Role
from onewell.core.errors import Forbidden, Unauthenticated
from tests.support.platform import header_row, raw, table

EVERY_ROUTE = all_routes()
LICENSED = "data.licensed.viewers@main.onewell.local"
PUBLIC = "data.default.viewers@main.onewell.local"


def test_every_route_needs_a_credential_its_partition_and_its_role(platform):
    keys = {role: platform.key(role.name) for role in Role}
    elsewhere, revoked = platform.key(partitions=["other"]), platform.key()
    ApiKeys(platform.backend).revoke(revoked)
    for route in EVERY_ROUTE:
        style = route.style

        def status(key, partition="main", route=route, **headers):
            named = {"data-partition-id": None, route.style.partition_header: partition, **headers}
            return platform.http(route.method, re.sub("[<>]", "", route.path), key=key, headers=named).status

        unknown, forbidden = (style.error_reply(error("")).status for error in (Unauthenticated, Forbidden))
        assert {unknown, forbidden} <= {401, 403}, route
        assert status(None, Authorization=None) == status(keys[Role.admin][:-1] + "x") == unknown, route
        assert status(revoked) == unknown, route
        for name in ("main", *style.aliases):
            assert status(elsewhere, name) == forbidden, (route, name)
        assert status(keys[Role.admin], "other") == forbidden, route
        for role, key in keys.items():
            assert (status(key) == forbidden) == (role < route.role), (route, role)


def test_a_viewer_can_change_nothing():
    # These routes only read, and use POST for the sake of its body.
    asking = {"get_records", "fetch_records", "query", "query_with_cursor", "query_statuses", "match"}

    assert {
        each.handler.__name__ for each in EVERY_ROUTE if each.role is Role.viewer and each.method != "GET"
    } == asking


def test_only_the_health_check_is_open(platform):
    assert platform.http("GET", "/health", headers={"Authorization": None}).status == 200
    assert platform.http("GET", "/nowhere", headers={"Authorization": None}).status == 401
    assert platform.http("GET", "/nowhere").body == {
        "code": 404,
        "reason": "Not found",
        "message": "there is no such route",
    }


def test_a_key_is_stored_hashed_and_can_be_revoked(platform, tmp_path):
    key = platform.key("viewer")

    assert not any(key[-64:].encode() in file.read_bytes() for file in (tmp_path / "data").glob("onewell.db*"))
    ApiKeys(platform.backend).revoke(key)
    assert platform.http("GET", "/api/mapping/v1/mappings", key=key).status == 401


def test_only_storage_insists_on_the_partition_header(platform):
    without = {"data-partition-id": None}

    assert platform.http("GET", "/api/mapping/v1/mappings", headers=without).status == 200
    assert platform.http("GET", "/api/storage/v2/records/main:a:b", headers=without).status == 400
    assert (
        platform.http(
            "GET", "/api/mapping/v1/mappings", key=platform.key(partitions=["a", "b"]), headers=without
        ).status
        == 400
    )


def test_a_record_answers_to_its_acl(platform):
    platform.put(raw("w1", name="A"))
    url = "/api/storage/v2/records/main:well:w1"
    viewer, outsider = platform.key("editor", [PUBLIC]), platform.key("editor", [LICENSED])

    assert platform.http("GET", url, key=viewer).status == 200
    assert platform.http("GET", url, key=outsider).status == 403
    assert platform.http("PUT", "/api/storage/v2/records", [raw("w1", name="B")], key=viewer).status == 403
    assert platform.http("POST", f"{url}:delete", key=viewer).status == 403


@pytest.mark.parametrize("licensed_from_the_start", [True, False])
def test_licensed_values_do_not_leak_through_a_golden_record(platform, licensed_from_the_start):
    licence = {"source": "ihs", "acl": {"viewers": [LICENSED], "owners": [LICENSED]}}
    if licensed_from_the_start:
        platform.apply(licence)
    platform.load(
        table(
            header_row(source="ihs", API10="3305300001", WELL_NAME="SECRET", CURRENT_OPERATOR="SECRET OIL"),
            header_row(source="state", API10="3305300001"),
        )
    )
    platform.apply(licence)
    [master] = platform.golden()
    url = f"/api/storage/v2/records/{master['id']}"
    versions = platform.http("GET", f"/api/storage/v2/records/versions/{master['id']}").body["versions"]
    public, both = platform.key("viewer", [PUBLIC]), platform.key("viewer", [PUBLIC, LICENSED])

    assert master["acl"]["viewers"] == ["data.admins@main.onewell.local"]
    for path in (url, *(f"{url}/{version}" for version in versions), "/api/wells/v1/explain?what=3305300001"):
        answer = platform.http("GET", path, key=public)
        assert (answer.status, "SECRET" in str(answer.body)) == (200, False)
        assert "SECRET" in str(platform.http("GET", path, key=both).body)
    for query, count in (("entity=Well", 1), ("entity=Organisation", 0), ("crosswalk=true", 1)):
        results = platform.http("GET", f"/api/wells/v1/export?{query}", key=public).body["results"]
        assert (len(results), re.search("SECRET|ihs", str(results))) == (count, None)


def test_a_tightened_acl_also_covers_a_sources_deleted_rows_and_what_they_named(platform):
    secret = header_row(source="a", API10="3305300001", WELL_NAME="SECRET", CURRENT_OPERATOR="SECRET", PLAY="SECRET")
    platform.load(table(secret, header_row(source="b", API10="3305300001")))
    [before] = platform.golden()
    platform.load(table(header_row(source="a", at="2024-02-01", deleted="true")))

    platform.apply({"source": "a", "acl": {"viewers": [LICENSED], "owners": [LICENSED]}})

    key = platform.key("viewer", [PUBLIC])
    earlier = platform.http("GET", f"/api/storage/v2/records/{before['id']}/{before['version']}", key=key)
    assert (earlier.status, "SECRET" in str(earlier.body)) == (200, False)
    assert platform.http("GET", f"/api/storage/v2/records/{before['id']}", key=key).status == 200
    assert (
        platform.http("POST", "/api/search/v2/query", {"kind": "*:*:*:*", "query": "secret"}, key).body["results"] == []
    )
