"""Turns a failure to write a user's file into an error that names it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from onewell.core.errors import Invalid


@contextmanager
def writing_to(target: Path | str) -> Iterator[None]:
    """Raise `Invalid` in place of any `OSError`, such as that of a full disk."""
    try:
        yield
    except OSError as error:
        raise Invalid(str(target), f"cannot be written: {error.strerror or error}") from error
