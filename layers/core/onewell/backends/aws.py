"""The AWS backend: DynamoDB, SQS, SNS and S3, as `template.yaml` creates them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

from onewell.backends.aws_clients import client, translated
from onewell.backends.bucket import Bucket
from onewell.backends.dynamodb import DynamoStore
from onewell.errors import NotFound, Unavailable
from onewell.ports import MAX_QUEUE_BYTES, Backend, QueueName, Share, TopicName, check_publication, check_size

if TYPE_CHECKING:
    from mypy_boto3_sns import SNSClient
    from mypy_boto3_sqs import SQSClient

_OUTPUTS = {
    "TableName": "ONEWELL_TABLE",
    "DataBucketName": "ONEWELL_BUCKET",
    "LandingBucketName": "ONEWELL_LANDING_BUCKET",
    "StatusTopicArn": "ONEWELL_STATUSES_TOPIC",
    "RecordChangesTopicArn": "ONEWELL_RECORD_CHANGES_TOPIC",
    "DatasetsTopicArn": "ONEWELL_DATASETS_TOPIC",
    "AlertsTopicArn": "ONEWELL_ALERTS_TOPIC",
    **{f"{queue.title()}QueueUrl": f"ONEWELL_{queue.upper()}_QUEUE" for queue in get_args(QueueName)},
}


def connect(settings: Mapping[str, str]) -> Backend:
    """`settings` are a function's environment variables."""
    return Backend(
        DynamoStore(client("dynamodb"), settings["ONEWELL_TABLE"]),
        SqsQueues(settings),
        SnsTopics(settings),
        Bucket(settings["ONEWELL_BUCKET"]),
        environment=settings,
        landing=Bucket(settings["ONEWELL_LANDING_BUCKET"]),
        share=lambda: _share(settings.get("ONEWELL_SNOWFLAKE_SECRET")),
    )


def connect_to_stack(stack: str) -> Backend:
    """What a deployed stack's functions have, reached with the caller's own AWS credentials."""
    with translated("CloudFormation"):
        described = client("cloudformation").describe_stacks(StackName=stack)["Stacks"][0]
    outputs = {each["OutputKey"]: each["OutputValue"] for each in described.get("Outputs", ())}
    if not outputs.keys() >= _OUTPUTS.keys():
        raise NotFound(f"the stack {stack} is not a finished deployment of onewell")
    return connect({variable: outputs[output] for output, variable in _OUTPUTS.items()})


def _share(secret: str | None) -> Share | None:
    if not secret:
        return None
    from onewell.backends.snowflake import SnowflakeShare

    with translated("Secrets Manager"):
        return SnowflakeShare(client("secretsmanager").get_secret_value(SecretId=secret)["SecretString"])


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
