"""Handles a batch from SQS, in which each message succeeds or fails alone."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit
from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from onewell.lambdas.runtime import backend, logger
from onewell.backends.aws.messaging import SqsQueues
from onewell.core.errors import Unavailable
from onewell.storage.ports import MAX_TRIES
from onewell.worker import abandon, consume

RETRY_SECONDS = (20, 100, 500, 2500)
"""The pause after each failure but the last. By default, a message would wait six times its function's time limit."""


def handle_batch(
    queue: str, event: dict[str, Any], context: LambdaContext, work: Callable[[SQSRecord], None] | None = None
) -> PartialItemFailureResponse:
    """Handle each message of an SQS event, emit metrics, and report the messages that failed.

    `work` replaces the pipeline's handlers, for a queue that is not the pipeline's.
    """
    metrics = EphemeralMetrics(namespace="onewell", service=os.environ["ONEWELL_STACK"])
    metrics.add_dimension("queue", queue)

    def handle(record: SQSRecord) -> None:
        began = time.monotonic()
        try:
            (work or partial(_consume, queue))(record)
        except Exception:
            metrics.add_metric("Failed", MetricUnit.Count, 1)
            logger.exception("a message failed", queue=queue, message_id=record.message_id)
            _postpone(queue, record)
            raise
        metrics.add_metric("Handled", MetricUnit.Count, 1)
        metrics.add_metric("Duration", MetricUnit.Seconds, time.monotonic() - began)

    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    reply = process_partial_response(event, handle, processor, context)
    metrics.flush_metrics()
    return reply


def _consume(queue: str, record: SQSRecord) -> None:
    """Handle a pipeline message or, if its tries are used up, record its failure.

    A queue delivers a message once more than it is tried, since a try that Lambda ends can leave no status.
    """
    if _tries(record) > MAX_TRIES:
        abandon(backend(), queue, record.body)
        raise Unavailable(f"the message has been tried {MAX_TRIES} times, and is now a dead letter")
    consume(backend(), queue, record.body, _tries(record) == MAX_TRIES)


def _postpone(queue: str, record: SQSRecord) -> None:
    seconds = RETRY_SECONDS[_tries(record) - 1] if _tries(record) < MAX_TRIES else 0
    with suppress(Unavailable):  # It then comes again later.
        cast("SqsQueues", backend().queues).postpone(queue, record.receipt_handle, seconds)


def _tries(record: SQSRecord) -> int:
    return int(record.attributes.approximate_receive_count)
