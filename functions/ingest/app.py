"""Starts a load for each file that is dropped in the landing bucket."""

from datetime import datetime
from typing import Any
from urllib.parse import unquote_plus

from onewell.lambdas.runtime import backend, logger
from onewell.core.logs import redacted_errors
from onewell.ingest.drops import start_dropped


@redacted_errors()
def handler(event: dict[str, Any], context: object) -> None:
    # S3's test event has no records, and a key that ends in / is a folder made in the console.
    for record in event.get("Records", ()):
        dropped, at = record["s3"]["object"], datetime.fromisoformat(record["eventTime"])
        if not (key := unquote_plus(dropped["key"])).endswith("/"):
            id = start_dropped(backend(), key, dropped.get("versionId"), dropped["size"], at)
            logger.info("a file was dropped", key=key, correlation_id=id)
