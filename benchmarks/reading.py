"""Scores how real well lists, and some small hard ones, are read with no option but a source's name.

`lists/readings.json` says which header of each real list holds what. Every row is read as a load reads it, and its
values are compared with those cells, which this script parses by simple rules of its own. A list is right if no row is
rejected and no value is wrong, and no column loses more than one value in fifty. The small cases are loaded and
exported by the command line.
"""

import csv
import io
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path

from benchmarks.measuring import REAL_DATA, output
from benchmarks.reading_cases import CASES
from onewell.core.errors import Invalid
from onewell.ingest.readers.formats import read_file
from onewell.ingest.readers.table import ReadOptions
from onewell.ingest.row_parser import RowParser, Spelling
from onewell.ingest.table_scan import TableScan
from onewell.ingest.well_list import WellList
from onewell.sources.tally import Tally
from onewell.wells.dates import Century
from onewell.wells.layout import familiarity
from onewell.wells.normalisation import normalise
from onewell.wells.row_identifiers import no_warning
from onewell.wells.source_document import Source

COLUMNS = {
    "api": ("API14", "API12", "API10"),
    "name": ("WELL_NAME",),
    "number": ("WELL_NUMBER",),
    "operator": ("CURRENT_OPERATOR",),
    "status": ("STATUS",),
    "spud": ("SPUD_DATE",),
    "depth": ("MEASURED_DEPTH", "TRUE_VERTICAL_DEPTH"),
    "latitude": ("SURFACE_LATITUDE",),
    "longitude": ("SURFACE_LONGITUDE",),
}
DEGREES_BETWEEN_DATUMS = 0.003
NO_VALUES = ("", "NULL", "UNKNOWN", "OPERATOR UNKNOWN")


def read_rows(path: Path) -> Iterator[tuple[dict[str, str], dict | None]]:
    """Yield each row's cells by header, and its standard values, or None if it is rejected."""
    table = read_file(path, path.name, ReadOptions(lambda cells: familiarity(cells, {})))
    scan, source, now = TableScan(table, {}, []), Source({"source": "list"}, "main"), datetime.now(UTC)
    rows, found, tally = [each.row for each in scan.rows()], scan.format(), Tally()
    spelling = Spelling(None, found["order"], found["marks"], Century.of(found["shortYears"], now.year))
    wells = WellList(scan.layout, RowParser(scan.layout, spelling, tally), source, now, dated=False)
    for row in rows:
        cells = {header: (cell or "").strip() for header, cell in zip(scan.layout.headers, row.cells, strict=False)}
        if table.geometry and not row.fault:
            cells["shape.y"], cells["shape.x"] = (row.cells[index] or "" for index in table.geometry)
        try:
            yield cells, None if row.fault else normalise(wells.take(row, tally).parsed, source, no_warning)["columns"]
        except Invalid:
            yield cells, None


def number_in(cell: str) -> float:
    try:
        return float(cell.replace(",", ""))
    except ValueError:
        return 0


def has_value(key: str, cell: str) -> bool:
    """Tell whether a cell holds something that ought to be read."""
    if key in ("depth", "latitude", "longitude"):
        return bool(number_in(cell))
    digits = re.sub(r"\D", "", cell).lstrip("0")
    return len(digits) > 5 if key == "api" else bool(digits) if key == "spud" else cell.upper() not in NO_VALUES


def agrees(key: str, cell: str, value: object, unit: str) -> bool:
    if key == "api":
        return re.sub(r"\D", "", re.sub(r"-?[A-Z]\d*$", "", cell)) in str(value)
    if key == "spud":
        day, numbers = date.fromisoformat(str(value)), set(map(int, re.findall(r"\d+", cell)))
        has_month = day.month in numbers or f"{day:%b}".lower() in cell.lower()
        return f"{day:%Y%m%d}" in cell or (
            has_month and day.day in numbers and bool({day.year, day.year % 100} & numbers)
        )
    if key == "depth":
        return abs(number_in(cell) / (0.3048 if unit == "metres" else 1) - value) < 0.01
    return (
        abs(number_in(cell) - value) < DEGREES_BETWEEN_DATUMS
        if key in ("latitude", "longitude")
        else cell.split() == str(value).split()
    )


def faults(path: Path, reading: dict[str, str]) -> list[str]:
    """List what is wrong or lost in one real list."""
    counts: Counter[tuple[str, str]] = Counter()
    for cells, values in read_rows(path):
        counts["rows", "rejected" if values is None else "read"] += 1
        for key in reading.keys() & COLUMNS.keys() if values else ():
            if has_value(key, cell := cells[reading[key]]):
                given = [values[column] for column in COLUMNS[key] if column in values]
                is_right = given and agrees(key, cell, given[0], reading.get("depthUnit", "feet"))
                counts[key, "right" if is_right else "WRONG" if given else "lost"] += 1
    return [
        f"{key}: {count} {outcome}"
        for (key, outcome), count in sorted(counts.items())
        if outcome in ("WRONG", "rejected") or (outcome == "lost" and count > counts[key, "right"] / 50)
    ]


def case_is_right(files: list[Path], columns: str, expected: list[str]) -> bool:
    """Load some files together, and compare columns of the exported Wellbores with what they should hold."""
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(files):
            try:
                output(["load", str(file), "--source", "ab"[number]], Path(folder))
            except subprocess.CalledProcessError as error:
                if "Traceback" in error.stderr:
                    return False
        rows = csv.DictReader(io.StringIO(output(["export", "--entity", "Wellbore"], Path(folder))))
        return sorted(",".join(row.get(column, "") for column in columns.split()) for row in rows) == sorted(expected)


def main() -> None:
    """Score the lists and cases named on the command line, or else all."""
    readings = json.loads((REAL_DATA / "lists" / "readings.json").read_text())
    results = {}
    for name in sorted(name for name in readings if name in (sys.argv[1:] or readings)):
        try:
            results[name] = faults(REAL_DATA / "lists" / name, readings[name]["reading"])
        except Invalid as error:
            results[name] = [f"refused: {error}"]
        print(f"{name:22} {'; '.join(results[name]) or 'right'}")
    wrong = sum("WRONG" in "".join(each) for each in results.values())
    print(f"{sum(not each for each in results.values())} of {len(results)} lists are right; {wrong} have a wrong value")

    folder, right = REAL_DATA.parent / "cases" / "reading", {}
    for name in (name for name in CASES if name in (sys.argv[1:] or CASES)):
        right[name] = case_is_right(sorted(folder.glob(f"{name}*")), *CASES[name])
        print(f"{name:22} {'right' if right[name] else 'WRONG'}")
    print(f"{sum(right.values())} of {len(right)} cases are right")


if __name__ == "__main__":
    main()
