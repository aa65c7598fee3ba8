"""Turns a user's file into lines of text."""

import math
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from onewell.errors import Invalid

MAX_LINE_CHARACTERS = 16 * 1024 * 1024

_ENCODINGS = {"utf_8": "utf_8_sig", "utf_16": "utf_16", "cp1252": "cp1252"}
_SAMPLE_BYTES = 4 * 1024 * 1024


class Text:
    def __init__(self, path: Path) -> None:
        # The library would rank by how natural the text looks, and so misread rare characters in valid UTF-8.
        possible = from_bytes(
            _sample(path), cp_isolation=list(_ENCODINGS), threshold=math.inf, preemptive_behaviour=False
        )
        fitting = [
            codec for name, codec in _ENCODINGS.items() if any(name in each.could_be_from_charset for each in possible)
        ]
        if not fitting:
            raise Invalid("", "the file is not UTF-8, UTF-16 or Windows-1252 text", "save it as UTF-8")
        self._path, self._encoding = path, fitting[0]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, each with its line ending."""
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


def _sample(path: Path) -> bytes:
    """The first whole lines that are not all ASCII, which every encoding would fit. UTF-16 needs an even length."""
    with path.open("rb") as file:
        while (block := file.read(_SAMPLE_BYTES) + file.readline(MAX_LINE_CHARACTERS)) and block.isascii():
            pass
    return block + bytes(len(block) % 2) or b"ASCII"
