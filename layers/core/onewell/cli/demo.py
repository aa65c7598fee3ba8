"""`onewell demo`."""

import os
import shlex
import shutil
import sys
from contextlib import closing
from pathlib import Path

from onewell.cli.apply import apply_documents, read_documents
from onewell.cli.client import DEMO_FOLDER, WELLS, LocalClient
from onewell.cli.demo_deliveries import show_deliveries
from onewell.cli.explain import print_explanation
from onewell.cli.load import load_files
from onewell.cli.sample_wells import write_samples
from onewell.cli.summary import print_summary
from onewell.cli.terminal import say

_WELLS = 200
_SHOWN = "33-053-99999"


def run_demo() -> None:
    """Invented wells stay out of real data: the demo has a folder of its own, unless `ONEWELL_DATA` is a new one."""
    named = os.environ.get("ONEWELL_DATA")
    usable = named and (not (Path(named) / "onewell.db").exists() or (Path(named) / "examples").is_dir())
    folder = Path(named) if named and usable else DEMO_FOLDER
    with closing(LocalClient(folder, None)) as local:
        files = write_samples(folder / "examples", _WELLS)
        say(f"Three sources describe the same {_WELLS} invented wells, and disagree: see {files[0].parent}.", "bold")
        apply_documents(local, read_documents(files[0].parent / "merge-rules.json"))
        summary = load_files(local, list(zip(files, [None, "regulator", "vendor"], strict=True)), {})
        say()
        print_summary(summary)
        rows = sum(file["rows"] for file in summary["files"])
        wells, wellbores = (sum(1 for _ in local.export(each, as_crosswalk=False)) for each in ("Well", "Wellbore"))
        say()
        say(f"{rows} rows became {wells} golden wells with {wellbores} wellbores. Here is one:", "bold")
        say()
        print_explanation(local.call("GET", f"{WELLS}/explain", what=_SHOWN))
        say()
        show_deliveries(local)
    say()
    say("Try next:", "bold")
    say(f"  export ONEWELL_DATA={shlex.quote(str(folder))}")
    command = "onewell" if shutil.which("onewell") else shlex.quote(sys.argv[0])
    for arguments in ("export > golden.csv", "export --crosswalk", "explain curlew federal", "deliveries"):
        say(f"  {command} {arguments}")
    say(f"For your own wells, unset ONEWELL_DATA and run: {command} load wells.csv other.csv")
    serve = f"ONEWELL_DATA={shlex.quote(str(folder))} {command} serve"
    say(f"To see the demo in the console, open the link that this prints: {serve}", "bold")
