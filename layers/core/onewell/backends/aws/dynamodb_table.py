"""Scans and fills the whole DynamoDB table, for verifying, backing up and restoring."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Any

from onewell.admin.installation import StoredItem
from onewell.backends.aws.clients import CONNECTIONS
from onewell.backends.aws.dynamodb import DynamoStore, encode_item, key_of
from onewell.core.json import Json
from onewell.storage.ports import Key

_SEGMENTS = 8


class DynamoTable(DynamoStore):
    """The `RawStore` of a deployed stack."""

    def scan(self) -> Iterator[StoredItem]:
        return map(_decode_stored_item, self._scan())

    def partitions(self) -> list[str]:
        """List the partitions that have any item. This reads every key."""
        names = {item["pk"]["S"].partition("|")[0] for item in self._scan(ProjectionExpression="pk")}
        return sorted(filter(None, names))

    def _scan(self, **options: Any) -> Iterator[Any]:
        """Iterate over every item, reading a page of each segment in parallel."""
        requests: list[Json] = [
            {"TableName": self._table, "ConsistentRead": True, "Segment": number, "TotalSegments": _SEGMENTS}
            for number in range(_SEGMENTS)
        ]
        while requests:
            replies = self._map_concurrently(lambda request: self._client.scan(**request, **options), requests)
            yield from (item for reply in replies for item in reply["Items"])
            requests = [
                {**request, "ExclusiveStartKey": reply["LastEvaluatedKey"]}
                for request, reply in zip(requests, replies, strict=True)
                if "LastEvaluatedKey" in reply
            ]

    def missing(self, index_keys: Sequence[Key]) -> list[Key]:
        stored = set(map(key_of, self._batch_get(index_keys)))
        return [key for key in index_keys if key not in stored]

    def fill(self, items: Iterable[StoredItem]) -> None:
        encoded = (encode_item(item.key, item.body, item.revision, item.expires) for item in items)
        for some in batched(encoded, 25 * CONNECTIONS):
            self._batch_put(some)


def _decode_stored_item(item: Any) -> StoredItem:
    expires = int(item["expires"]["N"]) if "expires" in item else None
    if "body" not in item:
        return StoredItem(key_of(item), expires=expires)
    return StoredItem(key_of(item), body=item["body"]["B"], revision=int(item["revision"]["N"]), expires=expires)
