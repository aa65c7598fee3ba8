"""The AWS backend: DynamoDB, SQS, SNS and S3, as `template.yaml` creates them."""

from collections.abc import Mapping
from typing import get_args

from onewell.backends.aws.bucket import Bucket
from onewell.backends.aws.clients import client, translate_errors
from onewell.backends.aws.dynamodb import DynamoStore
from onewell.backends.aws.messaging import SnsTopics, SqsQueues
from onewell.core.errors import NotFound
from onewell.storage.ports import Backend, QueueName, Share

_OUTPUTS = {
    "TableName": "ONEWELL_TABLE",
    "DataBucketName": "ONEWELL_BUCKET",
    "LandingBucketName": "ONEWELL_LANDING_BUCKET",
    "StatusTopicArn": "ONEWELL_STATUSES_TOPIC",
    "RecordChangesTopicArn": "ONEWELL_RECORD_CHANGES_TOPIC",
    "DatasetsTopicArn": "ONEWELL_DATASETS_TOPIC",
    "AlertsTopicArn": "ONEWELL_ALERTS_TOPIC",
    "DeliveriesQueueUrl": "ONEWELL_DELIVERIES_QUEUE",
    **{f"{queue.title()}QueueUrl": f"ONEWELL_{queue.upper()}_QUEUE" for queue in get_args(QueueName.__value__)},
}


def connect(settings: Mapping[str, str]) -> Backend:
    """Build the backend from a function's environment variables."""
    return Backend(
        DynamoStore(client("dynamodb"), settings["ONEWELL_TABLE"]),
        SqsQueues(settings),
        SnsTopics(settings),
        Bucket(settings["ONEWELL_BUCKET"]),
        environment=settings,
        landing=Bucket(settings["ONEWELL_LANDING_BUCKET"]),
        share=lambda: _load_share(settings.get("ONEWELL_SNOWFLAKE_SECRET")),
    )


def connect_to_stack(stack: str) -> Backend:
    """Build the backend from a deployed stack's outputs, using the caller's own AWS credentials."""
    with translate_errors("CloudFormation"):
        described = client("cloudformation").describe_stacks(StackName=stack)["Stacks"][0]
    outputs = {each["OutputKey"]: each["OutputValue"] for each in described.get("Outputs", ())}
    if not outputs.keys() >= _OUTPUTS.keys():
        raise NotFound(f"the stack {stack} is not a finished deployment of onewell")
    return connect({variable: outputs[output] for output, variable in _OUTPUTS.items()})


def _load_share(secret: str | None) -> Share | None:
    if not secret:
        return None
    from onewell.backends.snowflake import SnowflakeShare

    with translate_errors("Secrets Manager"):
        return SnowflakeShare(client("secretsmanager").get_secret_value(SecretId=secret)["SecretString"])
