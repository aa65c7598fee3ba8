"""The bytes of a stored body: a format version byte, a codec byte and the payload."""

import re
import threading
import zlib
from collections.abc import Callable
from compression import zstd
from pathlib import Path
from typing import Any

import orjson

from onewell.core.errors import UnknownFormat

FORMAT_VERSION = 2
"""Format 2 only adds to format 1, whose bodies are read as they are."""

VOCABULARY = Path(__file__).with_name("vocabulary.txt").read_bytes()
"""Text that recurs in records, and need not be stored with each. It is part of the format, and can never change."""

_PLAIN, _WITH_VOCABULARY, _DEFLATED, _IN_FILE = (bytes([FORMAT_VERSION, codec]) for codec in b"jvzf")
_AS_WRITTEN_NOW = {
    bytes([format, codec]): bytes([FORMAT_VERSION, codec])
    for format in range(1, FORMAT_VERSION + 1)
    for codec in b"jvzf"
}
_FILE_NAME = re.compile(rb"bodies/[0-9a-f]{64}/[0-9a-f]{64}")
_WORTH_COMPRESSING = 600  # With its key and event, a smaller one is within the kilobyte by which DynamoDB charges.
_BEYOND_VOCABULARY = 32 * 1024  # A larger one repeats itself enough.
_DICTIONARY = zstd.ZstdDict(VOCABULARY, is_raw=True)


class _Zstandard(threading.local):
    def __init__(self) -> None:
        options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: True}
        self.compressor = zstd.ZstdCompressor(options=options, zstd_dict=_DICTIONARY.as_digested_dict)


_zstandard = _Zstandard()


def encode(value: Any) -> bytes:
    """Serialise a JSON value as a stored body, with the codec that suits its size."""
    text = orjson.dumps(value)
    if len(text) < _WORTH_COMPRESSING:
        return _PLAIN + text
    if len(text) < _BEYOND_VOCABULARY:
        return _WITH_VOCABULARY + _zstandard.compressor.compress(text, zstd.ZstdCompressor.FLUSH_FRAME)
    return _DEFLATED + zlib.compress(text, 1)


def decode(body: bytes, read_file: Callable[[str], bytes]) -> Any:
    """Deserialise a stored body. `read_file` is called if the body refers to a file."""
    header = _AS_WRITTEN_NOW.get(body[:2])
    if header == _WITH_VOCABULARY:
        return orjson.loads(zstd.decompress(body[2:], _DICTIONARY))
    if header == _PLAIN:
        return orjson.loads(body[2:])
    if header == _DEFLATED:
        return orjson.loads(zlib.decompress(body[2:]))
    if file := referenced_file(body):
        return decode(read_file(file), read_file)
    check_body(body)
    raise UnknownFormat("stored data is damaged; run onewell verify")


def encode_part(json: bytes) -> bytes:
    """Compress a load's part for its file: the format version byte, and deflated JSON."""
    return bytes([FORMAT_VERSION]) + zlib.compress(json, 1)


def decode_part(stored: bytes) -> Any:
    """Read what `encode_part` wrote."""
    check_body(stored, "the load")
    return orjson.loads(zlib.decompress(stored[1:]))


def check_body(body: bytes, what: str = "stored data") -> None:
    """Raise `UnknownFormat` if a later release wrote this."""
    check_format(what, body[0] if body else 0)


def file_reference(file: str) -> bytes:
    """Make the body that refers to a file, for a document that is too big for its item."""
    return _IN_FILE + file.encode()


def referenced_file(body: bytes) -> str | None:
    """Return the name of the file that a body refers to, or None if the body holds its document."""
    is_reference = _AS_WRITTEN_NOW.get(body[:2]) == _IN_FILE and _FILE_NAME.fullmatch(body, 2)
    return body[2:].decode() if is_reference else None


def check_format(what: str, format: int, known: int = FORMAT_VERSION) -> None:
    """Raise `UnknownFormat` if a format version is later than the one that this release reads."""
    if format > known:
        raise UnknownFormat(f"{what} has format {format}, and this release reads format {known}; upgrade onewell")
