"""Passes the events in the table's stream on to the queues and the record-changes topic."""

from typing import Any

import orjson

from onewell.lambdas.runtime import backend
from onewell.core.logs import redacted_errors
from onewell.pipeline.relay import relay


@redacted_errors()
def handler(event: dict[str, Any], context: object) -> None:
    images = (record["dynamodb"].get("NewImage", {}) for record in event["Records"])
    relay(backend(), [orjson.loads(image["event"]["S"]) for image in images if "event" in image])
