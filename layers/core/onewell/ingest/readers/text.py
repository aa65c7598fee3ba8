"""Turns a user's file into lines of text."""

from collections.abc import Iterator
from pathlib import Path

import chardet

from onewell.core.errors import Invalid

MAX_LINE_CHARACTERS = 16 * 1024 * 1024

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_BLANK_CONTROLS = bytes.maketrans(bytes(range(32)), b" " * 32)
_BLOCK_BYTES = 4 * 1024 * 1024

type Line = tuple[int, str]
"""A line's number, and its text."""


class Text:
    """A text file, with its detected encoding."""

    def __init__(self, path: Path) -> None:
        self._path, self._encoding = path, _encoding_of(_first_block_beyond_ascii(path))

    def lines(self) -> Iterator[Line]:
        """Yield each line with its number, from 1, and its line ending."""
        number = 0
        with self._path.open(encoding=self._encoding, newline="") as text:
            try:
                while line := text.readline(MAX_LINE_CHARACTERS):
                    number += 1
                    if len(line) == MAX_LINE_CHARACTERS:
                        raise Invalid(f"line {number}", f"is longer than {MAX_LINE_CHARACTERS:,} characters")
                    yield number, line
            except UnicodeError as error:
                raise Invalid("", f"the text changes its encoding after line {number}", "save it as UTF-8") from error


def detect_encoding(path: Path, start: int) -> str:
    """Return the encoding of the records that follow a binary header, and may be padded with zeros."""
    return _encoding_of(b" ".join(_first_block_beyond_ascii(path, start).translate(_BLANK_CONTROLS).split()))


def _encoding_of(block: bytes) -> str:
    found = chardet.detect(block, max_bytes=len(block) + 1, include_encodings=_ENCODINGS, no_match_encoding=None)
    if (encoding := found["encoding"]) is None:
        raise Invalid("", "the file is not UTF-8, UTF-16 or Windows-1252 text", "save it as UTF-8")
    return encoding


def _first_block_beyond_ascii(path: Path, start: int = 0) -> bytes:
    """Read past the ASCII, which fits any encoding, since a file may be too large to hand to chardet whole."""
    with path.open("rb") as file:
        file.seek(start)
        while (block := file.read(_BLOCK_BYTES) + file.readline(MAX_LINE_CHARACTERS)) and block.isascii():
            pass
    return block
