"""Turns the bytes of a user's file into lines of text."""

import io
from collections.abc import Iterator

from charset_normalizer import from_bytes

from onewell.errors import Invalid


class Text:
    def __init__(self, content: bytes) -> None:
        detected = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
        if detected is None:
            raise Invalid("", "the file is not UTF-8, UTF-16 or Windows-1252 text", "save it as UTF-8")
        self._content = content
        self._encoding = "utf_8_sig" if detected.encoding == "utf_8" else detected.encoding

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, each with its line ending."""
        with io.TextIOWrapper(io.BytesIO(self._content), self._encoding, newline="") as text:
            yield from enumerate(text, 1)
