"""The store on DynamoDB. An item's `event` attribute reaches the relay through the table's stream."""

import os
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import batched
from typing import TYPE_CHECKING, Any, TypeVar

from botocore.exceptions import ClientError

from onewell.backends.aws.clients import CONNECTIONS, translated
from onewell.core.errors import LimitExceeded, Unavailable
from onewell.core.json import Json
from onewell.storage.ports import Item, Key, Transaction, Write, check_key, check_transactions

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

T = TypeVar("T")
R = TypeVar("R")

_TRIES = 9
_FIRST_PAUSE_SECONDS = 0.02


class DynamoStore:
    def __init__(self, client: DynamoDBClient, table: str) -> None:
        self._client = client
        self._table = table
        self._threads = ThreadPoolExecutor(CONNECTIONS)

    def get(self, keys: Sequence[Key]) -> dict[Key, Item]:
        return {key_of(item): _item(item) for item in self._read(keys)}

    def query(self, partition_key: str, after: str = "") -> Iterator[tuple[str, Item]]:
        for item in self._query(partition_key, after=after):
            yield item["sk"]["S"], _item(item)

    def commit(self, transactions: Sequence[Transaction]) -> list[bool]:
        check_transactions(transactions)
        return self._each(self._commit, transactions)

    def index(self, keys: Sequence[Key], expires: int | None = None) -> None:
        for key in keys:
            check_key(key)
        self._overwrite(attributes(key, expires=expires) for key in dict.fromkeys(keys))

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
            if len(arguments) < 2:
                return list(map(call, arguments))
            calls = [self._threads.submit(call, each) for each in arguments]
            try:
                return [each.result() for each in calls]
            finally:
                # Lambda would freeze a call that is under way, and finish it during some later event.
                wait([each for each in calls if not each.cancel()])

    def _read(self, keys: Sequence[Key]) -> list[Any]:
        items: list[Any] = []

        def read(wanted: list[Any]) -> list[Any]:
            reply = self._client.batch_get_item(RequestItems={self._table: {"Keys": wanted, "ConsistentRead": True}})
            items.extend(reply["Responses"].get(self._table, []))
            left: Json = reply.get("UnprocessedKeys", {})
            return list(left.get(self._table, {}).get("Keys", []))

        storable = map(attributes, filter(_is_storable, dict.fromkeys(keys)))
        self._each(partial(_until_done, read), list(batched(storable, 100)))
        return items

    def _overwrite(self, items: Iterable[Json]) -> None:
        def write(requests: list[Any]) -> list[Any]:
            reply = self._client.batch_write_item(RequestItems={self._table: requests})
            return list(reply.get("UnprocessedItems", {}).get(self._table, []))

        puts = ({"PutRequest": {"Item": item}} for item in items)
        self._each(partial(_until_done, write), list(batched(puts, 25)))

    def _query(self, partition_key: str, prefix: str = "", after: str = "", page: int = 200) -> Iterator[Any]:
        if not _is_storable((partition_key, prefix or ".")):
            return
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
            request["ExclusiveStartKey"] = attributes((partition_key, after))
        while True:
            with translated("DynamoDB"):
                reply = self._client.query(**request)
            yield from reply["Items"]
            if "LastEvaluatedKey" not in reply:
                return
            request["ExclusiveStartKey"] = reply["LastEvaluatedKey"]

    def _commit(self, transaction: Transaction) -> bool:
        writes = [*transaction.writes, *(Write(key, None) for key in dict.fromkeys(transaction.unindex))]
        mark = {"B": os.urandom(8)}
        actions: list[Any] = [self._action(write, mark) for write in writes]
        for _ in _backing_off():
            try:
                self._send(actions)
                break
            except ClientError as error:
                refusal: Any = error.response
                reasons = {reason.get("Code") for reason in refusal.get("CancellationReasons", [])}
                reasons.add(refusal["Error"]["Code"].removesuffix("Exception"))
                if "ConditionalCheckFailed" in reasons:
                    # botocore repeats a put whose reply was lost, and the repeat then fails on its own first try.
                    # A transaction needs no such care, as botocore gives it a token that makes it idempotent.
                    return bool(refusal.get("Item", {}).get("mark") == mark)
                if reasons.isdisjoint({"TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"}):
                    raise
        return True

    def _send(self, actions: list[Any]) -> None:
        # A transaction costs twice as much as a plain write.
        if len(actions) > 1:
            self._client.transact_write_items(TransactItems=actions)
        elif "Put" in actions[0]:
            self._client.put_item(**actions[0]["Put"], ReturnValuesOnConditionCheckFailure="ALL_OLD")
        else:
            self._client.delete_item(**actions[0]["Delete"])

    def _action(self, write: Write, mark: Json) -> Json:
        """`mark` tells this write from any other. The stream would leave out one that changed nothing."""
        request: Json = {"TableName": self._table}
        if write.expect == 0:
            request["ConditionExpression"] = "attribute_not_exists(pk)"
        elif write.expect is not None:
            request["ConditionExpression"] = "revision = :expected"
            request["ExpressionAttributeValues"] = {":expected": {"N": str(write.expect)}}
        if write.body is None:
            return {"Delete": {**request, "Key": attributes(write.key)}}
        item = {**attributes(write.key, write.body, (write.expect or 0) + 1, write.expires), "mark": mark}
        if write.event:
            item["event"] = {"S": write.event.decode()}
        return {"Put": {**request, "Item": item}}


def attributes(key: Key, body: bytes | None = None, revision: int = 0, expires: int | None = None) -> Json:
    item: Json = {"pk": {"S": key[0]}, "sk": {"S": key[1]}}
    if body is not None:
        item |= {"revision": {"N": str(revision)}, "body": {"B": body}}
    if expires:
        item["expires"] = {"N": str(expires)}
    return item


def key_of(item: Json) -> Key:
    return item["pk"]["S"], item["sk"]["S"]


def _item(item: Json) -> Item:
    return Item(int(item["revision"]["N"]), item["body"]["B"])


def _is_storable(key: Key) -> bool:
    """Asked for a key that it could not hold, DynamoDB fails the whole call instead of finding nothing."""
    try:
        return bool(check_key(key))
    except LimitExceeded:
        return False


def _until_done[T](call: Callable[[list[T]], list[T]], work: list[T]) -> None:
    """`call` returns what is left. Big items take many calls, so only those that get nowhere count as tries."""
    while work:
        for _ in _backing_off():
            if len(left := call(work)) < len(work):
                break
        if work := left:
            time.sleep(random.uniform(0, _FIRST_PAUSE_SECONDS))


def _backing_off() -> Iterator[None]:
    yield
    for attempt in range(_TRIES - 1):
        time.sleep(random.uniform(0, _FIRST_PAUSE_SECONDS * 2**attempt))
        yield
    raise Unavailable("DynamoDB is too busy; try again")
