"""The store on DynamoDB. An item's `event` attribute reaches the relay through the table's stream."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import batched, repeat
from typing import TYPE_CHECKING, Any

from botocore.exceptions import ClientError

from onewell.backends.aws.clients import CONNECTIONS, translate_errors
from onewell.core.errors import LimitExceeded, Unavailable
from onewell.core.json import Json
from onewell.core.retry import backoff
from onewell.storage.ports import Item, Key, Transaction, Write, check_key, check_transactions

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient

_TRIES = 9
_FIRST_PAUSE_SECONDS = 0.02


class DynamoStore:
    """The `Store` port on one DynamoDB table."""

    def __init__(self, client: DynamoDBClient, table: str) -> None:
        self._client = client
        self._table = table
        self._threads = ThreadPoolExecutor(CONNECTIONS)

    def get(self, keys: Sequence[Key]) -> dict[Key, Item]:
        return {key_of(item): _decode_item(item) for item in self._batch_get(keys)}

    def query(self, partition_key: str, after: str = "") -> Iterator[tuple[str, Item]]:
        for item in self._query(partition_key, after=after):
            yield item["sk"]["S"], _decode_item(item)

    def commit(self, transactions: Sequence[Transaction]) -> list[bool]:
        check_transactions(transactions)
        return self._map_concurrently(self._commit, transactions)

    def index(self, keys: Sequence[Key], expires: int | None = None) -> None:
        for key in keys:
            check_key(key)
        self._batch_put(encode_item(key, expires=expires) for key in dict.fromkeys(keys))

    def lookup(self, partition_keys: Sequence[str], limit: int) -> dict[str, list[str]]:
        def first(partition_key: str) -> list[str]:
            items = self._query(partition_key, page=limit)
            return [item["sk"]["S"] for _, item in zip(range(limit), items, strict=False)]

        found = zip(partition_keys, self._map_concurrently(first, partition_keys), strict=True)
        return {partition_key: members for partition_key, members in found if members}

    def browse(self, partition_key: str, prefix: str = "", after: str = "") -> Iterator[str]:
        if after > prefix and not after.startswith(prefix):
            return
        for item in self._query(partition_key, prefix, after if after >= prefix else "", page=1000):
            yield item["sk"]["S"]

    def _map_concurrently[T, R](self, call: Callable[[T], R], arguments: Sequence[T]) -> list[R]:
        with translate_errors("DynamoDB"):
            if len(arguments) < 2:
                return list(map(call, arguments))
            calls = [self._threads.submit(call, each) for each in arguments]
            try:
                return [each.result() for each in calls]
            finally:
                # Lambda would freeze a call that is under way, and finish it during some later event.
                wait([each for each in calls if not each.cancel()])

    def _batch_get(self, keys: Sequence[Key]) -> list[Any]:
        items: list[Any] = []

        def read(wanted: list[Any]) -> list[Any]:
            reply = self._client.batch_get_item(RequestItems={self._table: {"Keys": wanted, "ConsistentRead": True}})
            items.extend(reply["Responses"].get(self._table, []))
            left: Json = reply.get("UnprocessedKeys", {})
            return list(left.get(self._table, {}).get("Keys", []))

        storable = map(encode_item, filter(_is_storable, dict.fromkeys(keys)))
        self._map_concurrently(partial(_until_done, read), list(batched(storable, 100)))
        return items

    def _batch_put(self, items: Iterable[Json]) -> None:
        def write(requests: list[Any]) -> list[Any]:
            reply = self._client.batch_write_item(RequestItems={self._table: requests})
            return list(reply.get("UnprocessedItems", {}).get(self._table, []))

        puts = ({"PutRequest": {"Item": item}} for item in items)
        self._map_concurrently(partial(_until_done, write), list(batched(puts, 25)))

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
            request["ExclusiveStartKey"] = encode_item((partition_key, after))
        while True:
            with translate_errors("DynamoDB"):
                reply = self._client.query(**request)
            yield from reply["Items"]
            if "LastEvaluatedKey" not in reply:
                return
            request["ExclusiveStartKey"] = reply["LastEvaluatedKey"]

    def _commit(self, transaction: Transaction) -> bool:
        writes = [*transaction.writes, *(Write(key, None) for key in dict.fromkeys(transaction.unindex))]
        mark = {"B": os.urandom(8)}
        actions: list[Any] = [self._action(write, mark) for write in writes]
        for _ in _attempts():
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
        """Build the `Put` or `Delete` action for a write.

        `mark` tells this write from any other. The stream would leave out one that changed nothing.
        """
        request: Json = {"TableName": self._table}
        if write.expect == 0:
            request["ConditionExpression"] = "attribute_not_exists(pk)"
        elif write.expect is not None:
            request["ConditionExpression"] = "revision = :expected"
            request["ExpressionAttributeValues"] = {":expected": {"N": str(write.expect)}}
        if write.body is None:
            return {"Delete": {**request, "Key": encode_item(write.key)}}
        item = {**encode_item(write.key, write.body, (write.expect or 0) + 1, write.expires), "mark": mark}
        if write.event:
            item["event"] = {"S": write.event.decode()}
        return {"Put": {**request, "Item": item}}


def encode_item(key: Key, body: bytes | None = None, revision: int = 0, expires: int | None = None) -> Json:
    """Build an item's DynamoDB attributes. Without a body, they are those of an index key or of a lookup."""
    item: Json = {"pk": {"S": key[0]}, "sk": {"S": key[1]}}
    if body is not None:
        item |= {"revision": {"N": str(revision)}, "body": {"B": body}}
    if expires:
        item["expires"] = {"N": str(expires)}
    return item


def key_of(item: Json) -> Key:
    return item["pk"]["S"], item["sk"]["S"]


def _decode_item(item: Json) -> Item:
    return Item(int(item["revision"]["N"]), item["body"]["B"])


def _is_storable(key: Key) -> bool:
    """Tell whether DynamoDB could hold a key. Asked for one that it could not, it fails the whole call."""
    try:
        return bool(check_key(key))
    except LimitExceeded:
        return False


def _until_done[T](call: Callable[[list[T]], list[T]], work: list[T]) -> None:
    """Repeat a batch call, which returns what it left unprocessed, until nothing is left.

    Big items take many calls, so only those that make no progress count as tries.
    """
    for _ in backoff(repeat(_FIRST_PAUSE_SECONDS)):
        for _ in _attempts():
            if len(left := call(work)) < len(work):
                break
        if not (work := left):
            return


def _attempts() -> Iterator[None]:
    """Yield the turns of a retry loop with exponential backoff, and raise `Unavailable` after the last."""
    yield from backoff(_FIRST_PAUSE_SECONDS * 2**retry for retry in range(_TRIES - 1))
    raise Unavailable("DynamoDB is too busy; try again")
