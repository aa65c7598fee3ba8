"""Pins what is stored, so that reordering or renaming a field of a class cannot change it."""

from dataclasses import replace

import orjson
import pytest

from onewell.records.head import Head, decode_head, encode_head
from onewell.records.metadata import (
    MAPPED,
    EntityMetadata,
    MasterMetadata,
    RowMetadata,
    decode_metadata,
    encode_metadata,
)
from onewell.records.statuses import Status, decode_batch, encode_batch

MASTER = MasterMetadata(namespace="n", founded=5, merge_stamp="s", members={"a": [1, 2]}, has_own_words=True)
GRANT = {"viewers": ["v"], "owners": ["o"], "legaltags": ["t"], "otherRelevantDataCountries": ["US"], "status": "ok"}
METADATA = {
    "client": (None, b"{}"),
    "row": (RowMetadata(updated_at=7, content_hash="h"), b'{"writer":"load","at":7,"content":"h"}'),
    "wks": (MAPPED, b'{"writer":"transformation"}'),
    "master": (MASTER, b'{"writer":"mastering","realm":"n","founded":5,"rules":"s","members":{"a":[1,2]}}'),
    "retired master": (
        replace(MASTER, members={}, has_own_words=False, successor="m"),
        b'{"writer":"mastering","wordsOfParents":true,"realm":"n","founded":5,"rules":"s","members":{},'
        b'"successor":"m"}',
    ),
    "entity": (
        EntityMetadata(named_by={"erp": GRANT}),
        b'{"namedBy":{"erp":{"viewers":["v"],"owners":["o"],"legaltags":["t"],'
        b'"otherRelevantDataCountries":["US"],"status":"ok"}}}',
    ),
}


@pytest.mark.parametrize(("metadata", "stored"), METADATA.values(), ids=METADATA)
def test_the_stored_form_of_metadata(metadata, stored):
    assert orjson.dumps(encode_metadata(metadata)) == stored
    assert decode_metadata(orjson.loads(stored)) == metadata


def test_the_stored_form_of_a_head():
    head = Head(revision=3, record={"id": "a"}, deleted=True, metadata=MAPPED, kind_changed=False, purged=9)
    stored = b'[{"id":"a"},true,{"writer":"transformation"},false,9]'

    assert orjson.dumps(encode_head(head)) == stored
    assert decode_head(3, orjson.loads(stored)) == head


def test_the_stored_and_published_forms_of_a_status_batch():
    statuses = [
        Status(record_id="a", outcome="FAILED", message="m", error_code=400, version=2, input_id="r", input_version=1),
        Status(record_id="b", outcome="SKIPPED", message="n"),
    ]
    stored = (
        b'{"stage":"STORAGE_SYNC","timestamp":5,"user":"me",'
        b'"rows":[["a","FAILED","m",400,2,"r",1],["b","SKIPPED","n",0,null,null,null]]}'
    )
    shared = {"correlationId": "c", "stage": "STORAGE_SYNC", "timestamp": 5, "userEmail": "me"}

    assert orjson.dumps(encode_batch("STORAGE_SYNC", 5, "me", statuses)) == stored
    assert list(decode_batch(orjson.loads(stored), "c")) == [
        {
            **shared,
            "recordId": "a",
            "status": "FAILED",
            "message": "m",
            "errorCode": 400,
            "recordIdVersion": "a:2",
            "additionalProperties": {"inputRecordId": "r", "inputRecordIdVersion": 1},
        },
        {**shared, "recordId": "b", "status": "SKIPPED", "message": "n", "errorCode": 0},
    ]


def test_a_long_status_message_is_stored_cut_short():
    [row] = encode_batch("WKS_SYNC", 5, "me", [Status("a", "FAILED", "x" * 3000)])["rows"]

    assert row[2] == "x" * 2000
