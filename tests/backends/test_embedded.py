import os
import sqlite3
from contextlib import closing, suppress
from functools import partial

import pytest

from onewell.backends.sqlite import queues as sqlite_queues
from onewell.backends.sqlite.embedded import Embedded
from onewell.backends.sqlite.store import SqliteStore
from onewell.core.errors import UnknownFormat
from onewell.storage.ports import Transaction, Write
from onewell.worker import consume
from tests.support.platform import record


def test_a_failing_message_is_retried_then_set_aside_and_can_be_redriven(platform, monkeypatch):
    monkeypatch.setattr(sqlite_queues, "_FIRST_DELAY_SECONDS", 0)
    queues, tries = platform.embedded.queues, []

    def picky(queue, body, last_try):
        tries.append((body, last_try))
        if body == b"bad":
            raise RuntimeError

    queues.send("jobs", [b"bad", b"good"])
    queues.drain(picky)

    assert tries == [(b"bad", False), (b"good", False), *[(b"bad", False)] * 3, (b"bad", True)]
    assert (queues.waiting(), queues.dead_letters()) == ({}, 1)
    queues.redrive()
    assert (queues.waiting(), queues.dead_letters()) == ({"jobs": 1}, 0)


def test_a_message_being_handled_is_not_given_to_another_worker(platform, tmp_path):
    platform.embedded.queues.send("jobs", [b"1", b"2"])
    seen = []

    with closing(Embedded(tmp_path / "data")) as other:
        platform.embedded.queues.step(lambda *_: other.queues.step(lambda queue, body, _: seen.append(body)))

    assert seen == [b"2"]


def test_a_few_records_go_through_every_stage_in_one_commit(platform):
    platform.http("PUT", "/api/storage/v2/records", [record("a", "Gov", FacilityID="1")])
    statements = []
    platform.embedded._database._connection.set_trace_callback(statements.append)

    platform.embedded.queues.drain(partial(consume, platform.backend))

    assert statements.count("COMMIT") == 1
    assert platform.groups() == ["a"]


@pytest.mark.parametrize("trouble", ["an error", "a failed write that is caught", "much work", "a file deleted"])
def test_a_shared_commit_that_meets_trouble_leaves_no_trace_and_is_done_again_step_by_step(platform, trouble):
    queues, backend, heard, tries = platform.embedded.queues, platform.backend, [], []
    platform.embedded.topics.subscribers[:] = [lambda topic, body, _: heard.append(body)]
    backend.files.put("file", b"kept until the step that deletes it is sure to last")

    def work(queue, body, last_try):
        tries.append(backend.files.names(""))
        backend.store.index([("try", str(len(tries)))])
        backend.topics.publish("statuses", b"%d" % len(tries), {})
        if len(tries) > 1:
            return
        if trouble == "an error":
            raise RuntimeError
        with suppress(Exception):
            if trouble == "much work":
                for _ in range(5000):
                    backend.store.get([("some", "key")])
            elif trouble == "a file deleted":
                backend.files.delete(["file"])
            else:
                backend.store.index([("try", "bad")], expires=object())

    queues.send("master", [b"small"])
    queues.drain(work)

    assert (list(backend.store.browse("try")), heard, tries) == (["2"], [b"2"], [["file"]] * 2)
    assert (queues.waiting(), queues.dead_letters()) == ({}, 0)


def test_expired_items_go(platform):
    store = SqliteStore(platform.embedded._database)

    store.commit([Transaction([Write(("old", "."), b"1", expires=1), Write(("new", "."), b"1", expires=2**40)])])

    assert list(store.get([("old", "."), ("new", ".")])) == [("new", ".")]


def test_a_folder_of_a_later_format_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "onewell.db")) as connection:
        connection.execute("PRAGMA user_version = 3")

    with pytest.raises(UnknownFormat, match="upgrade onewell"):
        Embedded(tmp_path)


def test_a_write_to_a_full_disk_is_refused_whole_and_works_once_there_is_room(platform):
    database, url = platform.embedded._database, "/api/storage/v2/records"
    big = [record(f"big{number}", "Gov", FacilityID="2", Noise=os.urandom(50_000).hex()) for number in range(5)]
    assert platform.http("PUT", url, [record("first", "Gov", FacilityID="1")]).status == 201
    database.read(f"PRAGMA max_page_count = {database.read('PRAGMA page_count')[0][0] + 20}")

    refusal = platform.http("PUT", url, big)

    assert (refusal.status, "make room on its disk" in refusal.body["message"]) == (503, True)
    database.read("PRAGMA max_page_count = 1000000")
    platform.settle()
    assert platform.groups() == ["first"]
    assert platform.http("PUT", url, big).status == 201


def test_indexing_a_key_again_renews_its_expiry(platform):
    store = SqliteStore(platform.embedded._database)
    store.index([("index", "renewed"), ("index", "old")], expires=1)
    store.index([("index", "renewed")], expires=2**40)

    store.commit([Transaction([Write(("old", "."), b"1", expires=1)])])

    assert list(store.browse("index")) == ["renewed"]
