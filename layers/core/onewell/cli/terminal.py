"""The terminal: results go to standard output, progress to standard error, and users' text stays text."""

import sys
from pathlib import Path
from typing import Any

import orjson
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from onewell.core.errors import Invalid

_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0))}


def console(*, stderr: bool = False) -> Console:
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120
    )


def say(text: str = "", style: str = "") -> None:
    console().print(plain(text, style), soft_wrap=True)


def plain(text: str, style: str = "") -> Text:
    return Text(text.translate(_CONTROLS), style)


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def progress_bars() -> Progress:
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    return Progress(*columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def read_file(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise Invalid("", f"{file} cannot be read: {error.strerror}") from error
