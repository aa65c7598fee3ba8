"""What becomes of messages that fail, on the AWS adapters."""

import json
import re

import pytest
from botocore.stub import Stubber
from typer.testing import CliRunner

from onewell.backends.aws import installation, messaging
from onewell.cli.main import app
from onewell.core.errors import Unavailable
from onewell.lambdas import queues
from onewell.mastering.reconciler import Reconciler
from onewell.storage.ports import MAX_TRIES
from onewell.transformation.transformer import Transformer
from tests.pipeline.test_poison import poison
from tests.support.template import functions, named, resources, sample_event, triggers


def failures(heard):
    statuses = (each["properties"] for notice in heard() for each in json.loads(notice["Message"]))
    return [each for each in statuses if each["status"] == "FAILED"]


def dead_letters(*options):
    result = CliRunner().invoke(app, ["dead-letters", "--stack", "onewell", *options])
    return result.exit_code, result.stdout


@pytest.mark.parametrize(
    ("stage", "method", "queue", "records"),
    [(Transformer, "_transform", "Transform", 1), (Reconciler, "compare", "Master", 2)],
)
def test_a_poison_row_fails_alone_and_one_command_redrives_it(stack, monkeypatch, stage, method, queue, records):
    monkeypatch.setattr(installation, "_WAIT_SECONDS", 0)
    heard = stack.subscribe("StatusTopic")
    with monkeypatch.context() as patch:
        poison(patch, stage, method)
        stack.drop("state/a.csv", b"API,Name\n3305300012,W 12\n3305300013,W 13\n")
        stack.settle(failures=True)

    status, listing = dead_letters("--json")
    assert [row["WELL_NAME"] for row in stack.rows()] == ["W 12"]
    assert [each["errorCode"] for each in failures(heard)] == [500] * records
    assert (status, [(each["queue"], each["count"]) for each in json.loads(listing)["queues"]]) == (
        1,
        [(f"{queue}DeadLetters", 1)],
    )

    assert dead_letters("--redrive")[0] == 0
    stack.settle()
    assert sorted(row["WELL_NAME"] for row in stack.rows()) == ["W 12", "W 13"]


def test_a_message_whose_tries_all_ran_out_of_time_still_gets_a_failed_status(stack):
    heard, [sample] = stack.subscribe("StatusTopic"), sample_event("sqs")["Records"]

    event = {"Records": [stack.sqs_record("slow", sample["body"], "receipt", MAX_TRIES + 1)]}

    assert stack.invoke(functions()["TransformFunction"], event) == {"batchItemFailures": [{"itemIdentifier": "slow"}]}
    assert [(each["recordId"], each["errorCode"]) for each in failures(heard)] == [("main:well:w1", 500)]


def test_a_failed_message_comes_again_after_a_growing_pause(stack, monkeypatch):
    pauses = []
    monkeypatch.setattr(queues, "RETRY_SECONDS", (1, 2, 3, 4))
    monkeypatch.setattr(messaging.SqsQueues, "postpone", lambda _, queue, receipt, seconds: pauses.append(seconds))

    records = [stack.sqs_record(str(tries), "{", "receipt", tries) for tries in range(1, 7)]
    stack.invoke(functions()["MasterFunction"], {"Records": records})

    assert pauses == [1, 2, 3, 4, 0, 0]


def test_only_the_entries_that_sqs_did_not_take_are_sent_again(stack, monkeypatch):
    monkeypatch.setattr(messaging, "_PAUSES", (0,))
    refused = {"Successful": [], "Failed": [{"Id": "1", "SenderFault": False, "Code": "InternalError"}]}
    again = {"QueueUrl": stack.ref["MasterQueue"], "Entries": [{"Id": "1", "MessageBody": "2"}]}

    with Stubber(stack.backend.queues._client) as sqs:
        sqs.add_response("send_message_batch", refused)
        sqs.add_response("send_message_batch", refused, again)
        with pytest.raises(Unavailable, match="did not take 1 messages: InternalError"):
            stack.backend.queues.send("master", [b"1", b"2"])


def test_every_consumer_reports_the_metrics_that_the_dashboard_shows(stack, capsys):
    body = resources("CloudWatch::Dashboard")["Dashboard"]["DashboardBody"]["Fn::Sub"]
    shown = re.findall(r"""SEARCH\('\{(\w+),([\w,]+)\} service=\\"\$\{AWS::StackName\}\\" (\w+)'""", body)
    reported = {}

    for function, trigger in triggers("SQS"):
        good = "deliveries" if "Deliveries" in named(trigger["Queue"]) else "planning"
        [record] = sample_event(f"sqs-{good}")["Records"]
        stack.invoke(function, {"Records": [record, {**record, "body": "{"}]})
        line = json.loads(capsys.readouterr().out.splitlines()[-1])
        [kind] = line["_aws"]["CloudWatchMetrics"]
        reported[line["queue"]] = (
            line["service"],
            {
                (kind["Namespace"], ",".join(sorted(kind["Dimensions"][0], reverse=True)), each["Name"])
                for each in kind["Metrics"]
            },
        )

    assert list(reported.values()) == [("onewell", set(shown))] * len(triggers("SQS"))
