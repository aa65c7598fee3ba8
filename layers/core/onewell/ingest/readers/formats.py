"""Unpacks a file, and tells its format by its content."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from compression import zstd
from io import BufferedIOBase, BufferedReader
from pathlib import Path

from onewell.core.errors import Invalid
from onewell.ingest.readers.delimited import read_delimited
from onewell.ingest.readers.json_rows import read_json
from onewell.ingest.readers.parquet import read_parquet
from onewell.ingest.readers.table import MAX_BYTES, ReadOptions, Records, Table, too_large
from onewell.ingest.readers.text import Text

MAX_RATIO = 250
"""Well tables pack to between a third and a fiftieth."""

_ANY_RATIO_BYTES = 32 * 1024 * 1024
_BROKEN = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)
_DECOMPRESSORS: dict[bytes, Callable[[BufferedReader], BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
_PACKED = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)


def unpack(file: Path, to: Path) -> None:
    """Even a plain file is copied, so that it cannot change between two readings."""
    try:
        if (size := file.stat().st_size) > MAX_BYTES:
            raise too_large()
        with file.open("rb") as raw, _decompressed(raw) as packed, to.open("wb") as plain:
            while block := packed.read(1 << 20):
                plain.write(block)
                if plain.tell() > MAX_BYTES:
                    raise too_large()
                if size and plain.tell() > max(_ANY_RATIO_BYTES, size * MAX_RATIO):
                    raise Invalid("", f"the file unpacks to more than {MAX_RATIO} times its size", "unpack it first")
    except _BROKEN as error:
        raise Invalid("", f"the file cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _decompressed(file: BufferedReader) -> BufferedIOBase:
    start = file.peek()
    return next((opener(file) for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), file)


def unpacked_name(name: str) -> str:
    return _PACKED.sub("", name)


def read_file(path: Path, name: str, shape: ReadOptions) -> Table | Records:
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from onewell.ingest.readers.excel import read_excel

        return read_excel(path, shape)
    if start.startswith(b"PAR1") and not start.isalnum():
        return read_parquet(path, shape)
    if unpacked_name(name).lower().endswith((".json", ".jsonl", ".ndjson")) or start.startswith(b'{"'):
        return read_json(path, Text(path))
    return read_delimited(Text(path), shape)
