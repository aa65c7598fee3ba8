"""Takes reports of loads from the deliveries queue. A message may name its `partition`."""

from datetime import UTC, datetime
from functools import partial

from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord

from onewell.lambdas.queues import handle_batch
from onewell.lambdas.runtime import backend
from onewell.worker import report_queued_load


def report(record: SQSRecord) -> None:
    sent = datetime.fromtimestamp(int(record.attributes.sent_timestamp) / 1000, UTC)
    report_queued_load(backend(), record.body, record.message_id, sent)


handler = partial(handle_batch, "deliveries", work=report)
