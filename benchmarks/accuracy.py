"""Measures how well the shipped rules match real wells that share no identifier.

Each pair of lists is loaded without its `truth` column, the API number, and the crosswalk and the review cases are
scored against it. The rules were tuned on one part of each pair alone, so the other part shows how they generalise.
"""

import csv
import hashlib
import io
import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple

import orjson

from benchmarks.measuring import REAL_DATA, output

PAIRS = ("mt-fracfocus", "nd-cores", "nm-waters", "nd-years", "ok-years")
_LARGE_COUNTIES = ("25083", "30025")
"""Richland and Lea, which each hold most of a pair."""

type Rows = dict[str, dict[str, str]]


def area_of(row: dict[str, str]) -> str:
    """Return a row's county, or in a large one, its square of a fifth of a degree."""
    if (county := row["truth"][:5]) not in _LARGE_COUNTIES:
        return county
    return county + "".join(f" {math.floor(float(row[name] or 0) * 5)}" for name in ("latitude", "longitude"))


def held_out_ids(rows: Rows) -> set[str]:
    """Choose the rows that were not looked at: areas in the order of their hashes, up to 42% of the true pairs."""
    sizes = Counter(area_of(rows[id]) for id, _ in true_pairs(rows))
    areas, room = set(), 0.42 * sizes.total()
    for area in sorted(sizes, key=lambda each: hashlib.sha256(each.encode()).digest()):
        if sizes[area] <= room:
            areas.add(area)
            room -= sizes[area]
    return {id for id, row in rows.items() if area_of(row) in areas}


def read_pair(pair: str) -> Rows:
    rows = {}
    for side in "ab":
        with (REAL_DATA / "wells" / f"{pair}-{side}.csv").open(newline="") as file:
            rows |= {row["id"]: row for row in csv.DictReader(file)}
    return rows


def pairs_within(groups: Iterable[list[str]]) -> set[tuple[str, str]]:
    """Return each pair of an `a` id and a `b` id that are in one group."""
    sides = ([[id for id in ids if id[0] == side] for side in "ab"] for ids in groups)
    return {pair for a, b in sides for pair in product(a, b)}


def true_pairs(rows: Rows) -> set[tuple[str, str]]:
    by_number = defaultdict(list)
    for id, row in rows.items():
        by_number[row["truth"]].append(id)
    return pairs_within(by_number.values())


class Score(NamedTuple):
    precision: float
    recall: float
    missed: int
    offered: int
    """The missed pairs that are in a case."""
    cases: int

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall)


def score(rows: Rows, groups: Iterable[list[str]], cases: list[list[str]], *, held_out: bool) -> Score:
    """Score one part. A case is its record's id and then its candidates', and a pair is in the part of its `a` row."""
    unseen = held_out_ids(rows)
    true, made = (
        {each for each in pairs if (each[0] in unseen) == held_out}
        for pairs in (true_pairs(rows), pairs_within(groups))
    )
    offered = pairs_within([case[0], candidate] for case in cases for candidate in case[1:]) & (true - made)
    opened = sum((case[0] in unseen) == held_out for case in cases)
    return Score(len(true & made) / len(made), len(true & made) / len(true), len(true - made), len(offered), opened)


def load(rows: Rows, scratch: Path) -> tuple[Iterable[list[str]], list[list[str]]]:
    """Load a pair of lists without their API numbers, and return the groups and the cases."""
    for side in "ab":
        with (scratch / f"{side}.csv").open("w", newline="") as file:
            own = [row for id, row in rows.items() if id[0] == side]
            writer = csv.DictWriter(file, [name for name in own[0] if name != "truth"], extrasaction="ignore")
            writer.writeheader()
            writer.writerows(own)
    output(["load", str(scratch / "a.csv"), str(scratch / "b.csv")], scratch / "data")
    groups = defaultdict(list)
    for row in csv.DictReader(io.StringIO(output(["export", "--crosswalk"], scratch / "data"))):
        groups[row["MASTER_ID"]].append(row["CHOSEN_ID"])
    cases = [
        [each["sourceId"] for each in (case["record"], *case["candidateRecords"])]
        for case in orjson.loads(output(["cases", "--json"], scratch / "data"))
        if "record" in case and ":master-data--Well:" in case["recordId"]
    ]
    return groups.values(), cases


def print_scores(title: str, scores: dict[str, Score]) -> None:
    print(f"{title:14}precision  recall      F1  missed  offered  cases")
    for pair, each in scores.items():
        print(
            f"{pair:14}{each.precision:9.3f}{each.recall:8.3f}{each.f1:8.3f}{each.missed:8}{each.offered:9}{each.cases:7}"
        )
    missed, offered, cases = (sum(each[index] for each in scores.values()) for index in (2, 3, 4))
    print(f"{'all':31}{sum(each.f1 for each in scores.values()) / len(scores):8.4f}{missed:8}{offered:9}{cases:7}")


def main() -> None:
    if not REAL_DATA.is_dir():
        print(f"accuracy: skipped, as there is no {REAL_DATA}")
        return
    results = {}
    for pair in PAIRS:
        with tempfile.TemporaryDirectory() as scratch:
            results[pair] = (rows := read_pair(pair), *load(rows, Path(scratch)))
    for title, held_out in (("tuned on", False), ("held out", True)):
        print_scores(title, {pair: score(*result, held_out=held_out) for pair, result in results.items()})


if __name__ == "__main__":
    main()
