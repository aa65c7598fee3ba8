"""`onewell load` of well rows, each of which gives a Well and a Wellbore under the shipped rules.

Usage: python -m benchmarks.rows [ROWS...]
"""

import csv
import tempfile
from pathlib import Path

from benchmarks.inputs import write_rows
from benchmarks.measuring import ONEWELL, REAL_DATA, measure, sizes

NORTH_DAKOTA = ("nd-well-index-2017", "nd-production-2025-01", "nd-usgs-cores")


def api_numbers(files: list[Path]) -> tuple[int, set[str]]:
    """How many rows there are, and their distinct ten-digit numbers."""
    count, numbers = 0, set()
    for file in files:
        with file.open(newline="") as text:
            rows = csv.DictReader(text)
            column = next(name for name in rows.fieldnames or () if name.upper().startswith("API"))
            for row in rows:
                count += 1
                numbers.add(row[column].replace("-", "")[:10])
    return count, numbers - {""}


def load(title: str, files: list[Path], scratch: Path) -> None:
    costs = {label: measure([ONEWELL, "load", *files], scratch / "data") for label in ("load", "again")}
    costs["export"] = measure([ONEWELL, "export"], scratch / "data", scratch / "golden.csv")
    (rows, numbers), (wells, exported) = api_numbers(files), api_numbers([scratch / "golden.csv"])
    if exported != numbers or wells > len(numbers) * 1.001:
        raise SystemExit(f"{title}: {len(numbers):,} API numbers gave {wells:,} wells")
    print(f"{title}: {rows:,} rows, {wells:,} wells")
    for label, cost in costs.items():
        print(f"  {label:7}{cost} {1000 * cost.wall_seconds / rows:6.2f} ms a row", flush=True)


def main() -> None:
    if REAL_DATA.is_dir():
        with tempfile.TemporaryDirectory() as folder:
            load("North Dakota", [REAL_DATA / "wells" / "raw" / f"{name}.csv" for name in NORTH_DAKOTA], Path(folder))
    for count in sizes():
        with tempfile.TemporaryDirectory() as folder:
            load("generated", [write_rows(Path(folder, "rows.csv"), count)], Path(folder))


if __name__ == "__main__":
    main()
