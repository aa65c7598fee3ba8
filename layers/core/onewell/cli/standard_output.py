"""Makes a failure to write standard output, as to a full disk or a closed pipe, an error of the product's.

Left as an `OSError`, it would be a traceback, or typer and rich would end the command without a word.
"""

import io
import os
import sys
from collections.abc import Buffer

from onewell.core.output import writing_to


class _CheckedOutput(io.FileIO):
    """Raises `Invalid` at the first write that fails, and discards later ones, such as Python's own at exit."""

    _has_failed = False

    def write(self, data: Buffer, /) -> int:
        if self._has_failed:
            return memoryview(data).nbytes
        with writing_to("standard output"):
            try:
                return super().write(data)
            except OSError:
                self._has_failed = True
                raise


def check_standard_output() -> None:
    """Replace `sys.stdout` with a checked one, unless it is a terminal."""
    if (original := sys.__stdout__) is None:  # It was closed, so stand in with one that takes no writes either.
        sys.stdout = _checked(os.open(os.devnull, os.O_RDONLY), "utf-8", None)
    elif sys.stdout is original and not original.isatty():
        sys.stdout = _checked(original.fileno(), original.encoding, original.errors)


def _checked(descriptor: int, encoding: str, errors: str | None) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(_CheckedOutput(descriptor, "w", closefd=False)), encoding, errors)
