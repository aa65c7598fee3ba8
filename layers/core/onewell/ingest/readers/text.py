"""Turns a user's file into lines of text."""

from collections.abc import Iterator
from pathlib import Path

import chardet

from onewell.core.errors import Invalid

MAX_LINE_CHARACTERS = 16 * 1024 * 1024

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_BLOCK_BYTES = 4 * 1024 * 1024


class Text:
    """A text file, with its detected encoding."""

    def __init__(self, path: Path) -> None:
        block = _first_block_beyond_ascii(path)
        encoding = chardet.detect(
            block, max_bytes=len(block) + 1, include_encodings=_ENCODINGS, no_match_encoding=None
        )["encoding"]
        if encoding is None:
            raise Invalid("", "the file is not UTF-8, UTF-16 or Windows-1252 text", "save it as UTF-8")
        self._path, self._encoding = path, encoding

    def lines(self) -> Iterator[tuple[int, str]]:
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


def _first_block_beyond_ascii(path: Path) -> bytes:
    """Read past the ASCII, which fits any encoding, since a file may be too large to hand to chardet whole."""
    with path.open("rb") as file:
        while (block := file.read(_BLOCK_BYTES) + file.readline(MAX_LINE_CHARACTERS)) and block.isascii():
            pass
    return block
