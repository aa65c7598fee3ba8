"""The `Installation` of a deployed stack."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple, get_args

import orjson

from onewell.admin.installation import DeadLetterQueue, Installation
from onewell.backends.aws import connection
from onewell.backends.aws.clients import client, translate_errors
from onewell.backends.aws.dynamodb_table import DynamoTable
from onewell.backends.aws.stream import read_events
from onewell.core.errors import Invalid, LimitExceeded
from onewell.pipeline.relay import relay
from onewell.services import Services
from onewell.storage.ports import Backend, QueueName

_WAIT_SECONDS = 1  # With none, SQS asks only some of its servers, and may say that a queue is empty when it is not.
_VISIBILITY_SECONDS = 120
_QUEUES = [*(name for name in get_args(QueueName.__value__) if name != "loaders"), "deliveries"]
_COUNTS = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]


def stack_installation(stack: str) -> Installation:
    backend = connection.connect_to_stack(stack)
    table = DynamoTable(client("dynamodb"), backend.environment["ONEWELL_TABLE"])
    sqs = client("sqs")

    def queued() -> dict[str, int]:
        return {name: _count_messages(sqs, backend.environment[f"ONEWELL_{name.upper()}_QUEUE"]) for name in _QUEUES}

    dead_letters = StackDeadLetters(stack, backend)
    return Installation(backend, table, dead_letters, Services, table.partitions, queued, scans_one_moment=False)


def recovered_installation(stack: str, table_name: str) -> Installation:
    """Open a table that point-in-time recovery made from a stack's, with the stack's files. It has no queues."""
    backend = connection.connect({**connection.connect_to_stack(stack).environment, "ONEWELL_TABLE": table_name})
    table = DynamoTable(client("dynamodb"), table_name)
    return Installation(backend, table, _NoDeadLetters(), Services, table.partitions, dict, scans_one_moment=True)


def _count_messages(sqs: Any, url: str) -> int:
    """Count a queue's messages, including those that are being handled or wait for another try."""
    with translate_errors("SQS"):
        return sum(map(int, sqs.get_queue_attributes(QueueUrl=url, AttributeNames=_COUNTS)["Attributes"].values()))


class _NoDeadLetters:
    def summarise(self) -> list[DeadLetterQueue]:
        return []

    def redrive(self) -> int:
        return 0


class _SqsDeadLetterQueue(NamedTuple):
    name: str
    url: str
    resubmit: Callable[[str], bool]
    """Gives a message back to what failed on it. Returns False if the message is of no use any more."""


class StackDeadLetters:
    """A stack's dead-letter queues, found from the resources that are set to fail into them."""

    def __init__(self, stack: str, backend: Backend) -> None:
        self._stack, self._backend = stack, backend
        self._sqs, self._lambda, self._streams = map(client, ("sqs", "lambda", "dynamodbstreams"))

    def summarise(self) -> list[DeadLetterQueue]:
        found = []
        for name, url, _ in self._queues:
            with translate_errors("SQS"):
                if number := _count_messages(self._sqs, url):
                    samples = self._receive(url)
                    self._release(url, samples)
                    found.append(DeadLetterQueue(name, number, [each["Body"].encode() for each in samples]))
        return found

    def redrive(self) -> int:
        """Resubmit the dead letters, and return how many were resubmitted.

        A message is deleted only afterwards, so an interruption can repeat one but not lose it.
        """
        number = 0
        for _, url, resubmit in self._queues:
            kept = {}
            with translate_errors("AWS"):
                while messages := [each for each in self._receive(url) if each["MessageId"] not in kept]:
                    for message in messages:
                        if resubmit(message["Body"]):
                            self._sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
                            number += 1
                        else:
                            kept[message["MessageId"]] = message
                self._release(url, list(kept.values()))
        return number

    def _receive(self, url: str) -> list[Any]:
        reply = self._sqs.receive_message(
            QueueUrl=url, MaxNumberOfMessages=10, WaitTimeSeconds=_WAIT_SECONDS, VisibilityTimeout=_VISIBILITY_SECONDS
        )
        return list(reply.get("Messages", []))

    def _release(self, url: str, messages: list[Any]) -> None:
        """Make received messages visible again."""
        for each in messages:
            self._sqs.change_message_visibility(QueueUrl=url, ReceiptHandle=each["ReceiptHandle"], VisibilityTimeout=0)

    @cached_property
    def _queues(self) -> list[_SqsDeadLetterQueue]:
        with translate_errors("AWS"):
            pages = client("cloudformation").get_paginator("list_stack_resources").paginate(StackName=self._stack)
            resources = [each for page in pages for each in page["StackResourceSummaries"]]
            resubmitters = dict(pair for each in resources for pair in self._resubmitters(each))
        return [
            _SqsDeadLetterQueue(each["LogicalResourceId"], url, resubmitters[name])
            for each in resources
            if each["ResourceType"] == "AWS::SQS::Queue"
            and (name := (url := each["PhysicalResourceId"]).rpartition("/")[2]) in resubmitters
        ]

    def _resubmitters(self, resource: Any) -> Iterator[tuple[str, Callable[[str], bool]]]:
        """Yield the name of a resource's dead-letter queue, if any, with the function that resubmits a message."""
        id = resource["PhysicalResourceId"]
        target: str | None
        resubmit: Callable[[str], bool]
        match resource["ResourceType"]:
            case "AWS::SQS::Queue":
                found = self._sqs.get_queue_attributes(QueueUrl=id, AttributeNames=["RedrivePolicy"])
                policy = orjson.loads(found.get("Attributes", {}).get("RedrivePolicy", "{}"))
                target, resubmit = policy.get("deadLetterTargetArn"), partial(self._send, id)
            case "AWS::Lambda::Function":
                function = self._lambda.get_function_configuration(FunctionName=id)
                target, resubmit = function.get("DeadLetterConfig", {}).get("TargetArn"), partial(self._invoke, id)
            case "AWS::Lambda::EventSourceMapping":
                destinations = self._lambda.get_event_source_mapping(UUID=id).get("DestinationConfig", {})
                target, resubmit = destinations.get("OnFailure", {}).get("Destination"), self._relay
            case _:
                return
        if target:
            yield target.rpartition(":")[2], resubmit

    def _send(self, url: str, body: str) -> bool:
        self._sqs.send_message(QueueUrl=url, MessageBody=body)
        return True

    def _invoke(self, function: str, event: str) -> bool:
        self._lambda.invoke(FunctionName=function, InvocationType="Event", Payload=event.encode())
        return True

    def _relay(self, body: str) -> bool:
        """Read a failed batch from the table's stream again, and relay it.

        The relay's dead letter holds only positions in the stream, which keeps its records for a day.
        """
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
                records = {int(each["dynamodb"]["SequenceNumber"]): each for each in page["Records"]}
                relay(self._backend, read_events(record for sequence, record in records.items() if sequence <= last))
                iterator = None if max(records, default=0) >= last else page.get("NextShardIterator")
        except errors.TrimmedDataAccessException, errors.ResourceNotFoundException:
            return False
        except LookupError, ValueError, Invalid, LimitExceeded:  # The change itself is what the relay failed on.
            return False
        return True
