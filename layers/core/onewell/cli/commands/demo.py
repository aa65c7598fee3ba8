"""`onewell demo`: masters invented wells, and monitors invented deliveries."""

import os
import shlex
import shutil
import sys
from contextlib import closing
from pathlib import Path

import typer

from onewell.cli.clients.base import MASTERING, WELLS
from onewell.cli.commands.apply import apply_documents
from onewell.cli.commands.load import load_files
from onewell.cli.connection import DEMO_FOLDER
from onewell.cli.files import read_documents
from onewell.cli.terminal import counted, say

app = typer.Typer()

_WELL_COUNT = 198
_EXPLAINED_WELL = "33-053-99999"


@app.command()
def demo() -> None:
    """Master generated wells from three disagreeing sources, and show the result."""
    from onewell.cli.clients.local import LocalClient
    from onewell.cli.demo.deliveries import show_deliveries
    from onewell.cli.demo.sample_wells import write_samples
    from onewell.cli.printing.explanation import print_explanations
    from onewell.cli.printing.load import print_summary

    folder = _demo_folder()
    with closing(LocalClient(folder, None)) as local:
        files = write_samples(folder / "examples", _WELL_COUNT, with_cases=True)
        say(
            f"Three sources describe the same {_WELL_COUNT} invented wells, and disagree: see {files[0].parent}.",
            "bold",
        )
        apply_documents(local, read_documents(files[0].parent / "merge-rules.json"))
        summary = load_files(local, list(zip(files, [None, "regulator", "vendor"], strict=True)), {})
        say()
        print_summary(summary)
        rows = sum(file["rows"] for file in summary["files"])
        wells, wellbores = (sum(1 for _ in local.export(each, as_crosswalk=False)) for each in ("Well", "Wellbore"))
        say()
        say(f"{rows} rows became {wells} golden wells with {wellbores} wellbores. Here is one:", "bold")
        say()
        print_explanations(local.call("GET", f"{WELLS}/explain", what=_EXPLAINED_WELL))
        say()
        cases = sum(1 for _ in local.listing(f"{MASTERING}/cases"))
        say(f"{counted(cases, 'row')} are in doubt. `onewell cases` lists them for a steward.", "bold")
        say()
        show_deliveries(local)
    say()
    _print_next_steps(folder)


def _demo_folder() -> Path:
    """Choose a folder with no real data in it: `ONEWELL_DATA` if that is new or the demo's, or else the default."""
    named = os.environ.get("ONEWELL_DATA")
    usable = named and (not (Path(named) / "onewell.db").exists() or (Path(named) / "examples").is_dir())
    return Path(named) if named and usable else DEMO_FOLDER


def _print_next_steps(folder: Path) -> None:
    say("Try next:", "bold")
    say(f"  export ONEWELL_DATA={shlex.quote(str(folder))}")
    command = "onewell" if shutil.which("onewell") else shlex.quote(sys.argv[0])
    for arguments in ("export > golden.csv", "export --crosswalk", "explain curlew federal", "cases", "deliveries"):
        say(f"  {command} {arguments}")
    say(f"For your own wells, unset ONEWELL_DATA and run: {command} load wells.csv other.csv")
    serve = f"ONEWELL_DATA={shlex.quote(str(folder))} {command} serve"
    say(f"To see the demo in the console, open the link that this prints: {serve}", "bold")
