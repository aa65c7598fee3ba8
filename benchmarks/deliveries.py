"""Monitoring reads what is open or asked for, however many datasets and days are stored."""

import dataclasses
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from benchmarks.measuring import ONEWELL, measure
from onewell.api.authorizer import authorizer_context
from onewell.api.openapi import all_routes
from onewell.api.routing import Api
from onewell.auth.principal import Principal
from onewell.backends.sqlite.embedded import Embedded
from onewell.datasets.deliveries import evaluation
from onewell.datasets.deliveries.reported_load import parse_load
from onewell.datasets.deliveries.update import Update
from onewell.datasets.ids import DeliveryId
from onewell.services import Services
from onewell.storage.context import Context
from onewell.worker import consume, report_queued_load, tick

API = "/api/dataset/v1"
START = datetime.now(UTC).replace(hour=0, minute=0) + timedelta(days=1)
"""In the future, so that the command finds no days to make up."""
DAY = str(START.date())


class Counting:
    """A store that counts the items and index keys that it hands out."""

    def __init__(self, store: Any) -> None:
        self._store, self.read = store, 0

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            result = getattr(self._store, name)(*arguments)
            self.read += len(result) if name in ("get", "lookup") else 0
            return self._counted(result) if name in ("query", "browse") else result

        return call

    def _counted(self, items: Iterator[Any]) -> Iterator[Any]:
        for item in items:
            self.read += 1
            yield item


class Installation:
    def __init__(self, embedded: Embedded, datasets: int) -> None:
        self.now, self.store, self._queues = START, Counting(embedded.backend.store), embedded.queues
        self.backend = dataclasses.replace(embedded.backend, store=self.store, clock=lambda: self.now)
        self._api = Api(self.backend, all_routes())
        self.dsids = [f"P.F{number // 100}.D{number}" for number in range(datasets)]

    def call(self, method: str, url: str, body: Any = None) -> None:
        path, _, query = url.partition("?")
        event = {
            "httpMethod": method,
            "path": path,
            "headers": {},
            "multiValueQueryStringParameters": parse_qs(query),
            "requestContext": {"stage": "local", "authorizer": authorizer_context(Principal.operator("main"))},
            "body": json.dumps(body),
        }
        if (response := self._api(event))["statusCode"] != 200:
            raise SystemExit(f"{url}: {response['body']}")

    def configure(self) -> None:
        feeds = [
            {"_id": id, "calendar": "DAILY", "late": "12:00"} for id in {id.rpartition(".")[0] for id in self.dsids}
        ]
        self.call("POST", "/api/wells/v1/apply", [*feeds, *({"_id": id} for id in self.dsids)])

    def check(self, hours: float = 0) -> None:
        self.now += timedelta(hours=hours)
        tick(self.backend)
        self._queues.drain(partial(consume, self.backend))

    def deliver(self, dsids: list[str], days_ago: int = 0) -> None:
        """In batches, and as history, to fill the store quickly."""

        def receive(update: Update) -> None:
            report = {"tenors": ["M01"], "history": True}
            evaluation.receive(update, parse_load(report, update.delivery.id, at=self.now, id="run", origin="loader"))

        for some in batched((DeliveryId(id, self.now.date() - timedelta(days_ago)) for id in dsids), 1000):
            Services(Context(self.backend, "main")).deliveries.update(some, receive, create=True)

    def show(self, title: str, work: Callable[[], object], times: int = 1) -> None:
        read, start = self.store.read, time.process_time()
        for _ in range(times):
            work()
        seconds, read = (time.process_time() - start) / times, (self.store.read - read) // times
        print(f"  {title:52} {1000 * seconds:9,.1f} CPU ms {read:7,} reads")


def scale(datasets: int, days: int, folder: Path) -> None:
    print(f"{datasets:,} datasets, {days} earlier days")
    with closing(Embedded(folder)) as embedded:
        installation = Installation(embedded, datasets)
        installation.show("apply them", installation.configure)
        installation.check()
        installation.deliver(installation.dsids[100:])
        for day in range(days):
            installation.deliver(installation.dsids, day + 1)
        installation.show("a check with nothing due", installation.check)
        installation.show("a check that finds 100 late, and alerts", partial(installation.check, 12.5))
        installation.show(
            "one dataset's day", partial(installation.call, "GET", f"{API}/delivery/{DAY}?dsid=P.F0.D7"), 20
        )
        installation.show(
            "one day's scores", partial(installation.call, "GET", f"{API}/delivery?_project=score&_limit=-1"), 10
        )
        for name in ("scores", "summary"):
            report = f"{API}/P?_function=report&name={name}&from={START.date() - timedelta(9)}&to={DAY}"
            installation.show(f"the {name} report of ten days", partial(installation.call, "GET", report))
        installation.show("the open alerts", partial(installation.call, "GET", f"{API}/alert?status=open"))
        installation.deliver(installation.dsids[:100])
        installation.show("the start of the next day", partial(installation.check, 12))


def loads(folder: Path) -> None:
    print("Loads")
    with closing(Embedded(folder)) as embedded:
        installation = Installation(embedded, 5)
        installation.configure()

        def post(dsid: str, size: int) -> None:
            events = [{"_id": str(number), "PRICE": number / 8} for number in range(size)]
            installation.call("POST", f"{API}/delivery/{dsid}:{DAY}?_project=status", {"events": events})

        def queue() -> None:
            report = {"dsid": installation.dsids[3], "ondate": DAY, "tenors": ["M01"]}
            report_queued_load(installation.backend, json.dumps(report), str(time.time_ns()), installation.now)

        for dsid, size in zip(installation.dsids, (10, 1000, 10_000), strict=False):
            installation.show(f"{size:,} events through the API", partial(post, dsid, size))
        installation.show("each of a delivery's first 100, through the queue", queue, 100)
        installation.show("each of its next 900", queue, 900)
        largest = max(
            len(item.body)
            for name in ("delivery", "journal", "holdings")
            for _, item in installation.store.query(f"main|{name}|{installation.dsids[3]}:{DAY}")
        )
        print(f"  its largest item then has {largest:,} bytes")


if __name__ == "__main__":
    most = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with tempfile.TemporaryDirectory() as root:
        for datasets, days in ((most // 10, 10), (most // 10, 1000), (most, 60)):
            scale(datasets, days, Path(root, f"{datasets}-{days}"))
        loads(Path(root, "loads"))
        print(f"onewell deliveries, {most:,} rows: {measure([ONEWELL, 'deliveries', DAY], Path(root, f'{most}-60'))}")
