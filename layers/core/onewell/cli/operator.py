"""`onewell verify`, `backup`, `restore` and `dead-letters`. Each returns its exit status."""

from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from onewell.admin.archive import Archive
from onewell.admin.backup import back_up, require_whole, restore
from onewell.admin.dead_letters import dead_letters
from onewell.admin.faults import Fault, Faults, OnProgress, Verification
from onewell.admin.installation import Installation
from onewell.admin.verification import verify
from onewell.backends.sqlite.installation import folder_installation
from onewell.cli.client import data_folder, is_remote
from onewell.cli.terminal import counted, print_json, say
from onewell.core.errors import Invalid, NotFound
from onewell.core.memory import collect_garbage_rarely


def run_verify(stack: str | None, *, mend: bool, as_json: bool) -> int:
    with _installation(stack) as installation, _progress() as advance:
        require_whole(installation)
        installation.settle()
        outcome = verify(installation, advance, mend=mend)
    if as_json:
        records, mended, standing = outcome
        print_json({"records": records, "mended": mended.to_json(), "faults": standing.to_json()})
    else:
        _print_outcome(outcome, mended=mend)
    return 1 if outcome.standing.counts else 0


def run_backup(file: Path, stack: str | None) -> int:
    with _installation(stack) as installation, _progress() as advance:
        rows, left_out = back_up(installation, file, advance)
    say(f"Wrote {rows:,} items and index keys to {file} ({file.stat().st_size / 1e6:,.1f} MB).")
    for name in left_out:
        say(f"Left out {name}: its file was purged meanwhile, or is lost.")
    return 1 if left_out else 0


def run_restore(file: Path, stack: str | None) -> int:
    archive = Archive(file)
    with _installation(stack, must_exist=False) as installation, _progress() as advance:
        outcome = restore(installation, archive, advance)
    say(f"Restored the backup taken at {archive.taken}. It holds no API keys: make them with `onewell key create`.")
    _print_outcome(outcome, mended=True)
    return 1 if outcome.standing.counts else 0


def run_dead_letters(stack: str | None, *, redrive: bool, as_json: bool) -> int:
    with _installation(stack) as installation:
        redriven = installation.dead_letters.redrive() if redrive else 0
        if redriven:
            installation.settle()
        queues = dead_letters(installation)
    if as_json:
        print_json({"redriven": redriven, "queues": queues})
    else:
        if redrive:
            say(f"Redrove {counted(redriven, 'message')}.")
        for each in queues:
            _print_group(f"{each['queue']}: {counted(each['count'], 'dead letter')}", each["examples"])
        if not queues:
            say("There are no dead letters.")
    return 1 if queues else 0


def _installation(stack: str | None, *, must_exist: bool = True) -> AbstractContextManager[Installation]:
    collect_garbage_rarely()
    if stack:
        from onewell.backends.aws.installation import stack_installation

        return nullcontext(stack_installation(stack))
    if is_remote():
        hint = "name the stack with --stack, or unset it to work on the folder"
        raise Invalid("ONEWELL_URL", "this command does not work through the API", hint)
    if must_exist and not (data_folder() / "onewell.db").is_file():
        raise NotFound(f"there is no data in {data_folder()}; set ONEWELL_DATA, or give --stack")
    return folder_installation(data_folder())


@contextmanager
def _progress() -> Iterator[OnProgress]:
    done: Counter[str] = Counter()

    def advance(doing: str, number: int) -> None:
        done[doing] += number

    def shown() -> Text:
        return Text("  ".join(f"{doing} {number:,}" for doing, number in list(done.items())))

    with Live(console=Console(stderr=True), get_renderable=shown, transient=True, redirect_stdout=False):
        yield advance


def _print_outcome(outcome: Verification, *, mended: bool) -> None:
    _print_faults("Mended", outcome.mended)
    _print_faults("Wrong", outcome.standing)
    if Fault.unreadable in outcome.standing.counts:
        say("Checking stopped there. What cannot be read cannot be mended: restore a backup.")
    elif not outcome.standing.counts:
        say(f"Checked {counted(outcome.records, 'record')}: all is as the records and rules imply.")
    else:
        say("Work in progress can look wrong too, so check again." if mended else "To mend: onewell verify --mend")


def _print_faults(verdict: str, faults: Faults) -> None:
    for each in faults.to_json():
        _print_group(f"{verdict}: {each['meaning']} ({each['count']:,})", each["examples"])


def _print_group(heading: str, lines: list[str]) -> None:
    say(heading, "bold")
    for line in lines:
        say(f"  {line}")
