"""Handles a batch from SQS, in which each message succeeds or fails alone."""

import os
import time
from collections.abc import Callable
from typing import Any

from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit
from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from onewell.lambdas.runtime import backend, logger
from onewell.pipeline import consume
from onewell.ports import MAX_TRIES, Backend

Consumer = Callable[[Backend, str, str, bool], None]
"""Takes the queue's name, a message, and whether this is its last try."""


def handle_batch(
    queue: str, event: dict[str, Any], context: LambdaContext, consumer: Consumer = consume
) -> PartialItemFailureResponse:
    metrics = EphemeralMetrics(namespace="onewell", service=os.environ["ONEWELL_STACK"])
    metrics.add_dimension("queue", queue)

    def handle(record: SQSRecord) -> None:
        began = time.monotonic()
        try:
            consumer(backend(), queue, record.body, int(record.attributes.approximate_receive_count) >= MAX_TRIES)
        except Exception:
            metrics.add_metric("Failed", MetricUnit.Count, 1)
            logger.exception("a message failed", queue=queue, message_id=record.message_id)
            raise
        metrics.add_metric("Handled", MetricUnit.Count, 1)
        metrics.add_metric("Duration", MetricUnit.Seconds, time.monotonic() - began)

    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    reply = process_partial_response(event, handle, processor, context)
    metrics.flush_metrics()
    return reply
