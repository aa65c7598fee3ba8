"""Makes users' text safe to include in messages."""

from typing import Any


def quoted(value: Any) -> str:
    """Quote a value for a message, shortened to about 80 characters."""
    return repr(value[:80]) if isinstance(value, str) else repr(value)[:80]


def one_line(text: str) -> str:
    """Replace line breaks and other unprintable characters with spaces."""
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)
