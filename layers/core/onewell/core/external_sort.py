"""Sorts more values than fit in memory."""

import heapq
import marshal
import tempfile
from collections.abc import Iterator
from compression import zstd
from itertools import batched
from typing import Any, Self

_RUN_BYTES = 48 * 1024 * 1024
_OVERHEAD_BYTES = 200  # what Python spends around each value
_BLOCK_BYTES = 256 * 1024


class ExternalSorter:
    """Sorts plain values by key, spilling to a temporary file. Equal keys keep their order."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._runs: list[list[tuple[int, int]]] = []
        self._buffer: list[tuple[Any, bytes]] = []
        self._buffered_bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def add(self, key: Any, value: Any) -> int:
        """Add a value, and return its size in bytes."""
        marshalled = marshal.dumps(value)
        self._buffer.append((key, marshalled))
        self._buffered_bytes += len(marshalled) + _OVERHEAD_BYTES
        if self._buffered_bytes > _RUN_BYTES:
            self._spill()
        return len(marshalled)

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        if self._runs:
            self._spill()
        self._buffer.sort(key=_key)
        entries = heapq.merge(*map(self._read, self._runs), self._buffer, key=_key)
        return ((key, marshal.loads(marshalled)) for key, marshalled in entries)

    def _spill(self) -> None:
        self._buffer.sort(key=_key)
        blocks = []
        for block in batched(self._buffer, 1 + len(self._buffer) * _BLOCK_BYTES // (self._buffered_bytes + 1)):
            blocks.append((self._file.tell(), self._file.write(zstd.compress(marshal.dumps(block), 1))))
        self._runs.append(blocks)
        self._buffer, self._buffered_bytes = [], 0

    def _read(self, blocks: list[tuple[int, int]]) -> Iterator[tuple[Any, bytes]]:
        for start, size in blocks:
            self._file.seek(start)
            yield from marshal.loads(zstd.decompress(self._file.read(size)))


def _key(entry: tuple[Any, bytes]) -> Any:
    return entry[0]
