"""The least that merges well lists: group rows by API10 in memory, and take the first value of each column.

It checks nothing, stores nothing and explains nothing. Usage: python -m benchmarks.by_hand OUT FILE...
"""

import csv
import json
import sys
from pathlib import Path


def merge(files: list[str]) -> dict[str, dict[str, str]]:
    wells: dict[str, dict[str, str]] = {}
    for file in files:
        with Path(file).open(newline="") as text:
            rows = csv.DictReader(text)
            column = next(name for name in rows.fieldnames or () if name.upper().startswith("API"))
            for row in rows:
                if api := row[column].replace("-", "")[:10]:
                    well = wells.setdefault(api, {})
                    well.update((name, value) for name, value in row.items() if value and name not in well)
    return wells


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(merge(sys.argv[2:])))
