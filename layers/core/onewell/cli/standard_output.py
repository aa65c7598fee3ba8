"""Makes a failure to write standard output, as to a full disk, an error of the product's.

Left as an `OSError`, it would be a traceback, or typer and rich would end the command without a word. A closed
pipe, as in `onewell export | head`, ends it quietly with the status that shells expect.
"""

import io
import os
import sys
from collections.abc import Buffer

from onewell.core.output import writing_to

_CLOSED_PIPE_STATUS = 141


class _CheckedOutput(io.FileIO):
    """Raises `Invalid` at the first write that fails, and discards later ones, such as Python's own at exit."""

    _has_failed = False

    def write(self, data: Buffer, /) -> int:
        if self._has_failed:
            return memoryview(data).nbytes
        with writing_to("standard output"):
            try:
                return super().write(data)
            except OSError as error:
                self._has_failed = True
                if isinstance(error, BrokenPipeError):
                    sys.exit(_CLOSED_PIPE_STATUS)
                raise


def check_standard_output() -> None:
    """Replace `sys.stdout` with a checked one, unless it is a terminal."""
    if (original := sys.__stdout__) is None:  # It was closed, so stand in with one that takes no writes either.
        sys.stdout = _checked(os.open(os.devnull, os.O_RDONLY), "utf-8", None)
    elif sys.stdout is original and not original.isatty():
        sys.stdout = _checked(original.fileno(), original.encoding, original.errors)


def _checked(descriptor: int, encoding: str, errors: str | None) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(_CheckedOutput(descriptor, "w", closefd=False)), encoding, errors)
