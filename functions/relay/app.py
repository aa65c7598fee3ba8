"""Passes the events in the table's stream on to the queues and the record-changes topic."""

from typing import Any

import orjson

from onewell.lambdas.runtime import backend
from onewell.access.logs import discreetly
from onewell.pipeline import relay


@discreetly()
def handler(event: dict[str, Any], context: object) -> None:
    images = (record["dynamodb"].get("NewImage", {}) for record in event["Records"])
    relay(backend(), [orjson.loads(image["event"]["S"]) for image in images if "event" in image])
