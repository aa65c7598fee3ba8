"""A deployed stack, as operators see it. Its dead-letter queues are found from what is set to fail into them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import orjson

from onewell.admin.installation import DeadLetterQueue, Installation
from onewell.backends.aws import connection
from onewell.backends.aws.clients import client, translated
from onewell.backends.aws.dynamodb_table import DynamoTable
from onewell.core.errors import Invalid, LimitExceeded
from onewell.pipeline.relay import relay
from onewell.services import Services
from onewell.storage.ports import Backend

_WAIT_SECONDS = 1  # With none, SQS asks only some of its servers, and may say that a queue is empty when it is not.
_HOLD_SECONDS = 120
_COUNTS = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]


def stack_installation(stack: str) -> Installation:
    backend = connection.connect_to_stack(stack)
    table = DynamoTable(client("dynamodb"), backend.environment["ONEWELL_TABLE"])
    return Installation(backend, table, StackDeadLetters(stack, backend), Services)


class _Queue(NamedTuple):
    name: str
    url: str
    give_back: Callable[[str], bool]
    """False if the message is of no use any more."""


class StackDeadLetters:
    def __init__(self, stack: str, backend: Backend) -> None:
        self._stack, self._backend = stack, backend
        self._sqs, self._lambda, self._streams = map(client, ("sqs", "lambda", "dynamodbstreams"))

    def survey(self) -> list[DeadLetterQueue]:
        found = []
        for name, url, _ in self._queues:
            with translated("SQS"):
                counts = self._sqs.get_queue_attributes(QueueUrl=url, AttributeNames=_COUNTS)["Attributes"]
                if number := sum(map(int, counts.values())):
                    samples = self._receive(url)
                    self._release(url, samples)
                    found.append(DeadLetterQueue(name, number, [each["Body"].encode() for each in samples]))
        return found

    def redrive(self) -> int:
        """A message is deleted only after it was given back, so an interruption can repeat one but not lose it."""
        number = 0
        for _, url, give_back in self._queues:
            kept = {}
            with translated("AWS"):
                while messages := [each for each in self._receive(url) if each["MessageId"] not in kept]:
                    for message in messages:
                        if give_back(message["Body"]):
                            self._sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
                            number += 1
                        else:
                            kept[message["MessageId"]] = message
                self._release(url, list(kept.values()))
        return number

    def _receive(self, url: str) -> list[Any]:
        reply = self._sqs.receive_message(
            QueueUrl=url, MaxNumberOfMessages=10, WaitTimeSeconds=_WAIT_SECONDS, VisibilityTimeout=_HOLD_SECONDS
        )
        return list(reply.get("Messages", []))

    def _release(self, url: str, messages: list[Any]) -> None:
        for each in messages:
            self._sqs.change_message_visibility(QueueUrl=url, ReceiptHandle=each["ReceiptHandle"], VisibilityTimeout=0)

    @cached_property
    def _queues(self) -> list[_Queue]:
        with translated("AWS"):
            pages = client("cloudformation").get_paginator("list_stack_resources").paginate(StackName=self._stack)
            resources = [each for page in pages for each in page["StackResourceSummaries"]]
            ways_back = dict(way for each in resources for way in self._ways_back(each))
        return [
            _Queue(each["LogicalResourceId"], url, ways_back[name])
            for each in resources
            if each["ResourceType"] == "AWS::SQS::Queue"
            and (name := (url := each["PhysicalResourceId"]).rpartition("/")[2]) in ways_back
        ]

    def _ways_back(self, resource: Any) -> Iterator[tuple[str, Callable[[str], bool]]]:
        """The name of the queue that a resource fails into, with how a message returns from there."""
        id = resource["PhysicalResourceId"]
        target: str | None
        match resource["ResourceType"]:
            case "AWS::SQS::Queue":
                found = self._sqs.get_queue_attributes(QueueUrl=id, AttributeNames=["RedrivePolicy"])
                policy = orjson.loads(found.get("Attributes", {}).get("RedrivePolicy", "{}"))
                target, way = policy.get("deadLetterTargetArn"), partial(self._send, id)
            case "AWS::Lambda::Function":
                function = self._lambda.get_function_configuration(FunctionName=id)
                target, way = function.get("DeadLetterConfig", {}).get("TargetArn"), partial(self._invoke, id)
            case "AWS::Lambda::EventSourceMapping":
                destinations = self._lambda.get_event_source_mapping(UUID=id).get("DestinationConfig", {})
                target, way = destinations.get("OnFailure", {}).get("Destination"), partial(self._relay)
            case _:
                return
        if target:
            yield target.rpartition(":")[2], way

    def _send(self, url: str, body: str) -> bool:
        self._sqs.send_message(QueueUrl=url, MessageBody=body)
        return True

    def _invoke(self, function: str, event: str) -> bool:
        self._lambda.invoke(FunctionName=function, InvocationType="Event", Payload=event.encode())
        return True

    def _relay(self, body: str) -> bool:
        """The relay's dead letter holds only positions in the table's stream, which keeps its records for a day."""
        batch = orjson.loads(body)["DDBStreamBatchInfo"]
        errors, last = self._streams.exceptions, int(batch["endSequenceNumber"])
        try:
            iterator = self._streams.get_shard_iterator(
                StreamArn=batch["streamArn"],
                ShardId=batch["shardId"],
                ShardIteratorType="AT_SEQUENCE_NUMBER",
                SequenceNumber=batch["startSequenceNumber"],
            )["ShardIterator"]
            while iterator:
                page = self._streams.get_records(ShardIterator=iterator)
                changes = {int(each["dynamodb"]["SequenceNumber"]): each["dynamodb"] for each in page["Records"]}
                images = (change.get("NewImage", {}) for place, change in changes.items() if place <= last)
                relay(self._backend, [orjson.loads(image["event"]["S"]) for image in images if "event" in image])
                iterator = None if max(changes, default=0) >= last else page.get("NextShardIterator")
        except errors.TrimmedDataAccessException, errors.ResourceNotFoundException:
            return False
        except LookupError, ValueError, Invalid, LimitExceeded:  # The change itself is what the relay failed on.
            return False
        return True
