import json

import pytest

from onewell.api.openapi import all_routes
from onewell.auth.api_keys import ApiKeys
from onewell.auth.principal import Role
from onewell.backends.aws.connection import connect_to_stack
from onewell.cli.demo.sample_wells import MERGE_RULES, write_samples
from tests.support.comparing import comparable
from tests.support.platform import raw
from tests.support.template import api_function, functions, module_of, sample_event


def test_files_dropped_in_s3_give_the_same_golden_records_as_on_a_laptop(stack, platform, tmp_path):
    for client in (stack, platform):
        assert client.http("PUT", "/data-mastering/v1/merge-rules", MERGE_RULES).status == 200
    for file in write_samples(tmp_path, count=3):
        stack.drop(f"{file.stem}/monthly well list.csv", file.read_bytes())
        platform.load(file.read_bytes(), source=file.stem)
    stack.settle()

    assert len(stack.golden()) == 3
    assert comparable(stack) == comparable(platform)
    assert stack.http("GET", "/api/wells/v1/export").body["results"] == stack.golden()


def test_a_repeated_or_late_s3_event_changes_nothing_and_each_drop_gets_a_report(stack):
    first = stack.drop("state/a.csv", b"API,Name\n3305300001,OLD\n")
    stack.drop("state/a.csv", b"API,Name\n3305300001,NEW\nbroken\n")
    stack.deliver(first)
    stack.settle()

    assert [row["WELL_NAME"] for row in stack.rows()] == ["NEW"]
    listed = stack.s3.list_objects_v2(Bucket=stack.ref["DataBucket"], Prefix="reports/dropped/state/a.csv/")["Contents"]
    assert [each["Key"].rpartition("/")[2] for each in listed] == ["report.json", "rejects.csv", "report.json"]


def test_statuses_and_changes_reach_their_topics(stack):
    statuses, changes = stack.subscribe("StatusTopic"), stack.subscribe("RecordChangesTopic")

    stack.http("PUT", "/api/storage/v2/records", [raw("w1", name="A")], headers={"correlation-id": "journey"})
    stack.settle()

    notices = statuses()
    assert {notice["MessageAttributes"]["correlation-id"]["Value"] for notice in notices} == {"journey"}
    seen = [each["properties"] for notice in notices for each in json.loads(notice["Message"])]
    assert [(each["stage"], each["status"]) for each in seen] == [
        ("STORAGE_SYNC", "SUCCESS"),
        ("WKS_SYNC", "IN_PROGRESS"),
        ("WKS_SYNC", "SKIPPED"),
    ]
    assert [json.loads(each["Message"]) for each in changes()] == [
        [{"id": "main:well:w1", "kind": "acme:corp:well:1.0.0", "op": "create"}]
    ]


@pytest.mark.parametrize("function", ["TransformFunction", "MasterFunction", "JobsFunction"])
def test_a_bad_message_fails_alone(stack, function):
    name = {"TransformFunction": "sqs", "MasterFunction": "sqs-master", "JobsFunction": "sqs-jobs"}[function]
    [good] = sample_event(name)["Records"]

    reply = module_of(functions()[function]).handler(
        {"Records": [{**good, "messageId": "bad", "body": "{"}, good]}, None
    )

    assert reply == {"batchItemFailures": [{"itemIdentifier": "bad"}]}


@pytest.mark.parametrize(
    ("function", "event"),
    [("WellsApiFunction", "api"), ("MasteringApiFunction", "api-mastering"), ("StorageApiFunction", "api-storage")],
)
def test_each_api_function_answers_its_sample_event(stack, function, event):
    assert module_of(functions()[function]).handler(sample_event(event), None)["statusCode"] == 200


def test_the_relay_queues_the_record_in_its_sample_event(stack):
    module_of(functions()["RelayFunction"]).handler(sample_event("dynamodb"), None)

    assert [json.loads(body)["ids"] for body in stack.receive_all(stack.ref["TransformQueue"])] == [["main:well:w1"]]


def test_the_test_event_of_s3_loads_nothing(stack):
    stack.deliver(sample_event("s3-test"))

    assert stack.stream_records() == []


def test_the_authorizer_refuses_an_unknown_key_and_takes_one_made_for_the_stack(stack):
    with pytest.raises(Exception, match=r"^Unauthorized$"):
        stack.http("GET", "/api/wells/v1/export", key="nonsense")
    key = ApiKeys(connect_to_stack("onewell")).create(Role.viewer, ["main"])

    assert stack.http("GET", "/api/wells/v1/export", key=key).status == 200
    assert stack.http("GET", "/health", headers={"Authorization": None}).status == 200


def test_every_route_reaches_a_function_that_serves_it(stack):
    for route in (route for route in all_routes()):
        _, event = api_function(route.method, route.path)
        answer = stack.http(route.method, route.path.replace("<", "").replace(">", ":delete"))
        assert "Auth" not in event
        assert "no such route" not in str(answer.body), route


def test_an_error_that_escapes_from_a_handler_does_not_quote_its_data(stack):
    event = sample_event("s3")
    event["Records"][0]["eventTime"] = "a secret"

    with pytest.raises(Exception, match=r"^\(text withheld\)$"):
        stack.deliver(event)
