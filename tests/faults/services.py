"""boto3's clients in memory, for only the calls that the adapters make. The contract suite runs against them too."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from types import SimpleNamespace

from botocore.exceptions import ClientError

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def client_error(code, **more):
    return ClientError({"Error": {"Code": code}, **more}, "a call")


class DynamoDb:
    def __init__(self):
        self._items = defaultdict(dict)
        self.stream = []
        """The image of each item that was written with an event."""

    def batch_get_item(self, RequestItems):
        [(table, request)] = RequestItems.items()
        assert len(request["Keys"]) <= 100
        return {"Responses": {table: list(filter(None, map(self._get, request["Keys"])))}}

    def batch_write_item(self, RequestItems):
        [requests] = RequestItems.values()
        assert len(requests) <= 25
        for request in requests:
            self._write(request["PutRequest"])
        return {}

    def query(self, ExpressionAttributeValues, Limit, ExclusiveStartKey=None, **_):
        values = {name: value["S"] for name, value in ExpressionAttributeValues.items()}
        items, after = self._items[values[":pk"]], ExclusiveStartKey["sk"]["S"] if ExclusiveStartKey else ""
        page = [items[key] for key in sorted(items) if key > after and key.startswith(values.get(":prefix", ""))]
        if len(page) < Limit:
            return {"Items": page}
        return {"Items": page[:Limit], "LastEvaluatedKey": {name: page[Limit - 1][name] for name in ("pk", "sk")}}

    def put_item(self, **action):
        if not self._condition_holds(action):
            old = action.get("ReturnValuesOnConditionCheckFailure") and self._get(action["Item"])
            raise client_error("ConditionalCheckFailedException", **({"Item": old} if old else {}))
        self._write(action)

    delete_item = put_item

    def transact_write_items(self, TransactItems):
        actions = [action for each in TransactItems for action in each.values()]
        if len({_key(action.get("Item") or action["Key"]) for action in actions}) < len(actions):
            raise client_error("ValidationException")
        if not all(holds := list(map(self._condition_holds, actions))):
            reasons = [{"Code": "None" if each else "ConditionalCheckFailed"} for each in holds]
            raise client_error("TransactionCanceledException", CancellationReasons=reasons)
        for action in actions:
            self._write(action)

    def _get(self, item):
        first, second = _key(item)
        return self._items[first].get(second)

    def _condition_holds(self, action):
        stored = self._get(action.get("Item") or action["Key"])
        match action.get("ConditionExpression"):
            case "attribute_not_exists(pk)":
                return not stored
            case "revision = :expected":
                return bool(stored) and stored["revision"] == action["ExpressionAttributeValues"][":expected"]
        return "ConditionExpression" not in action

    def _write(self, action):
        first, second = _key(action.get("Item") or action["Key"])
        if "Key" in action:
            self._items[first].pop(second, None)
        elif (item := action["Item"]) != self._get(item):
            self._items[first][second] = item
            self.stream += [item] if "event" in item else []


def _key(item):
    return item["pk"]["S"], item["sk"]["S"]


@dataclass(eq=False)
class Message:
    body: object
    id: str = field(default_factory=map(str, count()).__next__)
    sent: datetime | None = None
    tries: int = 0
    is_doomed: bool = False
    """Whether every try at it is likely to meet a fault."""

    def copy(self):
        """Return the same message, with no tries yet."""
        return Message(self.body, self.id, self.sent)


class Sqs:
    def __init__(self):
        self.queues = defaultdict(list)

    def send_message_batch(self, QueueUrl, Entries):
        assert len(Entries) <= 10
        bad = [each for each in Entries if _NOT_XML.search(each["MessageBody"])]
        self.queues[QueueUrl] += [Message(each["MessageBody"]) for each in Entries if each not in bad]
        return {"Failed": [{"Id": each["Id"], "SenderFault": True, "Code": "InvalidMessageContents"} for each in bad]}

    def change_message_visibility(self, **_):
        """No time passes here, and a message that failed may come again at any moment."""


class Sns:
    def __init__(self):
        self.topics = defaultdict(list)

    def publish(self, TopicArn, Message, **_):
        self.topics[TopicArn].append(Message)


class S3:
    def __init__(self):
        self._versions = {}

    def put_object(self, Bucket, Key, Body):
        versions = self._versions.setdefault((Bucket, Key), [])
        versions.append(Body if isinstance(Body, bytes) else Body.read())
        if not isinstance(Body, bytes):
            Body.seek(0)  # as botocore does before it tries again
        return {"VersionId": str(len(versions))}

    def get_object(self, Bucket, Key, VersionId=0):
        if (Bucket, Key) not in self._versions:
            raise client_error("NoSuchKey")
        return {"Body": io.BytesIO(self._versions[Bucket, Key][int(VersionId) - 1])}

    def delete_objects(self, Bucket, Delete):
        for each in Delete["Objects"]:
            self._versions.pop((Bucket, each["Key"]), None)
        return {}

    def list_objects_v2(self, Bucket, Prefix):
        keys = sorted(key for bucket, key in self._versions if bucket == Bucket and key.startswith(Prefix))
        return {"Contents": [{"Key": key} for key in keys]}


class Client:
    """Passes each call to `through`, with the method that would answer it."""

    def __init__(self, service, through):
        self._service, self._through = service, through

    def __getattr__(self, name):
        return lambda **call: self._through(getattr(self._service, name), name.title().replace("_", ""), call)

    def get_paginator(self, name):
        return SimpleNamespace(paginate=lambda **call: [getattr(self, name)(**call)])

    def generate_presigned_url(self, _, call, seconds):
        return call["Key"]
