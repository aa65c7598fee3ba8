"""`onewell load` of generated records beside Splink and a script, and single requests on what it stored.

Usage: python -m benchmarks.load [RECORDS...]
"""

import json
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.inputs import write_configuration, write_records
from benchmarks.measuring import ONEWELL, fingerprint, measure, script, sizes


def stored_items(folder: Path) -> list[int]:
    with closing(sqlite3.connect(folder / "onewell.db")) as database:
        return [database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("items", "index_keys")]


def compare(count: int, scratch: Path) -> dict[str, float]:
    file, data = write_records(scratch / "wells.jsonl", count), scratch / "data"
    splink = measure(script("peer", "master", file, scratch / "splink.jsonl"))
    by_hand = measure(script("by_hand", file, scratch / "by-hand"))
    expected = stored_items(scratch / "by-hand")
    shutil.rmtree(scratch / "by-hand")
    measure([ONEWELL, "apply", write_configuration(scratch / "configuration.json")], data)
    load = measure([ONEWELL, "load", file], data)

    export = measure([ONEWELL, "export", "--format", "jsonl"], data, scratch / "onewell.jsonl")
    with (scratch / "splink.jsonl").open("rb") as theirs, (scratch / "onewell.jsonl").open("rb") as ours:
        if fingerprint(theirs, "data") != fingerprint(ours, "data"):
            raise SystemExit("onewell and Splink made different golden records")
    if any(abs(ours / theirs - 1) > 0.05 for ours, theirs in zip(stored_items(data), expected, strict=True)):
        raise SystemExit(f"onewell stored {stored_items(data)} items and keys, and the script {expected}")

    print(f"{count:,} records")
    for label, cost in {"Splink": splink, "script": by_hand, "load": load, "export": export}.items():
        ratios = (cost.wall_seconds / each.wall_seconds for each in (splink, by_hand))
        print("  {:7}{}  {:5.1f} x Splink {:5.1f} x the script".format(label, cost, *ratios), flush=True)
    times = json.loads(subprocess.check_output(script("requests", data, count)))
    look_up = float(subprocess.check_output(script("peer", "look_up", file)))
    print(f"  Splink's look-up takes {look_up:.0f} ms, {look_up / times['change']:.1f} times as long as a change")
    return {"load of 1,000": 1e6 * load.wall_seconds / count, **times}


def main() -> None:
    smallest = None
    for count in sizes():
        with tempfile.TemporaryDirectory() as folder:
            times = compare(count, Path(folder))
        smallest = smallest or times
        for name, milliseconds in times.items():
            print(
                f"  {name:14}{milliseconds:7.2f} ms {milliseconds / smallest[name]:5.2f} x the smallest size",
                flush=True,
            )


if __name__ == "__main__":
    main()
