"""Prints the progress and the findings of the administrator's commands."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.text import Text

from onewell.admin.faults import Fault, Faults, OnProgress, Verification
from onewell.cli.terminal import counted, say

_MAX_GAPS = 20


@contextmanager
def running_counts() -> Iterator[OnProgress]:
    """Show on standard error how many things each step has done so far."""
    done: Counter[str] = Counter()

    def advance(doing: str, number: int) -> None:
        done[doing] += number

    def render() -> Text:
        return Text("  ".join(f"{doing} {number:,}" for doing, number in list(done.items())))

    with Live(console=Console(stderr=True), get_renderable=render, transient=True, redirect_stdout=False):
        yield advance


def print_verification(outcome: Verification, *, mended: bool) -> None:
    _print_faults("Mended", outcome.mended)
    _print_faults("Wrong", outcome.standing)
    if Fault.unreadable in outcome.standing.counts:
        say("Checking stopped there. What cannot be read cannot be mended: restore a backup.")
    elif not outcome.standing.counts:
        say(f"Checked {counted(outcome.records, 'record')}: all is as the records and rules imply.")
    else:
        say("Work in progress can look wrong too, so check again." if mended else "To mend: onewell verify --mend")


def print_gaps(gaps: list[str]) -> None:
    """Print what a backup lacks, if anything."""
    if gaps:
        more = [f"... and {len(gaps) - _MAX_GAPS:,} more"] if len(gaps) > _MAX_GAPS else []
        print_group("This backup may be incomplete. When it was taken:", [*gaps[:_MAX_GAPS], *more])


def _print_faults(verdict: str, faults: Faults) -> None:
    for each in faults.to_json():
        print_group(f"{verdict}: {each['meaning']} ({each['count']:,})", each["examples"])


def print_group(heading: str, lines: list[str]) -> None:
    say(heading, "bold")
    for line in lines:
        say(f"  {line}")
