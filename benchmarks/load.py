"""`onewell load`, from CSV to durable golden records, beside a script that only merges. Run by `make bench`."""

import csv
import io
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import ONEWELL, REAL_DATA, measure, output
from onewell.wells.samples import write_samples

NORTH_DAKOTA = ("nd-well-index-2017", "nd-production-2025-01", "nd-usgs-cores")


def compare(title: str, files: list[Path], scratch: Path) -> None:
    names, data, merged = list(map(str, files)), scratch / title, scratch / "by-hand.json"
    by_hand = measure([sys.executable, "-m", "benchmarks.by_hand", str(merged), *names], data)
    load = measure([ONEWELL, "load", *names], data)
    again = measure([ONEWELL, "load", *names], data)
    export = measure([ONEWELL, "export"], data)

    numbers = [row["API10"] for row in csv.DictReader(io.StringIO(output(["export"], data))) if row["API10"]]
    if sorted(numbers) != sorted(json.loads(merged.read_text())):
        raise SystemExit(f"{title}: onewell and the script found different wells")
    rows = sum(len(file.read_text().splitlines()) - 1 for file in files)
    print(f"{title}: {rows:,} rows, {len(numbers):,} wells, {1000 * load.wall_seconds / rows:.2f} ms a row")
    for label, cost in {"script": by_hand, "load": load, "load again": again, "export": export}.items():
        print(f"  {label:11}{cost}  {cost.wall_seconds / by_hand.wall_seconds:5.1f} x the script")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if REAL_DATA.is_dir():
            compare("North Dakota", [REAL_DATA / "wells" / "raw" / f"{name}.csv" for name in NORTH_DAKOTA], scratch)
        for count in (2_000, 10_000):
            compare(f"{count:,} generated wells", write_samples(scratch / "in", count, seed=count), scratch)


if __name__ == "__main__":
    main()
