"""Decompresses a file, within the limits on size and packing."""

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
from onewell.ingest.readers.table import MAX_BYTES, too_large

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
    """Write a file's decompressed content to `to`. A plain file is copied, so that it cannot change."""
    try:
        if (size := file.stat().st_size) > MAX_BYTES:
            raise too_large()
        with file.open("rb") as raw, _decompressed(raw) as packed, to.open("wb") as plain:
            while block := packed.read(1 << 20):
                plain.write(block)
                check_unpacked_size(plain.tell(), size or MAX_BYTES)  # A pipe has no size.
    except _BROKEN as error:
        raise Invalid("", f"the file cannot be read: {getattr(error, 'strerror', None) or error}") from error


def check_unpacked_size(unpacked: int, packed: int) -> None:
    """Refuse a file that unpacks to too many bytes, in all or for its size."""
    if unpacked > MAX_BYTES:
        raise too_large()
    if unpacked > max(_ANY_RATIO_BYTES, packed * MAX_RATIO):
        raise Invalid("", f"the file unpacks to more than {MAX_RATIO} times its size", "unpack it first")


def is_compressed(file: Path) -> bool:
    """Tell whether `unpack` would decompress a file."""
    with file.open("rb") as raw:
        return raw.read(8).startswith(tuple(_DECOMPRESSORS))


def _decompressed(file: BufferedReader) -> BufferedIOBase:
    start = file.peek()
    return next((opener(file) for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), file)


def unpacked_name(name: str) -> str:
    """Return a file's name without its compression suffix."""
    return _PACKED.sub("", name)
