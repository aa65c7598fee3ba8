"""Invents three weeks of deliveries for the demo, reported on a clock that is wound back."""

import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time

from onewell.core.json import Json
from onewell.datasets.definitions.requirements import MINUTE
from onewell.datasets.deliveries.reported_load import parse_load
from onewell.datasets.ids import DeliveryId
from onewell.services import Services
from onewell.storage.context import Context

_TIMES = {"time": "05:00 UTC", "late": "06:00 UTC", "missing": "18:00 UTC"}
_CHECKS = [{"name": "no zero values", "expression": "zeroCheck('VALUE')"}]
_FEEDS = {"DEMO.FIELD": "DAILY", "DEMO.PRICES": "BUSINESS"}
_DATASETS = {
    "DEMO.FIELD.GAS": ("H", 24),
    "DEMO.FIELD.OIL": ("H", 24),
    "DEMO.PRICES.CRUDE": ("M", 12),
    "DEMO.PRICES.GAS": ("M", 12),
}
"""By dataset, the prefix and the number of its tenors."""
_PROBLEMS = {
    "DEMO.FIELD.GAS": {1: "short", 9: "late", 15: "corrected"},
    "DEMO.FIELD.OIL": {1: "late", 4: "corrected", 12: "late", 13: "late"},
    "DEMO.PRICES.GAS": {2: "corrected", 5: "late", 8: "late", 17: "corrected"},
}
"""By dataset, what went wrong how many days ago."""


def has_sample_deliveries(services: Services) -> bool:
    return services.configuration().entry(next(iter(_DATASETS))).known


def add_sample_deliveries(services: Services, period: list[date], now: datetime) -> None:
    """Define the sample feeds and datasets, and report their loads for each day of the period, up to `now`."""
    context = services.context

    def at(moment: datetime) -> Services:
        return Services(Context(replace(context.backend, clock=lambda: moment), context.partition, user="demo"))

    documents: list[Json] = [{"_id": id, "calendar": calendar, **_TIMES} for id, calendar in _FEEDS.items()]
    documents += [{"_id": id, "expected": {"*": count}, "checks": _CHECKS} for id, (_, count) in _DATASETS.items()]
    at(datetime.combine(period[0], time(), UTC)).configurator.configure(
        lambda draft: list(map(draft.define, documents))
    )
    rng, configuration = random.Random(1), services.configuration()
    for day in period:
        start = datetime.combine(day, time(), UTC)
        at(start).monitor.reconcile(_FEEDS)
        for id in (DeliveryId(dsid, day) for dsid in _DATASETS if not configuration.dataset(dsid).holiday(day)):
            for minute, events in _loads(id.dsid, (now.date() - day).days, rng):
                if (sent := start + minute * MINUTE) <= now:
                    load = parse_load({"events": events}, id, at=sent, id=f"run-{sent:%m%d-%H%M}", origin="demo")
                    at(sent).delivery_actions.report_load(id, load)


def _loads(dsid: str, days_ago: int, rng: random.Random) -> Iterator[tuple[int, list[Json]]]:
    """Yield a dataset's loads for one day, each as its minute of the day and its events."""
    (prefix, count), problem = _DATASETS[dsid], _PROBLEMS.get(dsid, {}).get(days_ago)
    events = [{"relative": f"{prefix}{n + 1}", "VALUE": round(rng.uniform(70, 80), 2)} for n in range(count)]
    minute = 360 + rng.choice((25, 50, 130, 300)) if problem == "late" else rng.randint(305, 355)
    if problem == "corrected":
        yield minute, [{**events[0], "VALUE": 0}, *events[1:]]
        yield minute + 90, events[:1]
    else:
        yield minute, events[:-5] if problem == "short" else events
