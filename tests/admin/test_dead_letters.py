import json

import boto3
import pytest
from botocore.stub import Stubber

from onewell.admin.dead_letters import dead_letters
from onewell.backends.aws import installation
from onewell.backends.sqlite import queues
from onewell.storage.documents import Put
from tests.support.platform import record
from tests.support.template import sample_event, template


def test_a_folders_dead_letters_are_listed_and_redriven(folder, monkeypatch):
    monkeypatch.setattr(queues, "_FIRST_DELAY_SECONDS", 0)
    folder.client.put(record("a", "Gov", FacilityID="1"), settle=False)
    folder.client.embedded.queues.drain(lambda *_: 1 / 0)

    [listed] = dead_letters(folder.installation)
    assert (listed["queue"], listed["count"]) == ("changes", 1)
    assert folder.installation.dead_letters.redrive() == 1
    folder.installation.settle()

    assert (dead_letters(folder.installation), folder.client.groups()) == ([], ["a"])


def test_every_redrive_policy_of_the_stack_is_followed_backwards(cloud):
    stack = cloud.client
    sources = {
        policy["deadLetterTargetArn"]["Fn::GetAtt"][0]: name
        for name, each in template()["Resources"].items()
        if (policy := each.get("Properties", {}).get("RedrivePolicy")) and name in stack.ref
    }
    message = {"partition": "main", "correlationId": "c", "ids": list("abcde")}
    bodies = {name: [json.dumps(message)] * 12 if name == "MasterDeadLetters" else [name] for name in sources}
    for name in sources:
        for body in bodies[name]:
            stack.sqs.send_message(QueueUrl=stack.ref[name], MessageBody=body)

    listed = {each["queue"]: each for each in dead_letters(cloud.installation)}

    assert {name: each["count"] for name, each in listed.items()} == {name: len(bodies[name]) for name in sources}
    assert listed["MasterDeadLetters"]["examples"][0] == "correlation id c in main: a, b, c and 2 more"
    assert listed["JobsDeadLetters"]["examples"] == ["a message of 15 bytes"]
    assert cloud.installation.dead_letters.redrive() == len(sources) + 11
    assert {name: stack.receive_all(stack.ref[source]) for name, source in sources.items()} == bodies
    assert dead_letters(cloud.installation) == []


@pytest.fixture
def with_functions(cloud, monkeypatch):
    """Stub the functions that moto's stack lacks. The stubs hold the replies to botocore's API models."""
    stack = cloud.client
    stubs = {name: Stubber(boto3.client(name)) for name in ("cloudformation", "lambda")}
    real = installation.client
    monkeypatch.setattr(installation, "client", lambda name: stubs[name].client if name in stubs else real(name))
    for name in ("Files", "Positions"):
        stack.ref[name] = stack.sqs.create_queue(QueueName=name)["QueueUrl"]
    resources = [
        *((name, "SQS::Queue", stack.ref[name]) for name in ("Files", "Positions")),
        ("Ingest", "Lambda::Function", "ingest"),
        ("Changes", "Lambda::EventSourceMapping", "0" * 36),
    ]
    for last, (name, type, id) in zip([False] * 3 + [True], resources, strict=True):
        summary = {"LogicalResourceId": name, "ResourceType": f"AWS::{type}", "PhysicalResourceId": id}
        summary |= {"ResourceStatus": "CREATE_COMPLETE", "LastUpdatedTimestamp": "2026-01-01"}
        page = {"StackResourceSummaries": [summary], **({} if last else {"NextToken": name})}
        stubs["cloudformation"].add_response("list_stack_resources", page)
    arn = "arn:aws:sqs:us-east-1:123456789012:"
    stubs["lambda"].add_response("get_function_configuration", {"DeadLetterConfig": {"TargetArn": f"{arn}Files"}})
    failing = {"DestinationConfig": {"OnFailure": {"Destination": f"{arn}Positions"}}}
    stubs["lambda"].add_response("get_event_source_mapping", failing)
    with stubs["cloudformation"], stubs["lambda"]:
        yield (
            stack,
            cloud.installation._replace(dead_letters=installation.StackDeadLetters("onewell", stack.backend)),
            stubs["lambda"],
        )
    stubs["lambda"].assert_no_pending_responses()


def test_a_functions_dead_letter_invokes_it_again(with_functions):
    stack, installation, functions = with_functions
    stack.sqs.send_message(QueueUrl=stack.ref["Files"], MessageBody=(event := json.dumps(sample_event("s3"))))
    functions.add_response(
        "invoke", {}, {"FunctionName": "ingest", "InvocationType": "Event", "Payload": event.encode()}
    )

    assert dead_letters(installation)[0]["examples"][0].startswith("the file ")
    assert (installation.dead_letters.redrive(), dead_letters(installation)) == (1, [])


def missed_by_the_relay(stack):
    """Store two records, and make the first one's changes a dead letter."""
    stack.put(record("a", "Gov", FacilityID="1"), settle=False)
    positions = [each["dynamodb"]["SequenceNumber"] for each in stack.stream_records()]
    stack.put(record("b", "Gov", FacilityID="2"), settle=False)
    stack.stream_records()
    streams = boto3.client("dynamodbstreams")
    arn = streams.list_streams()["Streams"][0]["StreamArn"]
    batch = {
        "streamArn": arn,
        "shardId": streams.describe_stream(StreamArn=arn)["StreamDescription"]["Shards"][0]["ShardId"],
        "startSequenceNumber": positions[0],
        "endSequenceNumber": positions[-1],
        "batchSize": 2,
        "approximateArrivalOfFirstRecord": "2026-01-01T00:00:00Z",
    }
    stack.sqs.send_message(QueueUrl=stack.ref["Positions"], MessageBody=json.dumps({"DDBStreamBatchInfo": batch}))


def test_the_relays_dead_letter_is_read_from_the_stream_again(with_functions):
    stack, installation, _ = with_functions
    missed_by_the_relay(stack)

    assert installation.dead_letters.redrive() == 1
    stack.settle()

    assert (stack.groups(), dead_letters(installation)) == (["a"], [])


def test_a_change_that_cannot_be_relayed_stays_listed_and_does_not_stop_a_redrive(with_functions):
    stack, installation, _ = with_functions
    stack.services.context.documents.put(Put("odd", ".", {}, event={"partition": "main"}))
    missed_by_the_relay(stack)

    assert (installation.dead_letters.redrive(), dead_letters(installation)[0]["count"]) == (0, 1)


def test_positions_that_the_stream_has_dropped_stay_listed_and_mending_makes_up_for_them(with_functions, cloud):
    stack, installation, _ = with_functions
    missed_by_the_relay(stack)

    with Stubber(installation.dead_letters._streams) as streams:
        streams.add_client_error("get_shard_iterator", "TrimmedDataAccessException")
        assert installation.dead_letters.redrive() == 0
    cloud.check(mend=True)

    assert dead_letters(installation)[0]["examples"] == ["2 changes in the table's stream, from 2026-01-01T00:00:00Z"]
    assert stack.groups() == ["a", "b"]
