"""Cold starts of the built API functions, and `onewell --help`, beside the least that could do. Needs `make sam`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measuring import ONEWELL
from tests.support.lambda_runtime import running
from tests.support.template import sample_event, template, triggers

BARE = """
import boto3
from aws_lambda_powertools import Logger
from aws_lambda_powertools.event_handler import APIGatewayRestResolver
from pydantic import BaseModel

def handler(event, context):
    {}
    return {{"statusCode": 200}}
"""
ENVIRONMENT = {
    **dict.fromkeys(template()["Globals"]["Function"]["Environment"]["Variables"], "unused"),
    **dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "dummy"),
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
}


def cold_start(name: str, code: Path | None = None) -> None:
    """To the answer of a request that needs the routes and the table's client, but no call to AWS."""
    with running(name, ENVIRONMENT, code) as invoke:
        if (outcome := invoke({**sample_event("api"), "path": "/health"})).value.get("statusCode") != 200:
            raise SystemExit(f"{name} answered {outcome}")


def compare(ways: dict[str, Callable[[], object]]) -> None:
    best = dict.fromkeys(ways, float("inf"))
    for _ in range(15):
        for name, run in ways.items():
            start = time.perf_counter()
            run()
            best[name] = min(best[name], time.perf_counter() - start)
    for name, seconds in best.items():
        print(f"  {name:24}{1000 * seconds:5.0f} ms {seconds / next(iter(best.values())):5.2f} x")


def main() -> None:
    names = dict.fromkeys(function["Name"] for function, _ in triggers("Api"))
    with tempfile.TemporaryDirectory() as folder:
        ways = {}
        for label, work in {"bare": "pass", "bare, with one client": "boto3.client('dynamodb')"}.items():
            (code := Path(folder, str(len(ways)))).mkdir()
            (code / "app.py").write_text(BARE.format(work))
            ways[label] = partial(cold_start, next(iter(names)), code)
        print("cold start")
        compare(ways | {name: partial(cold_start, name) for name in names})
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, env=environment)
    print("the command")
    compare(
        {
            "import typer": partial(run, [sys.executable, "-c", "import typer"]),
            "--help": partial(run, [ONEWELL, "--help"]),
        }
    )


if __name__ == "__main__":
    main()
