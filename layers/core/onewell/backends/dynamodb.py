"""The store on DynamoDB. An item's `event` attribute reaches the relay through the table's stream."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from botocore.exceptions import ClientError

from onewell.backends.aws_clients import CONNECTIONS, translated
from onewell.errors import Unavailable
from onewell.ports import Item, Key, Transaction, Write, check_key, check_transactions
from onewell.values import Json, batched

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

T = TypeVar("T")
R = TypeVar("R")

_TRIES = 9


class DynamoStore:
    def __init__(self, client: "DynamoDBClient", table: str) -> None:
        self._client = client
        self._table = table
        self._threads = ThreadPoolExecutor(CONNECTIONS)

    def get(self, keys: Sequence[Key]) -> dict[Key, Item]:
        pages = self._each(self._get_batch, list(batched(dict.fromkeys(keys), 100)))
        return {(item["pk"]["S"], item["sk"]["S"]): _item(item) for page in pages for item in page}

    def query(self, partition_key: str, after: str = "") -> Iterator[tuple[str, Item]]:
        for item in self._query(partition_key, after=after):
            yield item["sk"]["S"], _item(item)

    def commit(self, transactions: Sequence[Transaction]) -> list[bool]:
        check_transactions(transactions)
        return self._each(self._commit, transactions)

    def index(self, keys: Sequence[Key], expires: int | None = None) -> None:
        for key in keys:
            check_key(key)
        expiry = {"expires": {"N": str(expires)}} if expires else {}
        self._each(self._index_batch, list(batched(({**_key(key), **expiry} for key in dict.fromkeys(keys)), 25)))

    def lookup(self, partition_keys: Sequence[str], limit: int) -> dict[str, list[str]]:
        def first(partition_key: str) -> list[str]:
            items = self._query(partition_key, page=limit)
            return [item["sk"]["S"] for _, item in zip(range(limit), items, strict=False)]

        found = zip(partition_keys, self._each(first, partition_keys), strict=True)
        return {partition_key: members for partition_key, members in found if members}

    def browse(self, partition_key: str, prefix: str = "", after: str = "") -> Iterator[str]:
        if after > prefix and not after.startswith(prefix):
            return
        for item in self._query(partition_key, prefix, after if after >= prefix else "", page=1000):
            yield item["sk"]["S"]

    def _each(self, call: Callable[[T], R], arguments: Sequence[T]) -> list[R]:
        with translated("DynamoDB"):
            return list(self._threads.map(call, arguments) if len(arguments) > 1 else map(call, arguments))

    def _get_batch(self, keys: list[Key]) -> list[Any]:
        items: list[Any] = []
        request: Any = {self._table: {"Keys": [_key(key) for key in keys], "ConsistentRead": True}}
        for _ in _backing_off():
            reply = self._client.batch_get_item(RequestItems=request)
            items += reply["Responses"].get(self._table, [])
            if not (request := reply.get("UnprocessedKeys")):
                break
            request[self._table]["ConsistentRead"] = True
        return items

    def _index_batch(self, items: list[Json]) -> None:
        request: Any = {self._table: [{"PutRequest": {"Item": item}} for item in items]}
        for _ in _backing_off():
            if not (request := self._client.batch_write_item(RequestItems=request).get("UnprocessedItems")):
                break

    def _query(self, partition_key: str, prefix: str = "", after: str = "", page: int = 200) -> Iterator[Any]:
        request: Json = {
            "TableName": self._table,
            "ConsistentRead": True,
            "Limit": page,
            "KeyConditionExpression": "pk = :pk",
            "ExpressionAttributeValues": {":pk": {"S": partition_key}},
        }
        if prefix:
            request["KeyConditionExpression"] += " AND begins_with(sk, :prefix)"
            request["ExpressionAttributeValues"][":prefix"] = {"S": prefix}
        if after:
            request["ExclusiveStartKey"] = _key((partition_key, after))
        while True:
            with translated("DynamoDB"):
                reply = self._client.query(**request)
            yield from reply["Items"]
            if "LastEvaluatedKey" not in reply:
                return
            request["ExclusiveStartKey"] = reply["LastEvaluatedKey"]

    def _commit(self, transaction: Transaction) -> bool:
        writes = [*transaction.writes, *(Write(key, None) for key in transaction.unindex)]
        actions: list[Any] = [self._action(write) for write in writes]
        for _ in _backing_off():
            try:
                self._send(actions)
                break
            except ClientError as error:
                reasons = {reason.get("Code") for reason in error.response.get("CancellationReasons", [])}
                reasons.add(error.response["Error"]["Code"].removesuffix("Exception"))
                if "ConditionalCheckFailed" in reasons:
                    return False
                if reasons.isdisjoint({"TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"}):
                    raise
        return True

    def _send(self, actions: list[Any]) -> None:
        # A transaction costs twice as much as a plain write.
        if len(actions) > 1:
            self._client.transact_write_items(TransactItems=actions)
        elif "Put" in actions[0]:
            self._client.put_item(**actions[0]["Put"])
        else:
            self._client.delete_item(**actions[0]["Delete"])

    def _action(self, write: Write) -> Json:
        request: Json = {"TableName": self._table}
        if write.expect == 0:
            request["ConditionExpression"] = "attribute_not_exists(pk)"
        elif write.expect is not None:
            request["ConditionExpression"] = "revision = :expected"
            request["ExpressionAttributeValues"] = {":expected": {"N": str(write.expect)}}
        if write.body is None:
            return {"Delete": {**request, "Key": _key(write.key)}}
        item = {**_key(write.key), "revision": {"N": str((write.expect or 0) + 1)}, "body": {"B": write.body}}
        if write.event:
            item["event"] = {"S": write.event.decode()}
        if write.expires:
            item["expires"] = {"N": str(write.expires)}
        return {"Put": {**request, "Item": item}}


def _key(key: Key) -> Json:
    return {"pk": {"S": key[0]}, "sk": {"S": key[1]}}


def _item(item: Json) -> Item:
    return Item(int(item["revision"]["N"]), item["body"]["B"])


def _backing_off() -> Iterator[None]:
    for attempt in range(_TRIES):
        yield
        time.sleep(random.uniform(0, 0.02 * 2**attempt))
    raise Unavailable("DynamoDB is too busy; try again")
