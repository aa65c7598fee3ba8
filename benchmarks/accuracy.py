"""Measures how well the shipped rules match real wells that share no identifier.

Each pair of lists is loaded without its `truth` column, the API number, and the crosswalk is scored against it. The
rules were tuned on one part of each pair alone, so the other part shows how they generalise.
"""

import csv
import io
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

from benchmarks.measuring import REAL_DATA, output

PAIRS = ("mt-fracfocus", "nd-cores", "nm-waters", "nd-years", "ok-years")


def was_tuned_on(pair: str, row: dict[str, str]) -> bool:
    """Say whether a row is in the part that the rules were tuned on: three counties in four, by API county code.

    Montana's pair has only one county, which is split at a meridian.
    """
    return float(row["longitude"]) < -104.3 if pair == "mt-fracfocus" else int(row["truth"][2:5]) % 8 != 7


def pairs_within(groups: dict[str, list[str]]) -> set[tuple[str, str]]:
    """Return each pair of an `a` id and a `b` id that are in one group."""
    sides = ([[id for id in ids if id[0] == side] for side in "ab"] for ids in groups.values())
    return {pair for a, b in sides for pair in product(a, b)}


def score(pair: str, scratch: Path) -> dict[str, tuple[float, float, float]]:
    """Load a pair of lists, and return the precision, recall and F1 of each part."""
    rows, truth, found = {}, defaultdict(list), defaultdict(list)
    for side in "ab":
        with (
            (REAL_DATA / "wells" / f"{pair}-{side}.csv").open(newline="") as given,
            (scratch / f"{side}.csv").open("w", newline="") as blind,
        ):
            reader = csv.DictReader(given)
            writer = csv.DictWriter(
                blind, [name for name in reader.fieldnames or () if name != "truth"], extrasaction="ignore"
            )
            writer.writeheader()
            for row in reader:
                writer.writerow(row)
                rows[row["id"]] = row
                truth[row["truth"]].append(row["id"])
    output(["load", str(scratch / "a.csv"), str(scratch / "b.csv")], scratch / pair)
    for row in csv.DictReader(io.StringIO(output(["export", "--crosswalk"], scratch / pair))):
        found[row["MASTER_ID"]].append(row["CHOSEN_ID"])

    scores = {}
    for part, wanted in {"all": (True, False), "tuned on": (True,), "held out": (False,)}.items():
        true, made = (
            {each for each in pairs_within(groups) if was_tuned_on(pair, rows[each[0]]) in wanted}
            for groups in (truth, found)
        )
        precision, recall = len(true & made) / len(made), len(true & made) / len(true)
        scores[part] = (precision, recall, 2 * precision * recall / (precision + recall))
    return scores


def main() -> None:
    if not REAL_DATA.is_dir():
        print(f"accuracy: skipped, as there is no {REAL_DATA}")
        return
    with tempfile.TemporaryDirectory() as scratch:
        results = {pair: score(pair, Path(scratch)) for pair in PAIRS}
    parts = list(results[PAIRS[0]])
    print(f"{'precision, recall, F1':22}" + "".join(f"{part:24}" for part in parts))
    for pair, scores in results.items():
        print(f"{pair:22}" + "".join("{:.3f} {:.3f} {:.3f}       ".format(*scores[part]) for part in parts))
    print(
        f"{'mean F1':22}"
        + "".join(f"{sum(each[part][2] for each in results.values()) / len(PAIRS):17.4f}       " for part in parts)
    )


if __name__ == "__main__":
    main()
