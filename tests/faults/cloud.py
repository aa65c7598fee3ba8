"""The application on services in memory, with Lambda's part played by a seeded scheduler.

Each invocation is a greenlet that gives way before every call to AWS, so a seed fixes how they interleave.
"""

import random
import secrets
import time
import uuid
import zlib
from collections import Counter
from concurrent.futures import Future
from functools import partial
from itertools import count

from greenlet import getcurrent, greenlet

from onewell.backends.aws import bucket, connection, dynamodb, messaging
from onewell.core.errors import Unavailable
from tests.faults import services
from tests.faults.injection import Crash, FaultInjector
from tests.faults.services import Message
from tests.support.application import Application
from tests.support.template import functions, module_of, named, resources, template, triggers

_SHARDS = 3
_ASYNCHRONOUS_TRIES = 3
_MOST_DEAD_LETTERS = 200
_FAILED = object()


class _SerialExecutor:
    """Replaces the store's thread pool. The calls after one that fails are still made."""

    def __init__(self, _):
        pass

    def submit(self, call, argument):
        future = Future()
        try:
            future.set_result(call(argument))
        except Exception as error:
            future.set_exception(error)
        return future


class Cloud(Application):
    def __init__(self, monkeypatch, seed=None):
        """Start the application. With no seed, nothing goes wrong, and one thing happens at a time."""
        self._random = generator = random.Random(seed or 0)
        self._fault_rate = 0 if seed is None else generator.choice([0.1, 0.3, 0.5])
        self._lambdas = 1 if seed is None else generator.choice([2, 4, 8])
        self._switch_rate = generator.choice([0.02, 0.2, 1])
        self.faults_met = Counter()
        self.ref = {name: name for name in template()["Resources"]}
        self.ref["LandingBucket"] = self.resolve(resources("S3::Bucket")["LandingBucket"]["BucketName"])
        self.table, self.sqs, self.sns, self.s3 = services.DynamoDb(), services.Sqs(), services.Sns(), services.S3()
        self._running, self._dead, self._delayed, self._streamed = [], [], [], 0
        self._shards, self._busy_shards = [[] for _ in range(_SHARDS)], set()
        self._patch_aws(monkeypatch, random.Random(seed or 0))
        self.start(monkeypatch)

    def _patch_aws(self, monkeypatch, ids):
        made = {"dynamodb": self.table, "sqs": self.sqs, "sns": self.sns, "s3": self.s3}
        clients = {name: services.Client(service, self._call) for name, service in made.items()}
        for module in (connection, bucket, messaging):
            monkeypatch.setattr(module, "client", clients.get)
        monkeypatch.setattr(bucket.Bucket, "_signer", clients["s3"])
        monkeypatch.setattr(dynamodb, "ThreadPoolExecutor", _SerialExecutor)
        monkeypatch.setattr(time, "sleep", lambda _: None)
        monkeypatch.setattr(time, "time_ns", count(int(time.time()) * 10**9, 10**6).__next__)
        monkeypatch.setattr(secrets, "token_bytes", ids.randbytes)
        monkeypatch.setattr(uuid, "uuid4", lambda: uuid.UUID(bytes=ids.randbytes(16), version=4))

    def _call(self, answer, operation, call):
        if not (invocation := getattr(getcurrent(), "invocation", None)):
            return answer(**call)
        self.note_call(invocation[0], operation, call)
        return invocation[1].call(answer, operation, call)

    def _pause(self):
        if self._random.random() < self._switch_rate:
            getcurrent().parent.switch()

    def _draw_fault(self, share=1.0):
        return self._random.random() < self._fault_rate * share

    def invoke(self, function, event, *, is_doomed=False):
        if getcurrent().parent:
            risk = 0.6 if is_doomed else self._random.choice([0.02, 0.08, 0.3]) if self._draw_fault() else 0
            getcurrent().invocation = function["Name"], FaultInjector(self._random, risk, self._pause, self.faults_met)
        try:
            return module_of(function).handler(event, None)
        finally:
            getcurrent().invocation = None

    def _attempt(self, function, event, messages):
        for message in messages:
            message.tries += 1
        try:
            return self.invoke(function, event, is_doomed=any(message.is_doomed for message in messages))
        except Crash, Unavailable:
            return _FAILED

    def handle(self, event):
        """Send a request, and like a client repeat it until the answer is not a server's error."""
        while True:
            try:
                if (reply := super().handle(event))["statusCode"] != 503:
                    return reply
            except Crash, Unavailable:
                pass

    def deliver(self, event):
        self.sqs.queues["IngestFunction"].append(Message(event))

    def tick(self):
        self.sqs.queues["ScheduleFunction"].append(Message({}))

    def settle(self, user=None):
        """Run a user's calls beside the pipeline until all is quiet, then redrive the dead letters and go on."""
        self._running += [greenlet(user)] if user else []
        self._release(self._delayed)
        while self.faults_met["dead letter"] < _MOST_DEAD_LETTERS:
            if len(self._running) < self._lambdas and (waiting := list(self._waiting())):
                self._running.append(greenlet(self._random.choice(waiting)))
                chosen = self._running[-1]
            elif self._running:
                chosen = self._random.choice(self._running)
            elif self._release(self._dead):
                continue
            else:
                return
            chosen.switch()
            if chosen.dead:
                self._running.remove(chosen)
        raise AssertionError("the pipeline does not come to rest")

    def _release(self, letters):
        released, letters[:] = letters[:], []
        for queue, message in released:
            queue.append(message.copy())
        return released

    def _waiting(self):
        for item in self.table.stream[self._streamed :]:
            self._shards[zlib.crc32(item["pk"]["S"].encode()) % _SHARDS].append(Message(item))
        self._streamed = len(self.table.stream)
        for number, shard in enumerate(self._shards):
            if shard and number not in self._busy_shards:
                yield partial(self._relay, number)
        for function, trigger in triggers("SQS"):
            if self.sqs.queues[named(trigger["Queue"])]:
                yield partial(self._consume, function, trigger)
        for name in ("IngestFunction", "ScheduleFunction"):
            if self.sqs.queues[name]:
                yield partial(self._invoke_async, name)

    def _receive(self, queue, most):
        """Take messages from a queue in any order. A copy may stay behind, to come at once or long after."""
        taken = self._random.sample(queue, min(most, len(queue))) if self._fault_rate else queue[:most]
        self.faults_met["reordered"] += taken != queue[:most]
        for message in taken:
            queue.remove(message)
            message.is_doomed |= self._draw_fault(0.03)
            if self._draw_fault(0.3):
                self.faults_met["repeated"] += 1
                copy = message.copy()
                self._delayed.append((queue, copy)) if self._random.random() < 0.3 else queue.append(copy)
        return taken

    def _retry(self, queue, message, most_tries):
        if message.tries < most_tries:
            queue.append(message)
        else:
            self.faults_met["dead letter"] += 1
            self._dead.append((queue, message))

    def _consume(self, function, trigger):
        queue, policy = self.sqs.queues[name := named(trigger["Queue"])], resources("SQS::Queue")[name]["RedrivePolicy"]
        messages = self._receive(queue, trigger["BatchSize"])
        records = [self.sqs_record(each.id, each.body, "receipt", each.tries + 1, each.sent) for each in messages]
        reply = self._attempt(function, {"Records": records}, messages)
        for message in messages:
            if reply is _FAILED or {"itemIdentifier": message.id} in reply["batchItemFailures"]:
                self._retry(queue, message, policy["maxReceiveCount"])

    def _invoke_async(self, name):
        [message] = self._receive(queue := self.sqs.queues[name], 1)
        if self._attempt(functions()[name], message.body, [message]) is _FAILED:
            self._retry(queue, message, _ASYNCHRONOUS_TRIES)

    def _relay(self, number):
        """Relay a batch from a shard of the stream.

        A shard is read in order, by one invocation at a time, which may be repeated though it succeeded.
        """
        [(function, _)] = triggers("DynamoDB")
        shard = self._shards[number]
        batch = shard[: self._random.choice([1, 5, 1000]) if self._fault_rate else None]
        self._busy_shards.add(number)
        event = {"Records": [{"dynamodb": {"NewImage": each.body}} for each in batch]}
        if self._attempt(function, event, batch) is not _FAILED and not self._draw_fault(0.2):
            del shard[: len(batch)]
        self._busy_shards.remove(number)
