"""Prints how a file's columns were read."""

from onewell.cli.terminal import say
from onewell.ingest.replies import FileReport
from onewell.wells.layout import NOT_KNOWN

_SAMPLE_WIDTH = 24


def print_columns(file: FileReport) -> None:
    """Print a line for each column that was read or set aside for a reason, and then name the unknown ones.

    The columns of `WELL_HEADERS` are read by their own names, so only what is left out of such a file is printed.
    """
    is_list = file.get("format") == "well list"
    columns = [each for each in file.get("columns", ()) if each["sample"] or not each["header"].startswith("(column ")]
    shown = [each for each in columns if each["why"] != NOT_KNOWN and (is_list or not each["readAs"])]
    lines = [
        (each["header"], _short(each["sample"] or ""), ", ".join(each["readAs"]) or "left out", each["why"])
        for each in sorted(shown, key=lambda each: not each["readAs"])
    ]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    for line in lines:
        say("    " + "  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    if unknown := [each["header"] for each in columns if each["why"] == NOT_KNOWN]:
        say(f"  not recognised, so kept in the raw record only: {', '.join(unknown)}")


def _short(sample: str) -> str:
    text = " ".join(sample.split())
    return text if len(text) <= _SAMPLE_WIDTH else text[: _SAMPLE_WIDTH - 3] + "..."
