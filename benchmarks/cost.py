"""What AWS would charge to take a dropped file to its golden records.

The real handlers and adapters run on services in memory. Each request is counted and sized, and then priced.
"""

import contextlib
import io
import logging
import math
import tempfile
import time
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.inputs import MAPPING, MATCH_RULES, MERGE_RULES, write_records, write_rows
from benchmarks.measuring import REAL_DATA
from tests.faults.cloud import Cloud
from tests.support.template import template

DOLLARS_A_MILLION = {
    "DynamoDB write units": 0.625,
    "DynamoDB read units": 0.125,
    "Lambda GB-seconds": 16.67,
    "Lambda invocations": 0.20,
    "SQS requests": 0.40,
    "SNS requests": 0.50,
    "S3 requests": 5.00,
}
"""On demand in us-east-1. Each S3 request is priced as a PUT, which is the dearest."""
SECONDS_A_REQUEST = {"DynamoDB": 0.0003 + 0.008 / 16, "other": 0.03}
"""Assumed, as no request leaves the process: boto3's own work, and a round trip, of which DynamoDB has 16 at once."""


def size(item: dict) -> int:
    values = (value for attribute in item.values() for value in attribute.values())
    return sum(map(len, item)) + sum(len(value if isinstance(value, bytes) else value.encode()) for value in values)


class MeteredCloud(Cloud):
    def __init__(self, monkeypatch: pytest.MonkeyPatch) -> None:
        self.used, self._waited = Counter(), 0.0
        super().__init__(monkeypatch)

    def invoke(self, function: dict, event: dict, **options: bool) -> object:
        start, self._waited = time.process_time(), 0.0
        try:
            return super().invoke(function, event, **options)
        finally:
            gigabytes = function.get("MemorySize", template()["Globals"]["Function"]["MemorySize"]) / 1024
            self.used["Lambda GB-seconds"] += gigabytes * (time.process_time() - start + self._waited)
            self.used["Lambda invocations"] += 1

    def _call(self, answer, operation: str, call: dict) -> dict:
        service = {self.table: "DynamoDB", self.sqs: "SQS", self.sns: "SNS", self.s3: "S3"}[answer.__self__]
        self._waited += SECONDS_A_REQUEST.get(service, SECONDS_A_REQUEST["other"])
        if writes := _writes(operation, call):
            # A write is charged for the larger of the old item and the new, and twice in a transaction.
            sizes = (max(size(item), size(self.table._get(item) or {})) for item in writes)
            units = sum(math.ceil(each / 1024) for each in sizes)
            self.used["DynamoDB write units"] += units * (2 if operation == "TransactWriteItems" else 1)
        reply = answer(**call)
        if operation == "BatchGetItem":
            [request], [items] = call["RequestItems"].values(), reply["Responses"].values()
            absent = len(request["Keys"]) - len(items)
            self.used["DynamoDB read units"] += absent + sum(math.ceil(size(item) / 4096) for item in items)
        elif operation == "Query":
            self.used["DynamoDB read units"] += max(1, math.ceil(sum(map(size, reply["Items"])) / 4096))
        elif service != "DynamoDB":
            chunks = math.ceil(len(str(call)) / 65536) if service != "S3" else 1
            self.used[f"{service} requests"] += chunks * (3 if service == "SQS" else 1)  # sent, received and deleted
        return reply


def _writes(operation: str, call: dict) -> list[dict]:
    actions = {
        "PutItem": lambda: [call],
        "DeleteItem": lambda: [call],
        "TransactWriteItems": lambda: [action for each in call["TransactItems"] for action in each.values()],
        "BatchWriteItem": lambda: [each["PutRequest"] for table in call["RequestItems"].values() for each in table],
    }.get(operation, list)()
    return [action.get("Item") or action["Key"] for action in actions]


def price(title: str, file: Path, *configuration: dict) -> None:
    with pytest.MonkeyPatch.context() as monkeypatch, contextlib.redirect_stdout(io.StringIO()):
        cloud = MeteredCloud(monkeypatch)
        cloud.apply(*configuration)
        cloud.used.clear()
        cloud.drop(f"source/{file.name}", file.read_bytes())
        cloud.settle()
        used = cloud.used.copy()
        [load] = cloud.http("GET", "/api/wells/v1/loads").body["results"]
    if load["state"] != "done" or load["files"][0]["accepted"] != (rows := load["rows"]):
        raise SystemExit(f"{title} was not loaded")
    dollars = {name: used[name] / rows * each / 1000 for name, each in DOLLARS_A_MILLION.items()}
    print(f"{title}: ${sum(dollars.values()):.4f} a thousand rows")
    for name, amount in dollars.items():
        print(f"  {name:22}{used[name] / rows:8.3f} a row  ${amount:.4f}")


if __name__ == "__main__":
    logging.disable(logging.INFO)
    with tempfile.TemporaryDirectory() as folder:
        price("10,000 records", write_records(Path(folder, "wells.jsonl"), 10_000), MAPPING, *MATCH_RULES, MERGE_RULES)
        price("10,000 well rows", write_rows(Path(folder, "wells.csv"), 10_000))
        if REAL_DATA.is_dir():
            price("Oklahoma's injection wells", REAL_DATA / "wells" / "raw" / "ok-injection-wells-2017.csv")
