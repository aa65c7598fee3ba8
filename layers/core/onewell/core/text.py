"""Splits text into words, for comparing it without regard to case or punctuation."""

import re

_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    """Split text into its runs of letters and digits, in lower case."""
    return _WORD.findall(text.casefold())


def alphanumeric(text: str) -> str:
    """Reduce text to its letters and digits, in lower case."""
    return "".join(words(text))
