"""The DynamoDB table as a whole."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain, islice
from typing import Any

from onewell.admin.installation import StoredItem
from onewell.backends.aws.clients import CONNECTIONS
from onewell.backends.aws.dynamodb import DynamoStore, attributes, key_of
from onewell.core.json import Json
from onewell.storage.ports import Key

_SEGMENTS = 8


class DynamoTable(DynamoStore):
    def scan(self) -> Iterator[StoredItem]:
        """The segments are read abreast, a page of each at a time."""
        requests: list[Json] = [
            {"TableName": self._table, "ConsistentRead": True, "Segment": number, "TotalSegments": _SEGMENTS}
            for number in range(_SEGMENTS)
        ]
        while requests:
            replies = self._each(lambda request: self._client.scan(**request), requests)
            yield from (_row(item) for reply in replies for item in reply["Items"])
            requests = [
                {**request, "ExclusiveStartKey": reply["LastEvaluatedKey"]}
                for request, reply in zip(requests, replies, strict=True)
                if "LastEvaluatedKey" in reply
            ]

    def missing(self, index_keys: Sequence[Key]) -> list[Key]:
        stored = set(map(key_of, self._read(index_keys)))
        return [key for key in index_keys if key not in stored]

    def fill(self, rows: Iterable[StoredItem]) -> None:
        items = (attributes(*row) for row in rows)
        for some in chain([list(islice(items, 1))], batched(items, 25 * CONNECTIONS)):
            self._overwrite(some)


def _row(item: Any) -> StoredItem:
    expires = int(item["expires"]["N"]) if "expires" in item else None
    if "body" not in item:
        return StoredItem(key_of(item), expires=expires)
    return StoredItem(key_of(item), item["body"]["B"], int(item["revision"]["N"]), expires)
