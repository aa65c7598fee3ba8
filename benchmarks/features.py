"""Every other feature at one size and at ten times that, which should take at most ten times as long.

Each runs as a command on the folder and, where it can, as a client of `onewell serve`, whose queues do the work.
"""

import csv
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import httpx

from benchmarks.inputs import SOURCES, write_rows
from benchmarks.measuring import ONEWELL, measure, output
from onewell.reporting.export_excel import write_xlsx
from onewell.wells.rules import RULES

SIZES = (2_500, 25_000)


@contextmanager
def serving(data: Path) -> Iterator[dict[str, str]]:
    environment = {**os.environ, "ONEWELL_DATA": str(data)}
    with subprocess.Popen(
        [ONEWELL, "serve", "--port", "0"], env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stderr.readline().split()[-1]
            yield {"ONEWELL_URL": url, "ONEWELL_KEY": output(["key", "create", "--role", "admin"], data).strip()}
        finally:
            server.terminate()


def replay(server: dict[str, str]) -> float:
    start, headers = time.monotonic(), {"Authorization": f"Bearer {server['ONEWELL_KEY']}", "data-partition-id": "main"}
    with httpx.Client(base_url=server["ONEWELL_URL"], headers=headers, timeout=60) as client:
        body = {"operation": "replay", "filter": {"kinds": ["onewell:ingest:well-header:1.0.0"]}}
        id = client.post("/api/storage/v2/replay", json=body).raise_for_status().json()["replayId"]
        while client.get(f"/data-mastering/v1/jobs/{id}").json()["state"] == "running":
            time.sleep(0.1)
    return time.monotonic() - start


def time_features(count: int, scratch: Path) -> dict[str, float]:
    rows, rules, data = write_rows(scratch / "rows.csv", count), scratch / "rules.json", scratch / "data"
    rules.write_text(json.dumps({**RULES.match_rules[0], "fallbacks": RULES.match_rules[0]["fallbacks"][:7]}))
    duckdb.execute(f"COPY (FROM read_csv('{rows}')) TO '{scratch}/rows.parquet'")
    with rows.open(newline="") as text, (scratch / "rows.xlsx").open("wb") as book:
        write_xlsx(([cell or None for cell in row] for row in csv.reader(text)), book)
    anywhere = {
        "load CSV": ["load", rows],
        "load again": ["load", rows],
        "preview": ["preview", rules],
        "change match rules": ["apply", rules],
        "change merge rules": ["prefer", *reversed(SOURCES)],
        "export CSV": ["export"],
        "export Excel": ["export", "--format", "xlsx"],
        "export crosswalk": ["export", "--crosswalk"],
        "cases": ["cases"],
    }
    local = {**anywhere, "verify": ["verify"], "backup": ["backup", scratch / "backup"]}
    times = {name: measure([ONEWELL, *command], data).wall_seconds for name, command in local.items()}
    for name, command in {"restore": "backup", "load Parquet": "rows.parquet", "load Excel": "rows.xlsx"}.items():
        times[name] = measure([ONEWELL, name.split()[0], scratch / command], scratch / name).wall_seconds
    with serving(scratch / "served") as server:
        times |= {f"{name}, HTTP": measure([ONEWELL, *each], **server).wall_seconds for name, each in anywhere.items()}
        times["replay, HTTP"] = replay(server)
    return times


if __name__ == "__main__":
    results = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            results.append(time_features(size, Path(folder)))
    print("{:26}{:>8,} rows{:>8,} rows".format("seconds", *SIZES))
    for name, small in results[0].items():
        print(f"{name:26}{small:13.1f}{results[1][name]:13.1f}{results[1][name] / small:7.1f} x")
