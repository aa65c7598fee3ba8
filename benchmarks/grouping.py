"""Times grouping and merging alone, beside Splink. Usage: python -m benchmarks.grouping [RECORDS...]"""

import csv
import tempfile
from pathlib import Path

from benchmarks.accuracy import PAIRS, pairs_within
from benchmarks.inputs import WKS_KIND, write_records
from benchmarks.measuring import REAL_DATA, fingerprint, measure, script, sizes

TOOLS = {"Splink": "peer", "onewell": "engine"}


def by_exact_rules(count: int, scratch: Path) -> None:
    """Time both tools on generated records, and check that they make the same golden records."""
    file, costs, results = write_records(scratch / "wells.jsonl", count, WKS_KIND), {}, set()
    for name, module in TOOLS.items():
        costs[name] = measure(script(module, "master", file, scratch / "out"))
        with (scratch / "out").open("rb") as lines:
            results.add(fingerprint(lines, "data", "lineage"))
    if len(results) != 1:
        raise SystemExit("onewell and Splink made different golden records, or lineage")
    print(f"exact rules, {count:,} records")
    for name, cost in costs.items():
        print(f"  {name:8}{cost} {cost.wall_seconds / costs['Splink'].wall_seconds:5.2f} x Splink", flush=True)


def by_name_and_position(scratch: Path) -> None:
    """Time both tools on real wells. They cannot agree exactly, so each is scored against the truth."""
    seconds = dict.fromkeys(TOOLS, 0.0)
    for pair in PAIRS:
        files, truth = [REAL_DATA / "wells" / f"{pair}-{side}.csv" for side in "ab"], {}
        for file in files:
            with file.open(newline="") as text:
                for row in csv.DictReader(text):
                    truth.setdefault(row["truth"], []).append(row["id"])
        true, line = pairs_within(truth), f"  {pair:14}"
        for name, module in TOOLS.items():
            cost = measure(script(module, "names", *files, scratch / "out"))
            found = {tuple(sorted(each.split(","))) for each in (scratch / "out").read_text().split()}
            seconds[name] += cost.wall_seconds
            line += f"  {name} {cost.wall_seconds:4.1f} s, F1 {2 * len(true & found) / (len(true) + len(found)):.3f}"
        print(line, flush=True)
    print(
        f"name and position, all pairs: onewell is {seconds['Splink'] / seconds['onewell']:.2f} times as fast as Splink"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes():
            by_exact_rules(size, Path(folder))
        if REAL_DATA.is_dir():
            by_name_and_position(Path(folder))
