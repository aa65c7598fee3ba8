"""The real handlers, wired as `template.yaml` says, whatever stands in for AWS."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import quote_plus

from onewell.backends.aws.connection import connect
from onewell.lambdas import runtime
from tests.support import policies
from tests.support.platform import Client
from tests.support.template import api_function, functions, module_of, sample_event, template, triggers

PSEUDO = {
    "AWS::StackName": "onewell",
    "AWS::AccountId": "123456789012",
    "AWS::Region": "us-east-1",
    "AWS::Partition": "aws",
    "AWS::URLSuffix": "amazonaws.com",
}


class Application(Client):
    """A subclass gives `ref`, the physical name of each resource, and `s3`, `invoke` and `settle`."""

    now = None
    """Set this to stop the clock."""

    def start(self, monkeypatch):
        self.needs = set()
        """What each function's calls have asked of IAM."""
        for name, value in template()["Globals"]["Function"]["Environment"]["Variables"].items():
            monkeypatch.setenv(name, self.resolve(value))
        monkeypatch.setattr(runtime, "connect", lambda settings: replace(connect(settings), clock=self.clock))
        runtime.backend.cache_clear()
        for function, _ in triggers("Api"):
            module_of(function).api.cache_clear()
        self.backend = runtime.backend()

    def clock(self):
        return self.now or datetime.now(UTC)

    def resolve(self, value):
        """A `Ref` or `Sub` of the template, with each parameter at its default."""
        known = {name: str(each["Default"]) for name, each in template()["Parameters"].items()} | PSEUDO | self.ref
        text = value.get("Fn::Sub") or f"${{{value['Ref']}}}"
        return re.sub(r"\$\{(.*?)\}", lambda match: known[match[1]], text)

    def note_call(self, function, operation, call):
        names = {physical: name for name, physical in self.ref.items()}
        self.needs.update((function, need) for need in policies.needs(operation, call, names))

    def denied(self):
        return {(function, need) for function, need in self.needs if not policies.is_allowed(function, need)}

    def handle(self, event):
        function, route = api_function(event["httpMethod"], event["path"])
        event = {**sample_event("api"), **event}
        if route.get("Auth", {}).get("Authorizer") != "NONE":
            request = {**sample_event("authorizer"), "headers": event["headers"]}
            event["requestContext"]["authorizer"] = self.invoke(functions()["AuthorizerFunction"], request)["context"]
        return self.invoke(function, event)

    def drop(self, key, content):
        """Returns S3's event, having delivered it."""
        bucket = self.ref["LandingBucket"]
        version = self.s3.put_object(Bucket=bucket, Key=key, Body=content)["VersionId"]
        event = sample_event("s3")
        [notice] = event["Records"]
        notice["eventTime"] = self.clock().isoformat(timespec="milliseconds").replace("+00:00", "Z")
        notice["s3"]["bucket"]["name"] = bucket
        notice["s3"]["object"].update(key=quote_plus(key, safe="/"), size=len(content), versionId=version)
        self.deliver(event)
        return event

    def deliver(self, event):
        [(function, _)] = triggers("S3")
        self.invoke(function, event)

    def tick(self):
        self.invoke(functions()["ScheduleFunction"], sample_event("schedule"))

    def sqs_record(self, id, body, receipt, tries, sent=None):
        [sample] = sample_event("sqs")["Records"]
        sent = int((sent or self.clock()).timestamp() * 1000)
        attributes = {**sample["attributes"], "ApproximateReceiveCount": str(tries), "SentTimestamp": str(sent)}
        return {**sample, "messageId": id, "body": body, "receiptHandle": receipt, "attributes": attributes}
