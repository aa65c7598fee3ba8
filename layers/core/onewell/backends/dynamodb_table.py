"""The DynamoDB table as a whole."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from onewell.backends.aws_clients import CONNECTIONS
from onewell.backends.dynamodb import DynamoStore, attributes, key_of
from onewell.operations.site import Row
from onewell.ports import Key
from onewell.values import Json, batched

_SEGMENTS = 8


class DynamoTable(DynamoStore):
    def scan(self) -> Iterator[Row]:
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

    def fill(self, rows: Iterable[Row]) -> None:
        items = (attributes(*row) for row in rows)
        for some in chain([list(islice(items, 1))], batched(items, 25 * CONNECTIONS)):
            self._overwrite(some)


def _row(item: Any) -> Row:
    expires = int(item["expires"]["N"]) if "expires" in item else None
    if "body" not in item:
        return Row(key_of(item), expires=expires)
    return Row(key_of(item), item["body"]["B"], int(item["revision"]["N"]), expires)
