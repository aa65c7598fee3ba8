"""Only a source's owners, and admins, write in its name."""

import json

import pytest

from onewell.auth.api_keys import ApiKeys
from onewell.records.metadata import SenderRights, decode_metadata, encode_metadata
from onewell.wells.row_ids import RAW_KIND
from tests.mapping.definitions import copy, definition, op
from tests.support.platform import ACL, LEGAL, header_row, raw, record, table

STATE, OTHER = "data.state@main.onewell.local", "data.other@main.onewell.local"
DEFAULT = [*ACL["viewers"], *ACL["owners"]]
RECORDS = "/api/storage/v2/records"
MAPPING = definition(copy("from", "Source"), copy("id", "FacilityID"), copy("name", "FacilityName"))


def owned_by(group):
    return {"viewers": ACL["viewers"], "owners": [group]}


@pytest.fixture
def world(platform):
    platform.apply({"source": "state", "acl": owned_by(STATE)}, {"source": "other", "acl": owned_by(OTHER)})
    place = {"STATE": "ND", "COUNTY": "McKenzie", "PLAY": "Bakken"}
    platform.load(
        table(
            header_row("1", "state", API10="3305300001", WELL_NAME="TRUE 1", CURRENT_OPERATOR="True Oil", **place),
            header_row("2", "other", API10="3305300002", **place),
        )
    )
    platform.owner, platform.outsider = (platform.key("editor", [*DEFAULT, group]) for group in (STATE, OTHER))
    return platform


def put(platform, key, *records, query=""):
    status = platform.http("PUT", RECORDS + query, list(records), key).status
    platform.settle()
    return status


def delete(platform, key, id):
    return platform.http("POST", f"{RECORDS}/{id}:delete", key=key).status


def stored(platform, kind):
    return platform.http("POST", "/api/search/v2/query", {"kind": kind, "limit": 100}).body["results"]


def mapped_names(platform):
    found = stored(platform, MAPPING["targetSchemaKind"])
    return [each["data"]["FacilityName"] for each in found if each["data"].get("FacilityID") == "77"]


def sent(source="state", name="NAMED"):
    return raw("w1", **{"from": source, "id": "77", "name": name})


@pytest.mark.parametrize("name", ["state", "State", " STATE "])
def test_a_wks_record_needs_the_owner_of_its_source(world, name):
    assert put(world, world.outsider, record("w", name, FacilityID="1")) == 403
    assert put(world, world.owner, record("w", name, FacilityID="1")) == 201


def test_a_records_own_acl_does_not_let_an_outsider_replace_or_delete_what_a_source_said(world):
    put(world, world.owner, said := record("w", "state", FacilityID="1"))

    assert put(world, world.outsider, record("w", "other", FacilityID="1")) == 403
    assert delete(world, world.outsider, said["id"]) == 403
    assert delete(world, world.owner, said["id"]) == 204


def test_a_source_without_a_document_belongs_to_the_default_owners(world):
    mine = {**record("w", "plain", FacilityID="1"), "acl": owned_by(OTHER)}

    assert put(world, world.key("editor", [OTHER]), mine) == 403
    assert put(world, world.outsider, mine) == 201


def test_nobody_stores_a_well_row_directly(world):
    row = stored(world, RAW_KIND)[0]
    copies = [
        {**row, "id": "main:copy:1"},
        {**row, "id": "main:copy:1", "kind": RAW_KIND.replace("1.0.0", "1.1.0")},
        {**raw("w", name="A"), "id": f"main:well-header:{'0' * 64}"},
    ]

    assert {put(world, key, each) for key in (None, world.outsider) for each in copies} == {400}


def test_a_load_of_records_rejects_those_in_anothers_name(world, tmp_path):
    lines = [record("a", "state", FacilityID="1"), record("b", "other", FacilityID="2")]
    (path := tmp_path / "records.jsonl").write_text("\n".join(map(json.dumps, lines)))

    world.services.loads(ApiKeys(world.backend).authenticate(world.outsider)).from_paths([(path, None)], {})
    world.settle()

    assert [world.http("GET", f"{RECORDS}/{each['id']}").status for each in lines] == [404, 200]


def test_a_raw_record_needs_the_owner_of_the_source_that_it_maps_to(world):
    world.apply(MAPPING)

    assert put(world, world.outsider, sent()) == 403
    assert put(world, world.owner, sent()) == 201
    assert put(world, world.outsider, sent("other", "FORGED")) == 403
    assert delete(world, world.outsider, sent()["id"]) == 403
    assert mapped_names(world) == ["NAMED"]


def test_a_mapping_that_comes_later_gives_a_sender_no_more_rights(world):
    assert put(world, world.outsider, sent()) == 201

    world.apply(MAPPING)

    assert mapped_names(world) == []
    assert [each["errorCode"] for each in world.statuses(recordId=sent()["id"], status="FAILED")] == [403]
    assert put(world, world.owner, sent(), query="?skipdupes=true") == 201
    assert mapped_names(world) == ["NAMED"]


def test_what_an_owner_sent_outlasts_a_change_of_owners(world):
    put(world, world.owner, sent())

    world.apply({"source": "state", "acl": owned_by(OTHER)}, MAPPING)

    assert mapped_names(world) == ["NAMED"]


@pytest.mark.parametrize("entity", ["Organisation", "GeoPoliticalEntity", "Play"])
def test_an_outsider_cannot_change_what_anothers_rows_name(world, entity):
    named = stored(world, f"osdu:wks:master-data--{entity}:1.*.*")

    assert named
    for each in named:
        assert put(world, world.outsider, {**each, "data": {"Source": "other", f"{entity}Name": "FORGED"}}) == 403
        assert delete(world, world.outsider, each["id"]) == 403


def test_an_owner_can_change_their_own_operator_but_nobody_can_take_its_id_beforehand(world):
    [operator] = stored(world, "osdu:wks:master-data--Organisation:1.*.*")
    unused = {**operator, "id": operator["id"].replace("TRUE", "NEXT"), "data": {"Source": "other"}}

    assert put(world, world.owner, {**operator, "data": {**operator["data"], "OrganisationName": "True"}}) == 201
    assert put(world, world.outsider, unused) == 403


def test_an_outsider_cannot_add_a_code_that_every_sources_rows_are_looked_up_in(world):
    kind, data = "osdu:wks:reference-data--FacilityStateType:1.0.0", {"Code": "PRODUCING"}
    code = {"id": "main:reference-data--FacilityStateType:X", "kind": kind, "acl": ACL, "legal": LEGAL, "data": data}

    assert put(world, world.outsider, code) == 403
    assert put(world, None, code) == 201


def test_a_senders_rights_are_stored_under_fixed_names():
    rights, form = SenderRights(True, frozenset("ba")), {"sender": {"default": True, "except": ["a", "b"]}}

    assert (encode_metadata(rights), decode_metadata(form)) == (form, rights)


def test_a_mapping_that_names_a_restricted_source_is_hidden_from_outsiders(platform):
    closed = {"source": "scout", "acl": {"viewers": [STATE], "owners": [STATE]}}
    platform.apply(closed, definition(op("CONSTANT", "scout", "data.Source")))
    [id] = (id for id, each in platform.services.mappings.all().items() if "scout" in str(each))
    insider, outsider = platform.key("viewer", [STATE]), platform.key("viewer")

    for path in ("/api/mapping/v1/mappings", f"/api/mapping/v1/mappings/{id}", "/api/console/v1/documents"):
        assert ["scout" in str(platform.http("GET", path, key=key).body) for key in (insider, outsider)] == [
            True,
            False,
        ]


def test_what_a_deleted_mapping_made_follows_its_raw_records_acl(platform):
    id = platform.http("PUT", "/api/mapping/v1/mappings", MAPPING).body["id"]
    platform.put(sent())
    platform.http("DELETE", f"/api/mapping/v1/mappings/{id}")
    viewer, everything = platform.key("viewer"), {"kind": "*:*:*:*"}
    assert "NAMED" in str(platform.http("POST", "/api/search/v2/query", everything, viewer).body)

    platform.put({**sent(), "acl": {"viewers": [STATE], "owners": [STATE]}})

    assert "NAMED" not in str(platform.http("POST", "/api/search/v2/query", everything, viewer).body)
    assert mapped_names(platform) == ["NAMED"]
