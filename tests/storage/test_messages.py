"""A waiting message is stored data, so the JSON of each is pinned here."""

import json
from typing import get_args

import orjson
import pytest

from onewell.core.errors import UnknownFormat
from onewell.storage.messages import (
    CheckPart,
    FinishLoad,
    FireTimers,
    JobTask,
    LoadPart,
    MasterRecords,
    Message,
    PlanJob,
    PlanShareRead,
    PreviewRules,
    ReadFiles,
    ReadShareSlice,
    RunJobPart,
    SendNotifications,
    SendParts,
    TransformRecords,
    TransformReferrers,
    decode_message,
    encode_message,
)
from onewell.worker import HANDLERS
from tests.support.template import sample_event

CLASSES = set(get_args(Message.__value__))
FORMS = [
    ("transform", TransformRecords(ids=["a"]), '{"ids":["a"]}'),
    ("transform", TransformRecords(ids=["a"], alone=True), '{"ids":["a"],"alone":true}'),
    ("transform", TransformReferrers(ids=["a"]), '{"linksTo":["a"]}'),
    ("master", MasterRecords(ids=["a"]), '{"ids":["a"]}'),
    ("master", MasterRecords(ids=["a"], alone=True), '{"ids":["a"],"alone":true}'),
    (
        "planning",
        PlanJob(job="j", task=JobTask(kinds=["k"], source="s", rebuild=True)),
        '{"job":"j","task":{"kinds":["k"],"ids":null,"source":"s","rebuild":true,"announce":false}}',
    ),
    (
        "planning",
        PlanJob(job="j", task=JobTask(ids=["a"], republish=True)),
        '{"job":"j","task":{"kinds":null,"ids":["a"],"source":null,"rebuild":false,"announce":true}}',
    ),
    ("planning", PreviewRules(job="j"), '{"job":"j","task":{}}'),
    (
        "jobs",
        RunJobPart(job="j", part="p|0", ids=["a"], source="s", rebuild=True, republish=False),
        '{"job":"j","source":"s","rebuild":true,"announce":false,"part":"p|0","ids":["a"]}',
    ),
    ("planning", ReadFiles(load="l"), '{"load":"l","step":"read"}'),
    ("sync", PlanShareRead(load="l"), '{"load":"l","step":"survey"}'),
    ("sync", ReadShareSlice(load="l", plan="p", number=2), '{"load":"l","step":"slice","plan":"p","number":2}'),
    ("planning", SendParts(load="l", plan="p"), '{"load":"l","step":"spread","plan":"p"}'),
    ("jobs", CheckPart(load="l", plan="p", number=2), '{"load":"l","step":"check","plan":"p","number":2}'),
    ("jobs", LoadPart(load="l", plan="p", number=2), '{"load":"l","step":"part","plan":"p","number":2}'),
    ("planning", FinishLoad(load="l"), '{"load":"l","step":"finish"}'),
    ("monitoring", FireTimers(timers=["t"]), '{"timers":["t"]}'),
    ("monitoring", SendNotifications(notifications=[{"n": 1}]), '{"outgoing":[{"n":1}]}'),
]
JOB = "6f1c0a52-0000-4000-8000-000000000001"
SAMPLES = {
    "sqs": TransformRecords(ids=["main:well:w1"]),
    "sqs-master": MasterRecords(ids=["main:master-data--Well:w1"]),
    "sqs-planning": PlanJob(job=JOB, task=JobTask()),
    "sqs-jobs": RunJobPart(
        job=JOB, part="0a1b2c3d|0", ids=["main:well:w1"], source=None, rebuild=False, republish=False
    ),
    "sqs-monitoring": FireTimers(timers=["2026-06-01T19:01:00.000Z|delivery|ACME.GAS.NBP:2026-06-01|"]),
}


@pytest.mark.parametrize(("queue", "message", "text"), FORMS, ids=[type(each).__name__ for _, each, _ in FORMS])
def test_a_message_keeps_its_queue_and_its_json(queue, message, text):
    assert (message.queue, orjson.dumps(encode_message(message)).decode()) == (queue, text)
    assert decode_message(queue, {"partition": "main", "correlationId": "c", **json.loads(text)}) == message


@pytest.mark.parametrize(("name", "message"), SAMPLES.items())
def test_a_sample_event_holds_the_message_that_it_stands_for(name, message):
    [record] = sample_event(name)["Records"]

    assert decode_message(message.queue, json.loads(record["body"])) == message


def test_every_class_of_message_has_a_pinned_form_and_a_handler():
    assert {type(message) for _, message, _ in FORMS} == HANDLERS.keys() == CLASSES


@pytest.mark.parametrize("body", [{}, [], {"job": "j"}, {"load": "l", "step": "later"}, {"load": "l", "step": "part"}])
def test_json_that_is_no_message_is_refused(body):
    with pytest.raises(UnknownFormat, match="not one that the jobs queue takes"):
        decode_message("jobs", body)
