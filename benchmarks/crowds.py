"""Checks that crowded wells are grouped rightly, in time that grows with their number and no faster."""

import math
import random
import string
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measuring import ONEWELL, measure, output

type Well = Callable[[random.Random], tuple[str, float, float]]

_DEGREES_IN_150_METRES = 150 / 111_195


def random_name(chance: random.Random) -> str:
    return f"{''.join(chance.choices(string.ascii_uppercase, k=10))} {chance.randint(1, 3000)}"


def random_position(chance: random.Random) -> tuple[float, float]:
    return chance.uniform(30, 48), chance.uniform(-110, -85)


SEPARATE: dict[str, Well] = {
    "all named UNKNOWN": lambda chance: ("UNKNOWN", *random_position(chance)),
    "all at one position": lambda chance: (random_name(chance), 35.5, -97.5),
    "one name at one position": lambda chance: ("SMITH 1", 35.5, -97.5),
}
FIELDS = {
    "a dense field": {"renamed": False, "shuffled": False},
    "a dense field, in no order": {"renamed": False, "shuffled": True},
    "a dense field, all renamed": {"renamed": True, "shuffled": False},
}


def load(folder: Path, lists: dict[str, list[str]], wells: int) -> float:
    """Load lists of rows, check that there are then that many wells, and return the CPU seconds."""
    for source, rows in lists.items():
        (folder / f"{source}.csv").write_text("\n".join(["id,api,name,latitude,longitude", *rows, ""]))
    named = ["--source", *lists] if len(lists) == 1 else []
    cost = measure([ONEWELL, "load", *(folder / f"{source}.csv" for source in lists), *named], folder / "data")
    if (found := len(output(["export"], folder / "data").splitlines()) - 1) != wells:
        raise SystemExit(f"{wells:,} wells became {found:,}")
    return cost.cpu_seconds


def load_separate(well: Well, count: int) -> float:
    """Load that many different wells as two sources."""
    chance = random.Random(count)
    lists = {each: ["{},,{},{},{}".format(number, *well(chance)) for number in range(count // 2)] for each in "ab"}
    with tempfile.TemporaryDirectory() as folder:
        return load(Path(folder), lists, count)


def load_field(count: int, *, renamed: bool, shuffled: bool) -> tuple[float, float]:
    """Load two lists of one field of wells 150 m apart, the second without API numbers, and then one changed row."""
    chance, wells = random.Random(count), count // 2
    side, first, second = math.isqrt(wells) + 1, [], []
    for number in range(wells):
        north, east = (each * _DEGREES_IN_150_METRES for each in divmod(number, side))
        name, position = random_name(chance), f"{31.7 + north:.6f},{-102.25 + east / 0.85:.6f}"
        first.append(f"{number},42329{number + 1:05},{name},{position}")
        second.append(f"{number},,{random_name(chance) if renamed else name},{position}")
    changed = second[wells // 2 + side // 2].split(",")
    changed[2] = random_name(chance)
    for rows in (first, second) if shuffled else ():
        chance.shuffle(rows)
    with tempfile.TemporaryDirectory() as folder:
        return load(Path(folder), {"a": first, "b": second}, wells), load(
            Path(folder), {"b": [",".join(changed)]}, wells
        )


def growth(count: int, small: float, large: float) -> str:
    return f"{count:,} take {small:.1f} CPU s, and {4 * count:,} take {large:.1f}, {large / small:.1f} times as long"


if __name__ == "__main__":
    for title, well in SEPARATE.items():
        print(f"{title}: {growth(5_000, load_separate(well, 5_000), load_separate(well, 20_000))}")
    for title, options in FIELDS.items():
        (small, one_of_few), (large, one_of_many) = load_field(2_000, **options), load_field(8_000, **options)
        print(f"{title}: {growth(2_000, small, large)}; then one row takes {one_of_few:.1f} and {one_of_many:.1f}")
