"""Applying a document changes only what it says, and says what changed."""

import json

import pytest

from onewell.core.errors import Invalid
from tests.mapping.definitions import definition, op
from tests.support.platform import header_row, match_rules, merge_rules, table

LICENSED = "data.licensed@main.onewell.local"
CLOSED = {"viewers": [LICENSED], "owners": [LICENSED]}
WELLS = "/api/wells/v1"


@pytest.fixture
def loaded(platform):
    names = ("vendor", "state_nd", "well_headers")
    platform.load(table(*(header_row("1", name, API10=f"330530000{n}") for n, name in enumerate(names))))
    return platform


def visible_wells(platform):
    return len(platform.http("GET", f"{WELLS}/export", key=platform.key("viewer")).body["results"])


@pytest.mark.parametrize("by_route", [False, True])
def test_access_widens_only_when_a_document_says_so(loaded, by_route):
    def change(**fields):
        if by_route:
            assert loaded.http("PUT", f"{WELLS}/sources/vendor", fields).status == 200
        loaded.apply(*([] if by_route else [{"source": "vendor", **fields}]))
        return loaded.http("GET", f"{WELLS}/sources/vendor").body

    change(acl=CLOSED, depthUnit="metres")

    assert change(crs="NAD27") == {"source": "vendor", "acl": CLOSED, "depthUnit": "metres", "crs": "NAD27"}
    assert visible_wells(loaded) == 2
    assert change(acl=None, crs=None) == {"source": "vendor", "depthUnit": "metres"}
    assert visible_wells(loaded) == 3


def test_null_does_not_excuse_an_unknown_field(loaded):
    with pytest.raises(Invalid, match="did you mean 'acl'"):
        loaded.apply({"source": "vendor", "acls": None})


@pytest.mark.parametrize("name", ["Vendor", "vendor ", "ven dor", "vendr", "vednor", "vendors"])
@pytest.mark.parametrize(
    "document",
    [
        lambda name: {"source": name, "acl": CLOSED},
        lambda name: merge_rules(("data.*", ["state_nd", name])),
        lambda name: merge_rules(
            (
                "data.*",
                {"priorities": ["a"], "andCondition": [{"type": "equals", "attribute": "data.Source", "value": name}]},
            )
        ),
        lambda name: match_rules(name, ["FacilityID"]),
        lambda name: definition(op("CONSTANT", name, "data.Source")),
    ],
)
def test_a_near_miss_of_a_sources_name_is_refused(loaded, name, document):
    with pytest.raises(Invalid, match="did you mean 'vendor'"):
        loaded.apply(document(name))


def test_every_route_that_saves_a_document_refuses_a_near_miss(loaded):
    requests = [
        ("PUT", f"{WELLS}/sources/Vendor", {"acl": CLOSED}),
        ("PUT", "/data-mastering/v1/merge-rules", merge_rules(("data.*", ["Vendor"]))),
        ("PUT", "/data-mastering/v1/match-rules", match_rules("Vendor", ["FacilityID"])),
        ("PUT", "/api/mapping/v1/mappings", definition(op("CONSTANT", "Vendor", "data.Source"))),
        ("POST", "/api/dataset/v1/feed", {"_id": "Vendor.WELLS", "late": "09:00"}),
        ("POST", f"{WELLS}/apply", [{"_id": "vendr.WELLS.HEADERS"}]),
    ]

    for request in requests:
        answer = loaded.http(*request)
        assert (answer.status, "did you mean 'vendor'" in json.dumps(answer.body)) == (400, True), request


@pytest.mark.parametrize("name", ["vendor2", "vendor_b", "state_sd", "enverus"])
def test_a_plainly_new_source_is_allowed(loaded, name):
    assert [each["changed"] for each in loaded.apply(merge_rules(("data.*", [name])), {"source": name})] == [True] * 2


def test_a_new_source_with_a_near_name_can_be_confirmed_but_not_one_in_another_case(loaded):
    loaded.apply(merge_rules(("data.*", ["vendors"])), {"source": "vendors", "new": True})

    assert loaded.http("GET", f"{WELLS}/sources/vendors").body == {"source": "vendors"}
    with pytest.raises(Invalid, match="did you mean 'vendor'"):
        loaded.apply({"source": "VENDOR", "new": True})


def test_the_shipped_match_rules_can_be_replaced_beside_a_source_of_a_like_name(loaded):
    [result] = loaded.apply(match_rules("well-headers", ["FacilityName"]))

    assert result["summary"].startswith("replaced the earlier document")


def test_replaced_rules_are_named_and_returned(loaded):
    first = merge_rules(("data.*", ["vendor"]), ("data.FacilityName", ["vendor"]))
    loaded.apply(first)

    [result] = loaded.apply(merge_rules(("data.*", ["state_nd"]), ("data.FacilityID", ["vendor"])))

    assert result["replaced"] == first
    assert result["summary"] == (
        "replaced the earlier document (removed the rules for data.FacilityName; "
        "changed the rules for data.*; added the rules for data.FacilityID)"
    )


def test_the_commands_say_what_changed_and_list_the_sources(onewell):
    def apply(**document):
        return onewell("apply", onewell.write("source.json", json.dumps(document))).strip()

    vendor = onewell.write("vendor.csv", "API,Well Name\n3305300001,A\n3305300002,B\n")
    onewell("load", vendor, onewell.write("state.csv", "API,Well Name\n3305300003,C\n"))

    # The two rows, and the state and county of their API numbers.
    said = 'source for vendor: changed crs from the default to "NAD27", and applied to 4 records'
    assert apply(source="vendor", crs="NAD27") == said
    assert apply(source="vendor", crs="NAD27") == "source for vendor: unchanged"
    assert apply(source="partner", acl=CLOSED).endswith("the source has no rows so far")
    assert [each["name"] for each in json.loads(onewell("sources", "--json"))] == ["partner", "state", "vendor"]
    assert onewell("sources").splitlines()[1].split() == ["partner", "data.licensed", "data.licensed", "not", "yet"]


def test_a_restricted_source_is_described_only_to_its_readers(loaded):
    loaded.apply({"source": "vendor", "acl": CLOSED})
    insider, outsider = loaded.key("viewer", [LICENSED]), loaded.key("viewer")

    def names(key):
        return [each["name"] for each in loaded.http("GET", f"{WELLS}/source-summaries", key=key).body["results"]]

    assert (names(insider), names(outsider)) == (["vendor"], ["state_nd", "well_headers"])
    assert [loaded.http("GET", f"{WELLS}/sources/Vendor", key=key).status for key in (insider, outsider)] == [200, 403]


def test_replacing_a_feed_names_the_fields_that_it_loses(platform):
    platform.apply({"_id": "ACME.GAS", "late": "09:00", "missing": "12:00"})

    [result] = platform.apply({"_id": "ACME.GAS", "late": "10:00"})

    assert result["summary"] == "replaced the earlier document (removed the fields missing; changed the fields late)"


def test_a_dataset_that_its_feed_implies_is_not_said_to_be_replaced(platform):
    results = platform.apply({"_id": "state.WELLS", "late": "09:00"}, {"_id": "state.WELLS.HEADERS", "name": "State"})

    assert [each["summary"] for each in results] == ["saved", "saved"]
