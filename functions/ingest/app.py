"""Loads each file that is dropped in the landing bucket."""

from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import unquote_plus

from onewell.backends.aws import Bucket
from onewell.lambdas.runtime import backend, logger
from onewell.loading import load_dropped


def handler(event: dict[str, Any], context: object) -> None:
    # S3's test event has no records, and a key that ends in / is a folder made in the console.
    for record in event.get("Records", ()):
        dropped = record["s3"]["object"]
        if (key := unquote_plus(dropped["key"])).endswith("/"):
            continue
        read = partial(Bucket(record["s3"]["bucket"]["name"]).get, key, dropped.get("versionId"))
        report = load_dropped(backend(), key, dropped["size"], read, datetime.fromisoformat(record["eventTime"]))
        log = logger.warning if report.refused or report.rejected else logger.info
        log("a file was read", key=key, refused=bool(report.refused), rows=report.rows, rejected=len(report.rejected))
