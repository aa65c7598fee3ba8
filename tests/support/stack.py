"""The application on moto: the resources of `template.yaml`, wired to the real handlers as its events say."""

import base64
import importlib
import json
import os
import re
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from urllib.parse import quote_plus

import boto3
from cfnlint.decode import cfn_yaml
from moto import mock_aws
from moto.dynamodb.responses import DynamoHandler

from onewell.lambdas import runtime
from tests.support.platform import Client

ROOT = Path(__file__).parents[2]
_DATA_TYPES = ("AWS::DynamoDB::Table", "AWS::S3::Bucket", "AWS::SQS::Queue", "AWS::SNS::Topic")
_PSEUDO = {
    "AWS::StackName": "onewell",
    "AWS::AccountId": "123456789012",
    "AWS::Region": "us-east-1",
    "AWS::Partition": "aws",
    "AWS::URLSuffix": "amazonaws.com",
}


@cache
def template():
    return json.loads(json.dumps(cfn_yaml.load(str(ROOT / "template.yaml"))))


def functions():
    resources = template()["Resources"].items()
    return {name: each["Properties"] for name, each in resources if each["Type"] == "AWS::Serverless::Function"}


def triggers(type):
    """Each event of a type, with its function's properties."""
    events = [(function, event) for function in functions().values() for event in function.get("Events", {}).values()]
    return [(function, event["Properties"]) for function, event in events if event["Type"] == type]


def module_of(function):
    return importlib.import_module(function["CodeUri"].replace("/", ".") + ".app")


def api_function(method, path):
    for function, event in triggers("Api"):
        prefix, proxy, _ = event["Path"].partition("{proxy+}")
        if event["Method"] == method and (path.startswith(prefix) if proxy else path == prefix):
            return function, event
    raise LookupError(f"template.yaml has no route for {method} {path}")


def sample_event(name):
    return json.loads((ROOT / "events" / f"{name}.json").read_text())


@contextmanager
def deployed(monkeypatch):
    lock, call_action = threading.Lock(), DynamoHandler.call_action

    def atomically(self):
        with lock:  # moto's DynamoDB is not safe for threads
            return call_action(self)

    monkeypatch.setattr(DynamoHandler, "call_action", atomically)
    with mock_aws():
        yield Stack(monkeypatch)


class Stack(Client):
    def __init__(self, monkeypatch):
        environment = template()["Globals"]["Function"]["Environment"]["Variables"]
        resources = {
            name: {"Properties": {}, **each}
            for name, each in template()["Resources"].items()
            if each["Type"] in _DATA_TYPES
        }
        outputs = {name: each for name, each in template()["Outputs"].items() if each["Value"].get("Ref") in resources}
        outputs |= {name: {"Value": {"Ref": name}} for name in resources}
        formation = boto3.client("cloudformation")
        formation.create_stack(
            StackName="onewell", TemplateBody=json.dumps({"Resources": resources, "Outputs": outputs})
        )
        described = formation.describe_stacks(StackName="onewell")["Stacks"][0]
        self.ref = {output["OutputKey"]: output["OutputValue"] for output in described["Outputs"]}
        self.sqs, self.s3, self._streams = map(boto3.client, ("sqs", "s3", "dynamodbstreams"))
        for name, each in resources.items():
            if each["Type"] == "AWS::SQS::Queue" and not self.ref[name].startswith("http"):
                self.ref[name] = self.sqs.get_queue_url(QueueName=self.ref[name])["QueueUrl"]
        # moto's CloudFormation leaves this property out.
        versioning = resources["LandingBucket"]["Properties"]["VersioningConfiguration"]
        self.s3.put_bucket_versioning(Bucket=self.ref["LandingBucket"], VersioningConfiguration=versioning)

        for name, value in environment.items():
            monkeypatch.setenv(name, self.resolve(value))
        runtime.backend.cache_clear()
        for function, _ in triggers("Api"):
            module_of(function).api.cache_clear()
        self.backend = runtime.backend()
        self._relayed = 0

    def resolve(self, value):
        """A `Ref` or `Sub` of the template, with each parameter at its default."""
        known = {name: str(each["Default"]) for name, each in template()["Parameters"].items()} | _PSEUDO | self.ref
        text = value.get("Fn::Sub") or f"${{{value['Ref']}}}"
        return re.sub(r"\$\{(.*?)\}", lambda match: known[match[1]], text)

    def handle(self, event):
        function, route = api_function(event["httpMethod"], event["path"])
        event = {**sample_event("api"), **event}
        if route.get("Auth", {}).get("Authorizer") != "NONE":
            request = {**sample_event("authorizer"), "headers": event["headers"]}
            policy = module_of(functions()["AuthorizerFunction"]).handler(request, None)
            event["requestContext"]["authorizer"] = policy["context"]
        return module_of(function).handler(event, None)

    def drop(self, key, content):
        """Returns S3's event, having delivered it."""
        bucket = self.ref["LandingBucket"]
        version = self.s3.put_object(Bucket=bucket, Key=key, Body=content)["VersionId"]
        event = sample_event("s3")
        [notice] = event["Records"]
        notice["eventTime"] = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        notice["s3"]["bucket"]["name"] = bucket
        notice["s3"]["object"].update(key=quote_plus(key, safe="/"), size=len(content), versionId=version)
        self.deliver(event)
        return event

    def deliver(self, event):
        [(function, _)] = triggers("S3")
        module_of(function).handler(event, None)

    def settle(self):
        while self._relay() or any(self._consume(*trigger) for trigger in triggers("SQS")):
            pass

    def stream_records(self):
        """Those not seen before. The stream is read from its start, as moto's iterators go wrong after a rollback."""
        arn = self._streams.list_streams(TableName=os.environ["ONEWELL_TABLE"])["Streams"][0]["StreamArn"]
        shard = self._streams.describe_stream(StreamArn=arn)["StreamDescription"]["Shards"][0]["ShardId"]
        iterator = self._streams.get_shard_iterator(StreamArn=arn, ShardId=shard, ShardIteratorType="TRIM_HORIZON")
        records = self._streams.get_records(ShardIterator=iterator["ShardIterator"], Limit=100_000)["Records"]
        fresh, self._relayed = records[self._relayed :], len(records)
        return json.loads(
            json.dumps(
                fresh,
                default=lambda value: base64.b64encode(value).decode() if isinstance(value, bytes) else str(value),
            )
        )

    def _relay(self):
        [(function, _)] = triggers("DynamoDB")
        if records := self.stream_records():
            module_of(function).handler({"Records": records}, None)
        return records

    def _consume(self, function, trigger):
        url = self.ref[trigger["Queue"]["Fn::GetAtt"][0]]
        messages = self.sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=trigger["BatchSize"]).get("Messages", [])
        if messages:
            [sample] = sample_event("sqs")["Records"]
            records = [{**sample, "messageId": each["MessageId"], "body": each["Body"]} for each in messages]
            assert module_of(function).handler({"Records": records}, None) == {"batchItemFailures": []}
        for message in messages:
            self.sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
        return messages

    def subscribe(self, topic):
        """Returns a function that gives the notifications since its last call."""
        url = self.sqs.create_queue(QueueName=f"watching-{topic}")["QueueUrl"]
        arn = self.sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
        boto3.client("sns").subscribe(TopicArn=self.ref[topic], Protocol="sqs", Endpoint=arn)
        return lambda: [json.loads(body) for body in self.receive_all(url)]

    def receive_all(self, url):
        bodies = []
        while messages := self.sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10).get("Messages"):
            bodies += [message["Body"] for message in messages]
        return bodies
