"""Takes reports of loads from the deliveries queue. A message may name its `partition`."""

from datetime import UTC, datetime
from typing import Any

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from onewell.datasets.operating import report_queued_load
from onewell.lambdas.runtime import backend, logger


def report(record: SQSRecord) -> None:
    sent = datetime.fromtimestamp(int(record.attributes.sent_timestamp) / 1000, UTC)
    try:
        report_queued_load(backend(), record.body, record.message_id, sent)
    except Exception:
        logger.exception("a report of a load failed", message_id=record.message_id)
        raise


def handler(event: dict[str, Any], context: LambdaContext) -> PartialItemFailureResponse:
    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return process_partial_response(event, report, processor, context)
