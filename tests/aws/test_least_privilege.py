"""Each function may do what it does, and no more. Settling a stack, in any test, checks the first half."""

import json
import os
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import boto3
import pytest

from onewell.api.openapi import all_routes
from onewell.backends import snowflake
from onewell.mastering.reconciler import Reconciler
from onewell.transformation.transformer import Transformer
from tests.mapping.definitions import copy, definition
from tests.pipeline.test_poison import poison
from tests.support.platform import header_row, match_rules, raw, record
from tests.support.policies import Grant, grants
from tests.support.stack import deployed
from tests.support.template import functions, named, sample_event, triggers

_DATASETS = "/api/dataset/v1"
_IMPLIED = {
    Grant("s3:GetObject", "DataBucket/bodies/*"): "dynamodb:BatchGetItem",
    Grant("s3:PutObject", "DataBucket/bodies/*"): "dynamodb:PutItem",
    Grant("s3:DeleteObject", "DataBucket/bodies/*"): "dynamodb:DeleteItem",
    Grant("s3:ListBucket", "DataBucket"): "dynamodb:DeleteItem",
}
"""Any document may be too big for an item, so the right to an item brings the same right to its file."""


def test_each_function_is_granted_exactly_what_its_calls_need():
    needs = set()
    for act in (_configure, _store, _load, _sync, _monitor, _browse, _break_mastering, _break_mapping, _send_nonsense):
        # A stack for each, as moto slows down with the size of its table.
        with pytest.MonkeyPatch.context() as monkeypatch, deployed(monkeypatch) as stack:
            act(stack, monkeypatch)
            stack.settle(failures=act in (_break_mastering, _break_mapping, _send_nonsense))
            needs |= stack.needs

    def is_needed(function, grant):
        theirs = [need for name, need in needs if name == function]
        return any(grant.covers(need) or _IMPLIED.get(grant) == need.action for need in theirs)

    unused = [(name, *grant[:2]) for name in functions() for grant in grants(name) if not is_needed(name, grant)]
    assert not unused, str(unused)


def _call(stack, *request):
    answer = stack.http(*request)
    assert answer.status < 300, answer
    return answer.body


def _configure(stack, _):
    _call(stack, "PUT", "/api/mapping/v1/mappings", definition(copy("name", "FacilityName"), entity="Wellbore"))
    _call(stack, "PUT", "/api/storage/v2/records", [raw("a", name="A")])
    stack.settle()
    _call(stack, "DELETE", "/api/storage/v2/records/main:well:a")
    _call(stack, "POST", "/api/wells/v1/apply", [match_rules("gov", ["FacilityID"])])


def _store(stack, _):
    big = record("big", "gov", FacilityID="1", Noise=os.urandom(450_000).hex())
    _call(stack, "PUT", "/api/storage/v2/records", [big, record("b", "gov", FacilityID="2")])
    stack.settle()
    decision = stack.decide("same", "big", "b").body
    _call(stack, "DELETE", f"/data-mastering/v1/decisions/{decision['id']}")
    _call(stack, "DELETE", f"/api/storage/v2/records/{big['id']}")
    _call(stack, "POST", "/api/storage/v2/replay", {"operation": "replay"})


def _load(stack, _):
    stack.drop("state/a.csv", b"API,Name\n3305300001,ONE\n")
    [gone] = stack.drop("state/gone.csv", b"")["Records"]
    version = gone["s3"]["object"]["versionId"]
    stack.s3.delete_object(Bucket=stack.ref["LandingBucket"], Key="state/gone.csv", VersionId=version)
    text = b"API,Name\n3305300001,UNO\nbroken\n"
    load = _call(stack, "POST", "/api/wells/v1/loads", {"files": [{"name": "b.csv", "size": len(text)}]})
    stack.s3.put_object(Bucket=stack.ref["DataBucket"], Key=f"loads/main/{load['id']}/upload-0", Body=text)
    _call(stack, "POST", f"/api/wells/v1/loads/{load['id']}/start", {})
    stack.settle()
    assert "rejectsUrl" in _call(stack, "GET", f"/api/wells/v1/loads/{load['id']}")


class _Share:
    name, partition, lookback = "view", "main", timedelta()

    def __init__(self, secret):
        self._row = header_row(WELL_NAME=secret)

    def count(self, since):
        return 1

    @contextmanager
    def read(self, *_):
        yield list(self._row), iter([list(self._row.values())])


def _sync(stack, monkeypatch):
    secret = boto3.client("secretsmanager").create_secret(Name="share", SecretString="SHARED")["ARN"]
    stack.ref["SnowflakeSecretArn"] = secret
    monkeypatch.setenv("ONEWELL_SNOWFLAKE_SECRET", secret)
    monkeypatch.setattr(snowflake, "SnowflakeShare", _Share)
    stack.invoke(functions()["SyncFunction"], sample_event("schedule-sync"))


def _monitor(stack, _):
    stack.now = datetime(2026, 6, 1, 8, tzinfo=UTC)
    smart = {"smartFeed": True, "loaders": [{"id": "fetch", "type": "standard", "process": "FETCH"}]}
    _call(stack, "POST", f"{_DATASETS}/feed", {"_id": "ACME.GAS", "late": "12:00", **smart})
    _call(stack, "POST", f"{_DATASETS}/info", {"_id": "ACME.GAS.NBP"})
    _call(stack, "POST", "/api/wells/v1/apply", [{"_id": "ACME.GAS", "late": "11:00", **smart}])
    for _ in range(2):
        stack.tick()
        stack.settle()
        stack.now += timedelta(hours=5)
    _call(stack, "POST", f"{_DATASETS}/delivery/ACME.GAS.NBP:2026-06-01?_function=delivered")
    _call(stack, "POST", f"{_DATASETS}/info", {"_id": "ACME.GAS.TTF"})
    stack.tick()
    stack.settle()
    report = {"dsid": "ACME.GAS.TTF", "ondate": "2026-06-01", "tenors": ["M01"]}
    stack.sqs.send_message(QueueUrl=stack.ref["DeliveriesQueue"], MessageBody=json.dumps(report))


def _browse(stack, _):
    stack.put(record("a", "gov", "Well", FacilityName="ONE"))
    for route in (route for route in all_routes() if route.method == "GET"):
        stack.http("GET", route.path.replace("<", "").replace(">", "") + "?what=ONE")
    stack.http("GET", "/console/caller")


def _break_mastering(stack, monkeypatch):
    poison(monkeypatch, Reconciler, "compare")
    _call(stack, "PUT", "/api/storage/v2/records", [record("bad", "gov", FacilityID="3", FacilityName="W 13")])
    stack.drop("state/bad.csv", b"API,Name\n3305300013,W 13\n")


def _break_mapping(stack, monkeypatch):
    with monkeypatch.context() as patch:
        poison(patch, Transformer, "_transform")
        stack.drop("state/bad.csv", b"API,Name\n3305300013,W 13\n")
        _call(stack, "PUT", "/api/storage/v2/records", [raw("bad", name="W 13")])
        stack.settle(failures=True)
    for letter in stack.receive_all(stack.ref["TransformDeadLetters"]):
        stack.sqs.send_message(QueueUrl=stack.ref["TransformQueue"], MessageBody=letter)


def _send_nonsense(stack, _):
    nonsense = json.dumps({"partition": "main", "correlationId": "c"})
    for _, trigger in triggers("SQS"):
        stack.sqs.send_message(QueueUrl=stack.ref[named(trigger["Queue"])], MessageBody=nonsense)
