"""Runs onewell's pure functions, storing nothing. Usage: python -m benchmarks.engine master IN OUT | names A B OUT"""

import csv
import gc
import os
import re
import sys
from functools import cache, partial
from itertools import batched, product
from multiprocessing import Pool
from pathlib import Path

import orjson

from benchmarks.inputs import MATCH_RULES, MERGE_RULES, WKS_KIND
from onewell.matching.grouping import group
from onewell.matching.rulebook import FamilyRules
from onewell.merging.survivorship import merge
from onewell.osdu.kinds import parse_kind
from onewell.wells.normalisation import full_name
from onewell.wells.rules import RULES

FAMILY = parse_kind(WKS_KIND).family
_NUMBER = re.compile(r"-?\d+\.?\d*")
_COUNTY = "main:reference-data--GeoPoliticalEntityType:County:"


def master(file: str, out: str) -> None:
    """Group and merge a file of records. Merging is shared among the cores, as it is in a load."""
    with Pool() as pool, Path(file).open("rb") as lines, Path(out).open("wb") as golden:
        rules, spans, profiles, start = _exact_rules(), {}, [], 0
        for line in lines:
            profiles.append(profile := rules.profile(orjson.loads(line), {}))
            spans[profile.id] = (len(line), start)
            start += len(line)
        groups = ([spans[id] for id in ids] for ids in group(profiles).groups)
        golden.writelines(pool.imap_unordered(partial(_merge_groups, file), batched(groups, 500)))


@cache
def _exact_rules() -> FamilyRules:
    return FamilyRules(FAMILY, MATCH_RULES, MERGE_RULES, RULES, "main")


def _merge_groups(file: str, groups: list[list[tuple[int, int]]]) -> bytes:
    lines, rules = [], _exact_rules().merging
    with Path(file).open("rb") as records:
        for spans in groups:
            data, taken, decided = merge([orjson.loads(os.pread(records.fileno(), *each)) for each in spans], rules)
            lineage = {path[1]: choice.winner_id for path, choice in decided.items()}
            for each in taken:
                lineage |= dict.fromkeys(each.names, each.winner["id"])
            lines.append(orjson.dumps({"data": data, "lineage": lineage}, option=orjson.OPT_APPEND_NEWLINE))
    return b"".join(lines)


def names(first: str, second: str, out: str) -> None:
    """Write the pairs that the shipped fallbacks join, given each row's name, position, operator and county."""
    rules, profiles = FamilyRules(FAMILY, RULES.match_rules[:1], None, RULES, "main"), []
    for source, file in (("a", first), ("b", second)):
        with Path(file).open(newline="") as text:
            profiles += [rules.profile(_well(source, row), {}) for row in csv.DictReader(text)]
    sides = ([[id for id in ids if id[0] == side] for side in "ab"] for ids in group(profiles).groups)
    Path(out).write_text("".join(f"{a},{b}\n" for ours, theirs in sides for a, b in product(ours, theirs)))


@cache
def _reference(name: str) -> str:
    return name and f"main:named:{re.sub('[^A-Z0-9]+', '-', name.upper())}-0:"


def _well(source: str, row: dict[str, str]) -> dict:
    point = [float(row[name] if _NUMBER.fullmatch(row[name]) else 0) for name in ("longitude", "latitude")]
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
