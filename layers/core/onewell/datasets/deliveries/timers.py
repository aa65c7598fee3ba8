"""What the schedule must look at, and when. A timer is set and cleared in the same write as the state behind it.

So a check reads only what is due, and whatever a crash interrupts is still due a minute later.
"""

import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import takewhile
from typing import Literal

from onewell.datasets.ids import format_instant
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import Documents, Put
from onewell.storage.ports import Backend

type TimerKind = Literal["delivery", "loaders", "visit"]
"""Part of a stored key: check a delivery's lateness, advance a feed's loaders, or `RECONCILE`."""

RECONCILE: TimerKind = "visit"

_SHARDS = 8


def timer_key(at: datetime, kind: TimerKind, subject: str, token: str = "") -> str:
    return f"{format_instant(at)}|{kind}|{subject}|{token}"


def subject_of(key: str) -> str:
    return key.split("|")[2]


def kind_of(key: str) -> str:
    return key.split("|")[1]


def replace_timer(old: str | None, new: str | None) -> list[Put]:
    """Make the writes that clear one timer and set another."""
    changes: list[tuple[str | None, int | None]] = [] if old == new else [(old, None), (new, 1)]
    return [Put(f"{keys.TIMERS}{zlib.crc32(key.encode()) % _SHARDS}", key, value) for key, value in changes if key]


def is_due(now: datetime) -> Callable[[str], bool]:
    return f"{format_instant(now)}|~".__gt__


def due(context: Context) -> Iterator[str]:
    reached = is_due(context.backend.clock())
    for shard in range(_SHARDS):
        yield from takewhile(reached, (key for key, _ in context.documents.parts(f"{keys.TIMERS}{shard}")))


def register_partition(context: Context) -> None:
    """Register a partition with the schedule, which must come before its first timer."""
    Documents(context.backend, keys.SHARED).index([(keys.MONITORED_PARTITIONS, context.partition)])


def partitions(backend: Backend) -> list[str]:
    return list(Documents(backend, keys.SHARED).browse(keys.MONITORED_PARTITIONS))
