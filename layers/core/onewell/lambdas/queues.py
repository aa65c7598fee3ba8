"""Handles a batch from SQS, in which each message succeeds or fails alone."""

from typing import Any

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from onewell.lambdas.runtime import backend, logger
from onewell.pipeline import consume
from onewell.ports import MAX_TRIES, QueueName


def handle_batch(queue: QueueName, event: dict[str, Any], context: LambdaContext) -> PartialItemFailureResponse:
    def handle(record: SQSRecord) -> None:
        try:
            consume(backend(), queue, record.body, int(record.attributes.approximate_receive_count) >= MAX_TRIES)
        except Exception:
            logger.exception("a message failed", queue=queue, message_id=record.message_id)
            raise

    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return process_partial_response(event, handle, processor, context)
