"""What the schedule must look at, and when. A timer is set and cleared in the same write as the state behind it.

So a check reads only what is due, and whatever a crash interrupts is still due a minute later.
"""

import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import takewhile
from typing import Literal

from onewell.datasets.ids import stamp
from onewell.storage.context import Context
from onewell.storage.documents import Documents, Put
from onewell.storage.ports import Backend

Kind = Literal["delivery", "loaders", "visit"]

_SHARDS = 8
_EVERYWHERE, _PARTITIONS = "", "monitored-partitions"


def timer(at: datetime, kind: Kind, subject: str, token: str = "") -> str:
    return f"{stamp(at)}|{kind}|{subject}|{token}"


def subject_of(key: str) -> str:
    return key.split("|")[2]


def kind_of_timer(key: str) -> str:
    return key.split("|")[1]


def moved(old: str | None, new: str | None) -> list[Put]:
    """The writes that clear one timer and set another."""
    changes: list[tuple[str | None, int | None]] = [] if old == new else [(old, None), (new, 1)]
    return [Put(f"timers|{zlib.crc32(key.encode()) % _SHARDS}", key, value) for key, value in changes if key]


def is_due(now: datetime) -> Callable[[str], bool]:
    return f"{stamp(now)}|~".__gt__


def due(context: Context) -> Iterator[str]:
    reached = is_due(context.backend.clock())
    for shard in range(_SHARDS):
        yield from takewhile(reached, (key for key, _ in context.documents.parts(f"timers|{shard}")))


def enrol(context: Context) -> None:
    """Comes before a partition's first timer."""
    Documents(context.backend, _EVERYWHERE).index([(_PARTITIONS, context.partition)])


def partitions(backend: Backend) -> list[str]:
    return list(Documents(backend, _EVERYWHERE).browse(_PARTITIONS))
