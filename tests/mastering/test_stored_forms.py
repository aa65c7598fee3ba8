"""The literal JSON that mastering stores. Folders and tables that hold it already exist, so it cannot change."""

import re

import orjson

from onewell.core.json import digest
from onewell.mastering import cases
from onewell.mastering.checkpoint import Checkpoint, DirtySet, decode_dirty_set
from onewell.mastering.match_entry import MatchEntry, OpenCase, Refusal, decode_entry, encode_entry
from tests.support.platform import record


def test_a_match_entry_is_sixteen_values_in_a_fixed_order():
    entry = MatchEntry(
        revision=7,
        master="m2",
        since=1700,
        past_masters=["m1"],
        case=OpenCase(reason="held", candidates=["b", "c"]),
        record_revision=3,
        decisions_revision=1,
        namespace="family|tags",
        stamp="stamp",
        follows={"well": "m9"},
        decisions=[{"id": "d1"}],
        refusal=Refusal(code=400, message="why"),
        source="erp",
        rules="system",
        values={"uwi": ["42"]},
        buckets=["in"],
        lookup_buckets=["lookup"],
        candidate_buckets=["candidate"],
    )
    stored = (
        b'["m2",1700,["m1"],["held",["b","c"]],[3,1],"family|tags","stamp",{"well":"m9"},[{"id":"d1"}],[400,"why"],'
        b'"erp","system",{"uwi":["42"]},["in"],["lookup"],["candidate"]]'
    )

    assert orjson.dumps(encode_entry(entry)) == stored
    assert decode_entry(7, orjson.loads(stored)) == entry


def test_a_blank_match_entry_stores_every_value():
    assert orjson.dumps(encode_entry(MatchEntry())) == b'[null,0,[],[],[0,0],"","",{},[],[],"","",{},[],[],[]]'


def test_a_checkpoint_is_its_records_masters_and_buckets_in_that_order(platform):
    documents, dirty = platform.services.context.documents, DirtySet(records={"r"}, masters={"m"}, buckets={"b"})

    Checkpoint(documents, ["y", "x"]).save(dirty)

    [(_, stored)] = documents.parts(f"to-do|{digest(['x', 'y'])[:32]}")
    assert stored.value == [["r"], ["m"], ["b"]]
    assert decode_dirty_set(stored.value) == dirty


def test_a_case_is_stored_under_its_records_id():
    put = cases.put_case("a", "family", OpenCase(reason="held", candidates=["b", "c"]))

    assert (put.name, put.part) == ("cases", "a")
    assert orjson.dumps(put.value) == b'{"family":"family","reason":"held","candidates":["b","c"]}'


def test_a_too_common_marker_is_stored_under_its_bucket():
    put = cases.put_too_common_marker("bucket", "family")

    assert (put.name, put.part, put.value) == ("too-common", "bucket", {"family": "family"})


def test_a_decision_is_stored_in_the_list_and_with_its_record_until_it_is_undone(platform):
    documents, record_id = platform.services.context.documents, "main:master-data--Wellbore:a"
    platform.put(record("a", "A", FacilityID="1"))

    decision = platform.decide("override", "a", attribute="data.Depth", value=None).body

    assert list(decision) == ["id", "type", "recordIds", "reason", "attribute", "value", "createUser", "createTime"]
    assert re.fullmatch("[0-9a-f]{24}", decision["id"])
    assert documents.get("decisions", decision["id"]).value == decision
    assert documents.get(f"decided|{record_id}").value == [decision]

    platform.http("DELETE", f"/data-mastering/v1/decisions/{decision['id']}")

    assert (documents.get("decisions", decision["id"]), documents.get(f"decided|{record_id}").value) == (None, [])
    assert list(documents.get("decisions|undone", decision["id"]).value) == [*decision, "undoUser", "undoTime"]
