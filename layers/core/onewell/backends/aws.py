"""The AWS backend: DynamoDB, SQS, SNS and S3, as `template.yaml` creates them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from onewell.backends.aws_clients import client, translated
from onewell.backends.dynamodb import DynamoStore
from onewell.errors import NotFound, Unavailable
from onewell.ports import MAX_QUEUE_BYTES, Backend, QueueName, TopicName, check_publication, check_size

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_sns import SNSClient
    from mypy_boto3_sqs import SQSClient


def connect(settings: Mapping[str, str]) -> Backend:
    """`settings` are a function's environment variables."""
    return Backend(
        DynamoStore(client("dynamodb"), settings["ONEWELL_TABLE"]),
        SqsQueues(settings),
        SnsTopics(settings),
        Bucket(settings["ONEWELL_BUCKET"]),
        environment=settings,
    )


def connect_to_stack(stack: str) -> Backend:
    """The table and bucket of a deployed stack, reached with the caller's own AWS credentials."""
    with translated("CloudFormation"):
        described = client("cloudformation").describe_stacks(StackName=stack)["Stacks"][0]
    outputs = {output["OutputKey"]: output["OutputValue"] for output in described["Outputs"]}
    return connect({"ONEWELL_TABLE": outputs["TableName"], "ONEWELL_BUCKET": outputs["DataBucketName"]})


class SqsQueues:
    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings = settings

    @cached_property
    def _client(self) -> "SQSClient":
        made: SQSClient = client("sqs")
        return made

    def send(self, queue: QueueName, bodies: Sequence[bytes]) -> None:
        for body in bodies:
            check_size("a queue message", len(body), MAX_QUEUE_BYTES)
        url = self._settings[f"ONEWELL_{queue.upper()}_QUEUE"]
        for batch in _batches(bodies):
            entries: list[Any] = [{"Id": str(n), "MessageBody": body.decode()} for n, body in enumerate(batch)]
            with translated("SQS"):
                failed = self._client.send_message_batch(QueueUrl=url, Entries=entries).get("Failed")
            if failed:
                raise Unavailable(f"SQS did not take {len(failed)} messages: {failed[0]['Code']}")


def _batches(bodies: Sequence[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    for body in bodies:
        if len(batch) == 10 or sum(map(len, batch)) + len(body) > MAX_QUEUE_BYTES:
            yield batch
            batch = []
        batch.append(body)
    if batch:
        yield batch


class SnsTopics:
    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings = settings

    @cached_property
    def _client(self) -> "SNSClient":
        made: SNSClient = client("sns")
        return made

    def publish(self, topic: TopicName, body: bytes, attributes: Mapping[str, str], subject: str = "") -> None:
        check_publication(body, attributes, subject)
        titled: dict[str, Any] = {"Subject": subject} if subject else {}
        with translated("SNS"):
            self._client.publish(
                TopicArn=self._settings[f"ONEWELL_{topic.upper().replace('-', '_')}_TOPIC"],
                Message=body.decode(),
                MessageAttributes={
                    name: {"DataType": "String", "StringValue": value} for name, value in attributes.items()
                },
                **titled,
            )


class Bucket:
    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def _client(self) -> "S3Client":
        made: S3Client = client("s3")
        return made

    def put(self, name: str, content: bytes) -> None:
        with translated("S3"):
            self._client.put_object(Bucket=self._name, Key=name, Body=content)

    def get(self, name: str, version: str | None = None) -> bytes:
        pinned: dict[str, Any] = {"VersionId": version} if version else {}
        with translated("S3"):
            try:
                return self._client.get_object(Bucket=self._name, Key=name, **pinned)["Body"].read()
            except self._client.exceptions.NoSuchKey as error:
                raise NotFound(f"there is no file {name}") from error

    def names(self, folder: str) -> list[str]:
        with translated("S3"):
            pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=f"{folder}/")
            return [found["Key"] for page in pages for found in page.get("Contents", [])]

    def delete(self, names: Sequence[str]) -> None:
        with translated("S3"):
            for name in names:
                self._client.delete_object(Bucket=self._name, Key=name)
