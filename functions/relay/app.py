"""Passes the events in the table's stream on to the queues and the record-changes topic."""

from typing import Any

from onewell.lambdas.runtime import backend
from onewell.backends.aws.stream import read_events
from onewell.core.logs import redacted_errors
from onewell.pipeline.relay import relay


@redacted_errors()
def handler(event: dict[str, Any], context: object) -> None:
    relay(backend(), read_events(event["Records"]))
