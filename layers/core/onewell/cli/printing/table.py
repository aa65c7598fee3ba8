"""Prints long tables quickly."""

from collections.abc import Sequence

from rich.text import Text

from onewell.cli.terminal import console, plain


def print_table(headings: Sequence[str], rows: Sequence[tuple[Sequence[str], str]]) -> None:
    """Print aligned rows, each in its style. rich's own tables take seconds for thousands of rows."""
    lines = [(headings, "bold"), *rows]
    widths = [max(len(cells[column]) for cells, _ in lines) for column in range(len(headings))]
    texts = (plain("  ".join(map(str.ljust, cells, widths, strict=False)).rstrip(), style) for cells, style in lines)
    console().print(Text("\n").join(texts), soft_wrap=True)
