"""Writes to the terminal: results to standard output and progress to standard error. Users' text stays text."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress
    from rich.text import Text

_ESCAPED_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0))}


def console(*, stderr: bool = False) -> Console:
    """Make a console that reads no markup in what it prints."""
    from rich.console import Console

    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120
    )


def say(text: str = "", style: str = "", *, stderr: bool = False) -> None:
    """Print one line."""
    console(stderr=stderr).print(plain(text, style), soft_wrap=True)


def plain(text: str, style: str = "") -> Text:
    """Style some text, with its control characters escaped."""
    from rich.text import Text

    return Text(text.translate(_ESCAPED_CONTROLS), style)


def print_json(value: object) -> None:
    import orjson

    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def progress_bars() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    return Progress(*columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False)


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, such as "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
