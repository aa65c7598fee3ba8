"""The application on moto: the resources of `template.yaml`, wired to the real handlers as its events say."""

import base64
import json
import os
import threading
from contextlib import contextmanager
from operator import itemgetter

import boto3
from moto import mock_aws
from moto.dynamodb.responses import DynamoHandler

from onewell.lambdas import queues
from tests.support.application import Application
from tests.support.template import module_of, named, template, triggers

_DATA_TYPES = ("AWS::DynamoDB::Table", "AWS::S3::Bucket", "AWS::SQS::Queue", "AWS::SNS::Topic")
_FIELDS = itemgetter("MessageId", "Body", "ReceiptHandle", "Attributes")


@contextmanager
def deployed(monkeypatch):
    lock, call_action = threading.Lock(), DynamoHandler.call_action

    def atomically(self):
        with lock:  # moto's DynamoDB is not safe for threads
            return call_action(self)

    monkeypatch.setattr(DynamoHandler, "call_action", atomically)
    with mock_aws():
        yield Stack(monkeypatch)


class Stack(Application):
    def __init__(self, monkeypatch):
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

        self._relayed, self._running = 0, None
        # The backend's clients are yet to be made. Signing a link raises the first event too.
        boto3.DEFAULT_SESSION.events.register("provide-client-params", self._note)
        boto3.DEFAULT_SESSION.events.register("after-call.s3.GetObject", self._note_absence)
        monkeypatch.setattr(queues, "RETRY_SECONDS", [0] * len(queues.RETRY_SECONDS))
        self.start(monkeypatch)

    def _note(self, model, params, context, **_):
        if self._running:
            context["bucket"] = params.get("Bucket")
            self.note_call(self._running, model.name, params)

    def _note_absence(self, http_response, context, **_):
        """S3 admits that a file is not there only to those who may list the bucket."""
        if self._running and http_response.status_code == 404:
            self.note_call(self._running, "ListObjectsV2", {"Bucket": context["bucket"]})

    def invoke(self, function, event):
        self._running = function["Name"]
        try:
            return module_of(function).handler(event, None)
        finally:
            self._running = None

    def settle(self, *, failures=False):
        """With `failures`, a message that fails comes again at once, until it is a dead letter."""
        while self._relay() or any(self._consume(*trigger, failures) for trigger in triggers("SQS")):
            pass
        assert not self.denied()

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
            self.invoke(function, {"Records": records})
        return records

    def _consume(self, function, trigger, failures):
        url, size = self.ref[named(trigger["Queue"])], trigger["BatchSize"]
        received = self.sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=size, MessageSystemAttributeNames=["All"])
        records = [
            self.sqs_record(id, body, receipt, attributes["ApproximateReceiveCount"])
            for id, body, receipt, attributes in map(_FIELDS, received.get("Messages", []))
        ]
        failed = self.invoke(function, {"Records": records})["batchItemFailures"] if records else []
        assert failures or not failed
        for record in records:
            if {"itemIdentifier": record["messageId"]} not in failed:
                self.sqs.delete_message(QueueUrl=url, ReceiptHandle=record["receiptHandle"])
        return records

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
