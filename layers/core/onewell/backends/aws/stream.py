"""Reads the relay's events out of the DynamoDB table's stream."""

from collections.abc import Iterable

import orjson

from onewell.core.json import Json
from onewell.storage.events import Event


def read_events(stream_records: Iterable[Json]) -> list[Event]:
    """Return the events that were written with the items. Deletes, and most other writes, have none."""
    images = (record["dynamodb"].get("NewImage", {}) for record in stream_records)
    return [orjson.loads(image["event"]["S"]) for image in images if "event" in image]
