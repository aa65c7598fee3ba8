"""Turns the bytes of a user's file into lines of text."""

import io
import math
from collections.abc import Iterator

from charset_normalizer import from_bytes

from onewell.errors import Invalid

_ENCODINGS = {"utf_8": "utf_8_sig", "utf_16": "utf_16", "cp1252": "cp1252"}


class Text:
    def __init__(self, content: bytes) -> None:
        # The library would rank by how natural the text looks, and so misread rare characters in valid UTF-8.
        possible = from_bytes(content, cp_isolation=list(_ENCODINGS), threshold=math.inf, preemptive_behaviour=False)
        fitting = [
            codec for name, codec in _ENCODINGS.items() if any(name in each.could_be_from_charset for each in possible)
        ]
        if not fitting:
            raise Invalid("", "the file is not UTF-8, UTF-16 or Windows-1252 text", "save it as UTF-8")
        self._content, self._encoding = content, fitting[0]

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, each with its line ending."""
        with io.TextIOWrapper(io.BytesIO(self._content), self._encoding, newline="") as text:
            yield from enumerate(text, 1)
