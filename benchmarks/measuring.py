"""Runs a command and measures it together with the processes that it starts."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ONEWELL = str(Path(sys.executable).with_name("onewell"))
REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return f"{self.wall_seconds:6.1f} s wall {self.cpu_seconds:6.1f} s CPU {self.peak_megabytes:5.0f} MB"


def measure(command: list[str], data: Path) -> Cost:
    before, peak = os.times(), 0
    environment = {**os.environ, "ONEWELL_DATA": str(data)}
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} exited with {process.returncode}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(after.elapsed - before.elapsed, cpu, peak / 1e6)


def output(arguments: list[str], data: Path) -> str:
    environment = {**os.environ, "ONEWELL_DATA": str(data)}
    return subprocess.run([ONEWELL, *arguments], env=environment, capture_output=True, text=True, check=True).stdout
