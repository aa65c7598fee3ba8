"""Queues on SQS, and topics on SNS."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from onewell.backends.aws.clients import client, translate_errors
from onewell.core.errors import Unavailable
from onewell.core.retry import backoff
from onewell.storage.ports import MAX_QUEUE_BYTES, QueueName, TopicName, check_publication, check_size

if TYPE_CHECKING:
    from mypy_boto3_sns import SNSClient
    from mypy_boto3_sqs import SQSClient

_PAUSES = (0.05, 0.2, 0.8)


class SqsQueues:
    """The `Queues` port on SQS. `settings` are the environment variables that hold the queues' URLs."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings = settings

    @cached_property
    def _client(self) -> SQSClient:
        made: SQSClient = client("sqs")
        return made

    def send(self, queue: QueueName, bodies: Sequence[bytes]) -> None:
        bodies = list(map(_escape_for_sqs, bodies))
        for body in bodies:
            check_size("a queue message", len(body), MAX_QUEUE_BYTES)
        for batch in _batches(bodies):
            self._send_batch(self._url(queue), batch)

    def postpone(self, queue: str, receipt: str, seconds: int) -> None:
        """Set when a message that was received, and not handled, is delivered again."""
        with translate_errors("SQS"):
            self._client.change_message_visibility(
                QueueUrl=self._url(queue), ReceiptHandle=receipt, VisibilityTimeout=seconds
            )

    def _send_batch(self, url: str, bodies: list[bytes]) -> None:
        """Send a batch, retrying its failed entries. botocore retries only a call that fails as a whole."""
        entries: list[Any] = [{"Id": str(n), "MessageBody": body.decode()} for n, body in enumerate(bodies)]
        for _ in backoff(_PAUSES):
            with translate_errors("SQS"):
                failed = self._client.send_message_batch(QueueUrl=url, Entries=entries).get("Failed", [])
            if not failed:
                return
            entries = [entry for entry in entries if any(each["Id"] == entry["Id"] for each in failed)]
        raise Unavailable(f"SQS did not take {len(failed)} messages: {failed[0]['Code']}")

    def _url(self, queue: str) -> str:
        return self._settings[f"ONEWELL_{queue.upper()}_QUEUE"]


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
    """The `Topics` port on SNS. `settings` are the environment variables that hold the topics' ARNs."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings = settings

    @cached_property
    def _client(self) -> SNSClient:
        made: SNSClient = client("sns")
        return made

    def publish(self, topic: TopicName, body: bytes, attributes: Mapping[str, str], subject: str = "") -> None:
        body = _escape_for_sqs(body)  # A subscriber may be a queue.
        check_publication(body, attributes, subject)
        subject_if_any: dict[str, Any] = {"Subject": subject} if subject else {}
        with translate_errors("SNS"):
            self._client.publish(
                TopicArn=self._settings[f"ONEWELL_{topic.upper().replace('-', '_')}_TOPIC"],
                Message=body.decode(),
                MessageAttributes={
                    name: {"DataType": "String", "StringValue": value} for name, value in attributes.items()
                },
                **subject_if_any,
            )


def _escape_for_sqs(json: bytes) -> bytes:
    """Escape the two characters that SQS refuses and JSON leaves as they are. SQS takes only those of XML."""
    return json.replace("\ufffe".encode(), rb"\ufffe").replace("\uffff".encode(), rb"\uffff")
