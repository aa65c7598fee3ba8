"""The final state depends on the rows alone: not on their order, batching, repeats or the workers' timing."""

import random
from contextlib import closing
from functools import partial

import pytest

from onewell.ingest import partitioner
from onewell.wells.row_ids import raw_id
from onewell.worker import consume
from tests.support.interleaving import interleave
from tests.support.platform import Platform, header_row, table


def random_rows(chance):
    return [
        header_row(
            id=chance.choice("12"),
            project=chance.choice(["", "", "Study"]),
            at=chance.choice(["2024-01-01 12:00:00", "2024-01-01 04:00:00 -0800", "2024-01-02", "2024-01-03"]),
            deleted=chance.choice(["true", "false", "false"]),
            WELL_NAME=chance.choice(["A", "B", ""]),
        )
        for _ in range(10)
    ]


def allowed(rows):
    """For each key, the names that may stand. Of live rivals of one time a hash decides, so either is right."""
    latest = {}
    for row in rows:
        latest.setdefault((row["CHOSEN_ID"], row["PROJECT_NAME"]), {}).setdefault(row["__UPDATED_AT"][:10], []).append(
            row
        )
    rivals = {key: by_day[max(by_day)] for key, by_day in latest.items()}
    return {
        key: {row["WELL_NAME"] for row in each}
        for key, each in rivals.items()
        if all(row["__SOFT_DELETE"] == "false" for row in each)
    }


def state(platform, rows):
    ids = [raw_id("main", {**row, "PROJECT_NAME": row["PROJECT_NAME"] or None}) for row in rows]
    heads = platform.services.records.heads(ids)
    return platform.rows(), {id: (head.deleted, head.metadata, head.record["tags"]) for id, head in heads.items()}


@pytest.mark.parametrize("seed", range(15))
def test_any_order_batching_and_repetition_with_concurrent_workers_ends_the_same(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    rows = random_rows(chance)
    with closing(Platform(tmp_path / "plain")) as plain:
        plain.load(table(*rows))
        expected = state(plain, rows)

    monkeypatch.setattr(partitioner, "IDS_PER_MESSAGE", 2)
    shuffled = chance.sample(rows + chance.choices(rows, k=4), k=14)
    with closing(Platform(tmp_path / "shuffled")) as platform:
        while shuffled:
            size = chance.randint(1, 6)
            platform.load(table(*shuffled[:size]), settle=False)
            shuffled = shuffled[size:]
        parts = []
        platform.embedded.queues.drain(
            lambda *message: parts.append(message) if message[0] == "jobs" else consume(platform.backend, *message)
        )
        workers = [partial(lambda message, backend: consume(backend, *message), each) for each in parts]
        interleave(platform.backend, workers, chance, mortality=0.002)
        platform.settle()
        assert state(platform, rows) == expected

    standing = {(row["CHOSEN_ID"], row.get("PROJECT_NAME", "")): row.get("WELL_NAME", "") for row in expected[0]}
    assert standing.keys() == allowed(rows).keys()
    assert all(name in allowed(rows)[key] for key, name in standing.items())
