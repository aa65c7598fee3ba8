"""onewell's pure functions with nothing stored. Usage: python -m benchmarks.engine master IN OUT | names A B OUT"""

import csv
import gc
import re
import sys
from itertools import product
from pathlib import Path

import orjson

from benchmarks.inputs import MATCH_RULES, MERGE_RULES, WKS_KIND
from onewell.mastering.grouping import group
from onewell.mastering.merging import merge
from onewell.mastering.rulebook import FamilyRules
from onewell.records.kinds import parse_kind
from onewell.wells.normalising import full_name
from onewell.wells.rules import RULES

FAMILY = parse_kind(WKS_KIND).family
_COUNTY = "main:reference-data--GeoPoliticalEntityType:County:"


def master(file: str, out: str) -> None:
    rules = FamilyRules(FAMILY, MATCH_RULES, MERGE_RULES, RULES, "main")
    with Path(file).open("rb") as lines, Path(out).open("wb") as golden:
        # A line takes a third of the memory of its record, and reading it again is quicker than keeping that.
        texts, profiles = {}, []
        for line in lines:
            profiles.append(profile := rules.profile(orjson.loads(line), {}))
            texts[profile.id] = line
        for ids in group(profiles).groups:
            data, choices = merge([orjson.loads(texts[id]) for id in ids], rules.merging)
            lineage = {path[1]: choice.winner["id"] for path, choice in choices.items()}
            golden.write(orjson.dumps({"data": data, "lineage": lineage}, option=orjson.OPT_APPEND_NEWLINE))


def names(first: str, second: str, out: str) -> None:
    """Writes the pairs that the shipped fallbacks join, given each row's name, position, operator and county."""
    rules, profiles = FamilyRules(FAMILY, RULES.match_rules[:1], None, RULES, "main"), []
    for source, file in (("a", first), ("b", second)):
        with Path(file).open(newline="") as text:
            profiles += [rules.profile(_well(source, row), {}) for row in csv.DictReader(text)]
    sides = ([[id for id in ids if id[0] == side] for side in "ab"] for ids in group(profiles).groups)
    Path(out).write_text("".join(f"{a},{b}\n" for ours, theirs in sides for a, b in product(ours, theirs)))


def _reference(name: str) -> str:
    return name and f"main:named:{re.sub('[^A-Z0-9]+', '-', name.upper())}-0:"


def _well(source: str, row: dict[str, str]) -> dict:
    point = [float(row[name] if re.fullmatch(r"-?\d+\.?\d*", row[name]) else 0) for name in ("longitude", "latitude")]
    data = {
        "Source": source,
        "FacilityName": full_name(row["name"], row["number"]),
        "SpatialLocation": {"Wgs84Coordinates": {"features": [{"geometry": {"coordinates": point}}]}},
        "CurrentOperatorID": _reference(row["operator"]),
        "GeoContexts": [{"GeoPoliticalEntityID": _reference(row["county"]), "GeoTypeID": _COUNTY}],
    }
    return {"id": row["id"], "kind": WKS_KIND, "data": data, "ancestry": {"parents": ["main:well-header:row:1"]}}


if __name__ == "__main__":
    gc.disable()
    {"master": master, "names": names}[sys.argv[1]](*sys.argv[2:])
