from itertools import permutations

import pytest

from onewell.mapping.definition import wks_id
from tests.mapping.definitions import constant, copy, definition, op
from tests.support.platform import ACL, LEGAL, raw

MAPPINGS = "/api/mapping/v1/mappings"
WELLS = definition(copy("name", "FacilityName"), constant("Corp", "Source"))


def wks(platform, name, entity="Well"):
    id = wks_id("main", f"main:well:{name}", f"osdu:wks:master-data--{entity}:1")
    answer = platform.http("GET", f"/api/storage/v2/records/{id}")
    return answer.body if answer.status == 200 else None


def test_a_wks_id_comes_from_the_raw_id_and_the_target_family():
    id = wks_id("opendes", "opendes:well:w1", "osdu:wks:master-data--Well:1")

    assert id == "opendes:master-data--Well:30888dcbe3e63b88743a5b64a44a2cae"


def test_a_definition_is_saved_read_and_deleted(platform):
    created, replaced = platform.http("PUT", MAPPINGS, WELLS), platform.http("PUT", MAPPINGS, WELLS)
    url = f"{MAPPINGS}/{created.body['id']}"

    assert (created.status, replaced.status) == (201, 200)
    assert created.body == {**WELLS, "id": created.body["id"], "resolvedTargetKind": "osdu:wks:master-data--Well:1.4.0"}
    assert platform.http("GET", url).body == created.body
    assert platform.http("GET", f"{MAPPINGS}?sourceKind=acme:corp:well:1.2.3").body == {"mappings": [created.body]}
    assert [platform.http("DELETE", url).status for _ in range(2)] == [204, 404]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"sourceSchemaKind": "acme:*:well:1.0.0"}, "sourceSchemaKind"),
        ({"sourceSchemaKind": "acme:corp:well:*.1.0"}, "sourceSchemaKind"),
        ({"sourceSchemaKind": "acme:WKS:well:1.0.0"}, "sourceSchemaKind"),
        ({"targetSchemaKind": "acme:corp:well:1.0.0"}, "targetSchemaKind"),
        ({"mappings": []}, "mappings"),
    ],
)
def test_a_bad_definition_is_400(platform, change, field):
    answer = platform.http("PUT", MAPPINGS, {**WELLS, **change})

    assert (answer.status, answer.body["message"].partition(":")[0]) == (400, field)


def test_a_raw_record_becomes_a_wks_record_and_then_a_master(platform):
    platform.http("PUT", MAPPINGS, WELLS)

    platform.put({**raw("w1", name="A", clipped=1), "tags": {"t": "1"}})

    made = wks(platform, "w1")
    version = platform.http("GET", "/api/storage/v2/records/main:well:w1").body["version"]
    assert made["data"] == {"FacilityName": "A", "Source": "Corp"} == platform.golden()[0]["data"]
    assert (made["ancestry"], made["tags"], made["acl"]) == ({"parents": [f"main:well:w1:{version}"]}, {"t": "1"}, ACL)


def test_applying_a_definition_catches_up_older_records_without_duplicates(platform):
    platform.put(raw("w1", name="A"))

    platform.apply(definition(copy("name", "Other"), constant("Corp", "Source"), version="1.0.0"))
    platform.apply(WELLS)

    assert [each["data"] for each in platform.golden()] == [{"FacilityName": "A", "Source": "Corp"}]


def test_the_most_specific_definition_runs_for_each_target(platform):
    platform.apply(
        definition(constant("general", "By")),
        definition(constant("specific", "By"), source="acme:corp:well:1.0.*", version="1.0.0"),
        definition(constant("other", "By"), entity="Wellbore"),
    )

    platform.put(raw("w1", n=1))

    assert (wks(platform, "w1")["data"], wks(platform, "w1", "Wellbore")["data"]) == (
        {"By": "specific"},
        {"By": "other"},
    )


def test_deleting_or_changing_the_kind_of_a_raw_record_withdraws_what_it_gave(platform):
    platform.apply(WELLS)
    platform.put(raw("w1", name="A"), raw("w2", name="B"))

    platform.http("POST", "/api/storage/v2/records/main:well:w1:delete")
    platform.put(raw("w2", kind="acme:corp:pipe:1.0.0", name="B"))

    assert (wks(platform, "w1"), wks(platform, "w2"), platform.golden()) == (None, None, [])


@pytest.mark.parametrize("order", list(permutations(["parent", "child", "definition"])))
def test_links_resolve_whatever_arrives_first(platform, order):
    links = [op("RELATIONSHIP", "data.well", "data.WellID"), op("RELATIONSHIP_ARRAY", "data.wells", "data.All")]
    platform.apply(definition(links, source="acme:corp:bore:1.*.*", entity="Wellbore"))
    block = {
        "well": {"id": "main:well:w1", "version": 3, "name": "kept"},
        "lost": {"ids": ["main:well:w9"], "versions": [1]},
    }
    child = raw(
        "b1",
        "acme:corp:bore:1.0.0",
        well="main:well:w1:",
        wells=["main:well:w1:12", "main:well:w9"],
        relationships=block,
    )
    steps = {
        "parent": lambda: platform.put(raw("w1", name="A")),
        "child": lambda: platform.put(child),
        "definition": lambda: platform.apply(WELLS),
    }

    for step in order:
        steps[step]()

    well = wks(platform, "w1")["id"]
    assert wks(platform, "b1", "Wellbore")["data"] == {
        "WellID": f"{well}:",
        "All": [f"{well}:", "main:well:w9"],
        "relationships": {"well": {"id": well, "name": "kept"}, "lost": block["lost"]},
    }
    platform.http("POST", "/api/storage/v2/records/main:well:w1:delete")
    platform.settle()
    assert wks(platform, "b1", "Wellbore")["data"]["WellID"] == "main:well:w1:"


@pytest.mark.parametrize(
    ("status", "expected"), [("p&a ", "main:reference-data--State:Gone:"), ("twice", "unknown"), ("?", "unknown")]
)
def test_a_code_is_looked_up_in_the_partitions_reference_data(platform, status, expected):
    def code(name, *aliases):
        data = {"Code": name, "NameAlias": [{"AliasName": alias} for alias in aliases]}
        return {
            "id": f"main:reference-data--State:{name}",
            "kind": "osdu:wks:reference-data--State:1.0.0",
            "acl": ACL,
            "legal": LEGAL,
            "data": data,
        }

    platform.put(code("Gone", "P&A", "twice"), code("Here", "twice"))
    platform.apply(
        definition(
            op(
                "REFERENCE_LOOKUP",
                "data.status",
                "data.State",
                referenceKind="osdu:wks:reference-data--State:1.*.*",
                default="unknown",
            )
        )
    )

    platform.put(raw("w1", status=status))

    assert wks(platform, "w1")["data"] == {"State": expected}
    assert bool(platform.statuses(stage="WKS_SYNC", status="PARTIAL_SUCCESS")) == (expected == "unknown")


def test_a_record_that_gives_nothing_fails_alone(platform):
    platform.apply(definition(copy("name", "FacilityName")))

    platform.put(raw("w1", name="A"), raw("w2", other=1))

    assert [each["recordId"] for each in platform.statuses(stage="WKS_SYNC", status="FAILED", errorCode=400)] == [
        "main:well:w2"
    ]
    assert wks(platform, "w1")


def test_a_result_that_is_too_big_fails_alone(platform):
    platform.apply(definition(*(copy("name", f"N{number}") for number in range(6))))

    platform.put(raw("w1", name="A"), raw("w2", name="x" * 1_000_000))

    assert [each["recordId"] for each in platform.statuses(stage="WKS_SYNC", status="FAILED")] == ["main:well:w2"]
    assert wks(platform, "w1")


def test_a_replay_catches_up_under_its_own_id_and_makes_no_duplicates(platform):
    platform.put(raw("w1", name="A"))
    platform.http("PUT", MAPPINGS, WELLS)
    assert wks(platform, "w1") is None

    for _ in range(2):
        answer = platform.http(
            "POST", "/api/storage/v2/replay", {"operation": "replay", "filter": {"kinds": ["acme:corp:well:1.0.0"]}}
        )
        platform.settle()

    assert (answer.status, len(platform.golden())) == (202, 1)
    assert platform.statuses(correlationId=answer.body["replayId"], stage="WKE_SYNC")
    assert [each["op"] for each in platform.published["record-changes"] if each["id"] == "main:well:w1"] == [
        "create"
    ] * 3


@pytest.mark.parametrize(
    "kind", ["acme:WKS:well:1.0.0", "acme:corp:Work-Product-Component--Document:1.0.0", "acme:corp:dataset--page:1.0.0"]
)
def test_some_kinds_are_never_transformed(platform, kind):
    platform.put(raw("w1", kind=kind, name="A"))

    assert platform.statuses(stage="WKS_SYNC") == []


def test_a_new_partition_works_at_once_and_apart(platform):
    there = {"key": platform.key(partitions=["north"]), "headers": {"data-partition-id": "north"}}

    platform.http("PUT", MAPPINGS, WELLS, **there)
    platform.http("PUT", "/api/storage/v2/records", [{**raw("w1", name="A"), "id": "north:well:w1"}], **there)
    platform.put(raw("w1", name="B"))

    assert [
        each["data"]["FacilityName"] for each in platform.http("GET", "/api/wells/v1/export", **there).body["results"]
    ] == ["A"]
    assert platform.golden() == []


def test_a_trial_shows_the_record_warnings_and_clipped_attributes_and_stores_nothing(platform):
    trial = {
        "definition": definition(
            copy("tops[].md", "Tops[].Depth"), copy("name", "Tops.Name"), constant("Corp", "Source")
        ),
        "record": {"data": {"name": "A", "tops": [{"md": "deep", "by": "me"}], "other": {"a": 1}}},
        "jsonSchema": {"properties": {"data": {"properties": {"Tops": {"items": {"$ref": "urn:top"}}}}}},
        "referencedSchemas": [{"$id": "urn:top", "properties": {"Depth": {"type": "number"}}}],
    }

    answer = platform.http("POST", "/api/mapping/v1/try", trial).body
    platform.settle()

    assert (answer["record"]["data"], answer["clipped"]) == (
        {"Tops": [{"Depth": "deep"}], "Source": "Corp"},
        ["data.tops[0].by", "data.other"],
    )
    assert ([each[:7] for each in answer["warnings"]], [each["path"] for each in answer["schemaErrors"]]) == (
        ["entry 1"],
        ["data.Tops[0].Depth"],
    )
    assert platform.published["record-changes"] == []


@pytest.mark.parametrize("schema", [{"$ref": "http://127.0.0.1:9/never-fetched"}, {"type": 7}, {"$ref": "#"}])
def test_a_schema_that_cannot_be_used_is_400(platform, schema):
    answer = platform.http(
        "POST", "/api/mapping/v1/try", {"definition": WELLS, "record": {"data": {"a": 1}}, "jsonSchema": schema}
    )

    assert (answer.status, answer.body["message"].partition(":")[0]) == (400, "jsonSchema")
