"""The literal JSON that mastering stores. Folders and tables that hold it already exist, so it cannot change."""

import orjson

from onewell.mastering.match_entry import MatchEntry, decode_entry, encode_entry


def test_a_match_entry_is_sixteen_values_in_a_fixed_order():
    entry = MatchEntry(
        revision=7,
        master="m2",
        since=1700,
        past_masters=["m1"],
        case=["held", ["b", "c"]],
        made_from=[3, 1],
        namespace="family|tags",
        stamp="stamp",
        follows={"well": "m9"},
        decisions=[{"id": "d1"}],
        refusal=[400, "why"],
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
