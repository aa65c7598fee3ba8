"""Says what dead letters are about."""

from contextlib import suppress
from typing import Any

import orjson

from onewell.admin.installation import Installation
from onewell.core.json import Json

_IDS_SHOWN = 3


def dead_letters(installation: Installation) -> list[Json]:
    return [
        {"queue": each.queue, "count": each.number, "examples": [_about(body) for body in each.samples]}
        for each in installation.dead_letters.survey()
    ]


def _about(body: bytes) -> str:
    """Only ids. A message from outside may hold anything."""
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
