"""The AWS backend: DynamoDB, SQS, SNS and S3, as `template.yaml` creates them."""

from collections.abc import Mapping
from typing import get_args

from onewell.backends.aws.bucket import Bucket
from onewell.backends.aws.clients import client, translated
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
