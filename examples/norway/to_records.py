"""Turns a wellbore table of the Norwegian Offshore Directorate's FactPages into raw records.

Usage: python to_records.py SOURCE TABLE.csv > records.jsonl
"""

import csv
import json
import sys
from pathlib import Path

NUMBERS = {"wlbTotalDepth"}


def main(source: str, table: str) -> None:
    with Path(table).open(encoding="utf-8-sig", newline="") as text:
        for row in csv.DictReader(text):
            filled = {name: value.strip() for name, value in row.items() if value.strip()}
            record = {
                "id": f"main:sodir-wellbore:{source}-{filled['wlbNpdidWellbore']}",
                "kind": "sodir:factpages:wellbore:1.0.0",
                "acl": {"viewers": ["<acl_viewers>"], "owners": ["<acl_owners>"]},
                "legal": {"legaltags": ["main-nlod"], "otherRelevantDataCountries": ["NO"]},
                "data": {"source": source, **filled, **{name: float(filled[name]) for name in NUMBERS & filled.keys()}},
            }
            print(json.dumps(record))


if __name__ == "__main__":
    main(*sys.argv[1:])
