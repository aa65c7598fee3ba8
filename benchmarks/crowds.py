"""Checks that wells which all share a name or a position stay separate, in time that grows with their number."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measuring import ONEWELL, measure, output

type Well = Callable[[random.Random], tuple[str, float, float]]


def random_name(chance: random.Random) -> str:
    return f"{''.join(chance.choices('ABCDEFGHIJKLMNOPQRSTUVWXYZ', k=10))} {chance.randint(1, 3000)}"


def random_position(chance: random.Random) -> tuple[float, float]:
    return chance.uniform(30, 48), chance.uniform(-110, -85)


SCENARIOS: dict[str, Well] = {
    "all named UNKNOWN": lambda chance: ("UNKNOWN", *random_position(chance)),
    "all at one position": lambda chance: (random_name(chance), 35.5, -97.5),
    "one name at one position": lambda chance: ("SMITH 1", 35.5, -97.5),
}


def load(well: Well, count: int) -> float:
    """Load that many wells as two sources, and return the CPU seconds."""
    chance = random.Random(count)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / name for name in ("a.csv", "b.csv")]
        for file in files:
            rows = ("{},{},{},{}\n".format(number, *well(chance)) for number in range(count // 2))
            file.write_text("id,name,latitude,longitude\n" + "".join(rows))
        cost = measure([ONEWELL, "load", *map(str, files)], Path(folder) / "data")
        if (wells := len(output(["export"], Path(folder) / "data").splitlines()) - 1) != count:
            raise SystemExit(f"{count:,} wells became {wells:,}")
    return cost.cpu_seconds


if __name__ == "__main__":
    for title, well in SCENARIOS.items():
        small, large = load(well, 5_000), load(well, 20_000)
        print(f"{title}: 5,000 take {small:.1f} CPU s, and 20,000 take {large:.1f}, {large / small:.1f} times as long")
