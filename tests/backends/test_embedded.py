import sqlite3
from contextlib import closing

import pytest

from onewell.backends import sqlite_queues
from onewell.backends.embedded import Embedded
from onewell.errors import UnknownFormat
from onewell.ports import Transaction, Write


def test_a_failing_message_is_retried_then_set_aside_and_can_be_redriven(platform, monkeypatch):
    monkeypatch.setattr(sqlite_queues, "_FIRST_DELAY_SECONDS", 0)
    queues, tries = platform.embedded.queues, []

    def picky(queue, body, last_try):
        tries.append((body, last_try))
        if body == b"bad":
            raise RuntimeError

    queues.send("master", [b"bad", b"good"])
    queues.drain(picky)

    assert tries == [(b"bad", False), (b"good", False), *[(b"bad", False)] * 3, (b"bad", True)]
    assert (queues.waiting(), queues.dead_letters()) == ({}, 1)
    queues.redrive()
    assert (queues.waiting(), queues.dead_letters()) == ({"master": 1}, 0)


def test_a_message_being_handled_is_not_given_to_another_worker(platform, tmp_path):
    platform.embedded.queues.send("master", [b"1", b"2"])
    seen = []

    with closing(Embedded(tmp_path / "data")) as other:
        platform.embedded.queues.step(lambda *_: other.queues.step(lambda queue, body, _: seen.append(body)))

    assert seen == [b"2"]


def test_expired_items_go(platform):
    store = platform.backend.store

    store.commit([Transaction([Write(("old", "."), b"1", expires=1), Write(("new", "."), b"1", expires=2**40)])])

    assert list(store.get([("old", "."), ("new", ".")])) == [("new", ".")]


def test_a_folder_of_a_later_format_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "onewell.db")) as connection:
        connection.execute("PRAGMA user_version = 2")

    with pytest.raises(UnknownFormat, match="upgrade onewell"):
        Embedded(tmp_path)
