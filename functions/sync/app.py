"""Starts a read of the Snowflake share on schedule, and does the steps that need the connector."""

from typing import Any

from onewell.lambdas.queues import handle_batch
from onewell.lambdas.runtime import backend
from onewell.core.logs import redacted_errors
from onewell.ingest.share_sync import start_scheduled


@redacted_errors()
def handler(event: dict[str, Any], context: Any) -> Any:
    if "Records" in event:
        return handle_batch("sync", event, context)
    return start_scheduled(backend(), event["scheduledTime"])
