"""Behaviour that DynamoDB documents and moto does not show by itself."""

import time
from types import SimpleNamespace

import pytest
from botocore.exceptions import ClientError

from onewell.backends.aws import dynamodb
from onewell.core.errors import LimitExceeded, Unavailable
from onewell.storage.ports import Item, Transaction, Write

KEYS = [("p", f"{number:02}") for number in range(40)]


@pytest.fixture
def store(stack, monkeypatch):
    monkeypatch.setattr(dynamodb, "_FIRST_PAUSE_SECONDS", 0)
    return stack.backend.store


@pytest.fixture
def wrap(store, monkeypatch):
    """Return a way to replace one of the client's methods with a function, which is given the real one."""

    def replace(name, function):
        real = getattr(store._client, name)
        monkeypatch.setattr(store._client, name, lambda **request: function(real, request))

    return replace


def test_a_batch_that_advances_one_item_a_call_is_finished(store, wrap):
    def reading(real, request):
        [(table, asked)] = request["RequestItems"].items()
        reply = real(RequestItems={table: {**asked, "Keys": asked["Keys"][:1]}})
        return {**reply, "UnprocessedKeys": {table: {"Keys": asked["Keys"][1:]}}}

    def writing(real, request):
        [(table, puts)] = request["RequestItems"].items()
        real(RequestItems={table: puts[:1]})
        return {"UnprocessedItems": {table: puts[1:]}}

    store.commit([Transaction([Write(key, b"1")]) for key in KEYS])
    wrap("batch_get_item", reading)
    wrap("batch_write_item", writing)

    store.index([("index", sk) for _, sk in KEYS])

    assert len(store.get(KEYS)) == len(list(store.browse("index"))) == len(KEYS)


def test_a_batch_that_gets_nowhere_is_an_error_and_not_an_absence(store, wrap):
    wrap("batch_get_item", lambda _, request: {"Responses": {}, "UnprocessedKeys": request["RequestItems"]})

    with pytest.raises(Unavailable, match="too busy"):
        store.get(KEYS)


def test_a_put_that_is_repeated_after_a_lost_reply_counts_as_the_success_that_it_was(store, wrap):
    claim = [Transaction([Write(KEYS[0], b"same", expect=0)])]
    wrap("put_item", lambda real, request: real(**request) and real(**request))

    assert (store.commit(claim), store.commit(claim)) == ([True], [False])
    assert store.get(KEYS[:1]) == {KEYS[0]: Item(1, b"same")}


def test_writing_the_same_event_twice_changes_the_item_so_that_the_stream_carries_both(store, stack):
    for _ in range(2):
        store.commit([Transaction([Write(KEYS[0], b"same", event=b"{}")])])

    first, second = (each["dynamodb"]["NewImage"] for each in stack.stream_records())
    assert first != second


def test_an_event_is_not_silently_dropped_with_a_delete(store):
    with pytest.raises(LimitExceeded):
        store.commit([Transaction([Write(KEYS[0], None, event=b"{}")])])


def test_a_key_that_could_not_be_stored_is_simply_absent(store, wrap):
    for name in ("batch_get_item", "query"):
        wrap(name, lambda *_: pytest.fail("DynamoDB would refuse this call"))

    assert store.get([("p" * 2049, "."), ("p", "s" * 1025), ("p", "")]) == {}
    assert list(store.query("p" * 2049)) == list(store.browse("p", prefix="s" * 1025)) == []


def test_an_index_key_may_be_removed_twice_in_a_transaction(store):
    store.index(KEYS[:2])

    assert store.commit([Transaction([Write(("a", "."), b"1")], KEYS[:1] * 2)]) == [True]
    assert list(store.browse("p")) == ["01"]


def test_no_write_is_still_under_way_when_a_commit_fails(store, wrap):
    slow = SimpleNamespace(started=False, finished=False)

    def putting(real, request):
        if request["Item"]["sk"]["S"] == "00":
            while not slow.started:
                time.sleep(0.001)
            raise ClientError({"Error": {"Code": "InternalServerError"}}, "PutItem")
        slow.started = True
        time.sleep(0.05)
        slow.finished = True

    wrap("put_item", putting)

    with pytest.raises(Unavailable, match="PutItem with InternalServerError"):
        store.commit([Transaction([Write(key, b"1")]) for key in KEYS[:2]])
    assert slow.finished
