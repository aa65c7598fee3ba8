"""Runs a command and measures it together with the processes that it starts."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson
import psutil

from onewell.core.json import digest

ONEWELL = str(Path(sys.executable).with_name("onewell"))
REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return f"{self.wall_seconds:6.1f} s wall {self.cpu_seconds:6.1f} s CPU {self.peak_megabytes:5.0f} MB"


def measure(
    command: Sequence[object], data: Path | None = None, out: Path = Path(os.devnull), **variables: str
) -> Cost:
    before, peak = os.times(), 0
    command, environment = list(map(str, command)), {**os.environ, "ONEWELL_DATA": str(data), **variables}
    with (
        out.open("wb") as file,
        psutil.Popen(command, env=environment, stdout=file, stderr=subprocess.DEVNULL) as process,
    ):
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            time.sleep(min(0.1, 0.002 + (os.times().elapsed - before.elapsed) / 50))
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} exited with {process.returncode}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(after.elapsed - before.elapsed, cpu, peak / 1e6)


def script(module: str, *arguments: object) -> list[str]:
    return [sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)]


def sizes() -> list[int]:
    return [int(each) for each in sys.argv[1:]] or [10_000, 100_000, 1_000_000]


def fingerprint(lines: Iterable[bytes], *fields: str) -> int:
    """The same for the same golden records in any order. Splink writes a null where onewell leaves a value out."""
    total = 0
    for record in map(orjson.loads, lines):
        total += int(
            digest([{name: value for name, value in record[each].items() if value is not None} for each in fields]), 16
        )
    return total


def output(arguments: list[str], data: Path) -> str:
    environment = {**os.environ, "ONEWELL_DATA": str(data)}
    return subprocess.run([ONEWELL, *arguments], env=environment, capture_output=True, text=True, check=True).stdout
