"""Splits text into words, for comparing it without regard to case or punctuation."""

import re

_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def alphanumeric(text: str) -> str:
    """Letters and digits alone, in lower case."""
    return "".join(words(text))
