"""Lists dead letters, with a description of what each is about."""

from contextlib import suppress
from typing import Any, TypedDict

import orjson

from onewell.admin.installation import Installation

_IDS_SHOWN = 3


class DeadLetterReport(TypedDict):
    """One queue's dead letters, as `onewell dead-letters --json` lists them."""

    queue: str
    count: int
    examples: list[str]


def dead_letters(installation: Installation) -> list[DeadLetterReport]:
    """Report on each queue that has dead letters."""
    return [
        {"queue": each.queue, "count": each.size, "examples": [_describe(body) for body in each.samples]}
        for each in installation.dead_letters.summarise()
    ]


def _describe(body: bytes) -> str:
    """Describe a message by its ids alone, since one from outside may hold anything."""
    message: Any = None
    with suppress(ValueError):
        message = orjson.loads(body)
    match message:
        case {"DDBStreamBatchInfo": {"batchSize": size, "approximateArrivalOfFirstRecord": time}}:
            return f"{size} changes in the table's stream, from {time}"
        case {"Records": [{"s3": {"object": {"key": key}}}, *_]}:
            return f"the file {key}"
        case {"partition": partition, "correlationId": id, "ids": list(ids)}:
            more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
            return f"correlation id {id} in {partition}: {', '.join(map(str, ids[:_IDS_SHOWN]))}{more}"
        case {"partition": partition, "correlationId": id}:
            return f"correlation id {id} in {partition}"
        case [{"partition": partition, "correlationId": id}, *others]:
            return f"{len(others) + 1} changes, the first under correlation id {id} in {partition}"
    return f"a message of {len(body):,} bytes"
