"""The worst moments for a part of a load, which a random schedule seldom finds."""

import json
from contextlib import closing, suppress
from itertools import count

import pytest

from onewell.ingest.load_work import LoadWork
from onewell.pipeline.stages import Stages
from onewell.worker import consume
from tests.faults.injection import Crash
from tests.support.platform import Platform, header_row, table


def rows(at="2024-01-01 00:00:00", **wells):
    return [header_row(id, id, at, API14=f"330530000{number}0000") for id, number in wells.items()]


def load(platform, content, on_part):
    """Load rows, giving `on_part` a function that makes one try at the part's message."""

    def consumer(queue, body, last_try):
        def attempt():
            with suppress(Crash):
                consume(platform.backend, queue, body, last_try)

        on_part(attempt) if queue == "jobs" and json.loads(body).get("step") == "part" else attempt()

    platform.load(table(*content), settle=False)
    platform.embedded.queues.drain(consumer)


def crash(*_, **__):
    raise Crash


def test_rows_that_a_second_copy_stored_before_it_died_are_mastered_by_the_first(platform):
    begin = LoadWork.begin_part

    def with_a_rival(attempt):
        def overtaken(work, name):
            is_first = begin(work, name)
            if is_first:
                with pytest.MonkeyPatch.context() as patch:
                    patch.setattr(Stages, "run", crash)
                    attempt()
            return is_first

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(LoadWork, "begin_part", overtaken)
            attempt()

    load(platform, rows(a=1, b=2), with_a_rival)

    assert len(platform.golden()) == 2


def test_a_copy_that_comes_after_the_load_is_done_checks_a_part_that_had_rivals(platform):
    late = []

    def leaving_work_undone(attempt):
        for run in (crash, lambda *_, **__: []):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(Stages, "run", run)
                attempt()
        late.append(attempt)

    load(platform, rows(a=1, b=2), leaving_work_undone)
    assert platform.golden() == []
    late[0]()

    assert len(platform.golden()) == 2


def test_a_part_with_unchanged_rows_may_die_at_any_write(tmp_path):
    def split(platform, writes):
        """Split a well while the first try crashes after some writes, and tell whether it crashed before its end."""
        commit, made = platform.backend.store.commit, count()

        def commit_or_crash(transactions):
            return [commit([each])[0] if next(made) < writes else crash() for each in transactions]

        def twice(attempt):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(platform.backend.store, "commit", commit_or_crash)
                attempt()
            attempt()

        platform.load(table(*rows(a=1, b=1, c=2)))
        load(platform, [*rows(c=2), *rows("2025-01-01 00:00:00", b=3)], twice)
        return next(made) > writes

    for writes in count():
        with closing(Platform(tmp_path / str(writes))) as platform:
            died = split(platform, writes)
            assert [len(each["ancestry"]["parents"]) for each in platform.golden()] == [1, 1, 1], writes
        if not died:
            break
