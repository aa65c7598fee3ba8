"""What every backend promises, run against each."""

import json
import os
from types import SimpleNamespace

import pytest

from onewell.core.errors import LimitExceeded, NotFound, UnknownFormat
from onewell.storage.documents import Documents, Put
from onewell.storage.ports import Item, Transaction, Write
from tests.faults.cloud import Cloud


@pytest.fixture(params=["embedded", "aws", "simulated"])
def side(request):
    """A backend, and ways to see what left it."""
    if request.param == "aws":
        stack = request.getfixturevalue("stack")
        notifications = stack.subscribe("StatusTopic")
        images = lambda: (each["dynamodb"].get("NewImage", {}) for each in stack.stream_records())  # noqa: E731
        return SimpleNamespace(
            backend=stack.backend,
            events=lambda: [json.loads(image["event"]["S"]) for image in images() if "event" in image],
            messages=lambda: [json.loads(body) for body in stack.receive_all(stack.ref["MasterQueue"])],
            published=lambda: [value for each in notifications() for value in json.loads(each["Message"])],
        )
    if request.param == "simulated":
        cloud = Cloud(request.getfixturevalue("monkeypatch"))
        return SimpleNamespace(
            backend=cloud.backend,
            events=lambda: [json.loads(item["event"]["S"]) for item in cloud.table.stream],
            messages=lambda: [json.loads(each.body) for each in cloud.sqs.queues["MasterQueue"]],
            published=lambda: [value for body in cloud.sns.topics["StatusTopic"] for value in json.loads(body)],
        )
    platform = request.getfixturevalue("platform")

    def taken():
        bodies = []
        platform.embedded.queues.drain(lambda queue, body, last: bodies.append(json.loads(body)))
        return bodies

    return SimpleNamespace(
        backend=platform.backend,
        events=lambda: [event for events in taken() for event in events],
        messages=taken,
        published=lambda: platform.published["statuses"],
    )


@pytest.fixture
def store(side):
    return side.backend.store


def commit(store, *writes, unindex=()):
    return store.commit([Transaction(writes, unindex)])[0]


A, B = ("a", "."), ("b", ".")


def test_a_write_needs_the_revision_that_it_expects(store):
    assert commit(store, Write(A, b"1", expect=0))
    assert not commit(store, Write(A, b"2", expect=0))
    assert not commit(store, Write(A, b"2", expect=2))
    assert not commit(store, Write(B, b"2", expect=1))
    assert commit(store, Write(A, b"3", expect=1))
    assert store.get([A, B]) == {A: Item(2, b"3")}


def test_a_delete_can_be_conditional(store):
    commit(store, Write(A, b"1"))

    assert not commit(store, Write(A, None, expect=5))
    assert commit(store, Write(A, None, expect=1))
    assert store.get([A]) == {}


def test_a_transaction_happens_whole_or_not_at_all_and_alone(store):
    store.index([("index", "kept"), ("index", "dropped")])
    failing = Transaction([Write(A, b"1"), Write(B, b"1", expect=7)], [("index", "kept")])
    passing = Transaction([Write(("c", "."), b"1", expect=0)], [("index", "dropped")])

    assert store.commit([failing, passing]) == [False, True]
    assert list(store.get([A, B, ("c", ".")])) == [("c", ".")]
    assert list(store.browse("index")) == ["kept"]


def test_an_event_leaves_only_with_a_write_that_succeeds(side, store):
    commit(store, Write(A, b"1", expect=0, event=b'{"n": 1}'))
    commit(store, Write(A, b"2", expect=0, event=b'{"n": 2}'))
    commit(store, Write(B, b"3"))

    assert side.events() == [{"n": 1}]


def test_reads_go_past_one_page(store):
    keys = [("p", f"{number:04}") for number in range(230)]
    store.commit([Transaction([Write(key, key[1].encode())]) for key in keys])

    assert len(store.get(keys)) == 230
    assert [sk for sk, _ in store.query("p")] == [sk for _, sk in keys]
    assert [item.body for _, item in store.query("p", after="0227")] == [b"0228", b"0229"]


def test_the_index_is_read_in_order_by_prefix_and_from_a_point(store):
    store.index([("i", each) for each in ("b|2", "a", "b", "b|1", "c", "é")] + [("j", "x")])
    store.index([("i", "a")])

    assert list(store.browse("i")) == ["a", "b", "b|1", "b|2", "c", "é"]
    assert list(store.browse("i", prefix="b")) == ["b", "b|1", "b|2"]
    assert list(store.browse("i", prefix="b", after="b|1")) == ["b|2"]
    assert list(store.browse("i", prefix="b", after="a")) == ["b", "b|1", "b|2"]
    assert list(store.browse("i", prefix="b", after="c")) == []
    assert store.lookup(["i", "j", "none"], limit=2) == {"i": ["a", "b"], "j": ["x"]}


@pytest.mark.parametrize(
    "writes",
    [
        [Write(A, b"x" * 400 * 1024)],
        [Write((str(number), "."), b"x") for number in range(101)],
        [Write((str(number), "."), b"x" * 390_000) for number in range(11)],
        [Write(A, b"1"), Write(A, b"2")],
        [Write(("a" * 2049, "."), b"1")],
        [Write(("a", ""), b"1")],
    ],
    ids=["item size", "item count", "transaction size", "item twice", "long key", "empty key"],
)
def test_the_limits_of_dynamodb_hold(store, writes):
    with pytest.raises(LimitExceeded):
        commit(store, *writes)


def test_every_message_sent_arrives(side):
    side.backend.queues.send("master", [b"%d" % number for number in range(23)])

    assert sorted(side.messages()) == list(range(23))


def test_any_text_that_json_can_hold_passes_through_a_queue(side):
    text = "\x00 \x1f \x85 \ufffe \uffff \U0001f6e2"

    side.backend.queues.send("master", [json.dumps(text, ensure_ascii=False).encode()])

    assert side.messages() == [text]


def test_a_publication_reaches_subscribers(side):
    side.backend.topics.publish("statuses", b"[1, 2]", {"correlation-id": "c"})

    assert side.published() == [1, 2]


def test_the_limits_of_sqs_and_sns_hold(side):
    with pytest.raises(LimitExceeded):
        side.backend.queues.send("master", [b"1" * (1024 * 1024 + 1)])
    with pytest.raises(LimitExceeded):
        side.backend.topics.publish("statuses", b"1" * 256 * 1024, {"correlation-id": "c"})


def test_files_are_kept_until_they_are_deleted(side):
    files = side.backend.files
    files.put("one/a", b"1")
    files.put("one-more/a", b"2")
    files.delete(files.names("one"))

    assert files.get("one-more/a") == b"2"
    with pytest.raises(NotFound):
        files.get("one/a")


def test_a_document_too_big_for_an_item_comes_back_whole(side):
    documents, value = Documents(side.backend, "main"), {"noise": os.urandom(1_000_000).hex()}

    documents.put(Put("big", ".", value))

    assert documents.get("big").value == value


def test_partitions_do_not_share_documents(side):
    Documents(side.backend, "one").put(Put("name", ".", {"n": 1}))

    assert Documents(side.backend, "two").get("name") is None


def test_a_document_of_a_later_format_is_refused(side, store):
    commit(store, Write(("main|name", "."), b"\x03j{}"))

    with pytest.raises(UnknownFormat, match="format 3"):
        Documents(side.backend, "main").get("name")
