"""The demo's deliveries: three weeks of invented loads, reported on a clock that is wound back."""

import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time

from onewell.cli.deliveries import DATASETS, catch_up, print_table
from onewell.cli.places import Local
from onewell.cli.terminal import say
from onewell.context import Context
from onewell.datasets.configuration import Configuration
from onewell.datasets.configuring import configure
from onewell.datasets.ids import DAY, DeliveryId, days
from onewell.datasets.loads import parse_load
from onewell.datasets.operating import report_load
from onewell.datasets.terms import MINUTE
from onewell.datasets.watching import Watch
from onewell.values import Json

_DAYS = 21
_TIMES = {"time": "05:00 UTC", "late": "06:00 UTC", "missing": "18:00 UTC"}
_CHECKS = [{"name": "no zero values", "expression": "zeroCheck('VALUE')"}]
_FEEDS = {"DEMO.FIELD": "DAILY", "DEMO.PRICES": "BUSINESS"}
_DATASETS = {
    "DEMO.FIELD.GAS": ("H", 24),
    "DEMO.FIELD.OIL": ("H", 24),
    "DEMO.PRICES.CRUDE": ("M", 12),
    "DEMO.PRICES.GAS": ("M", 12),
}
"""Each with the prefix and number of its tenors."""
_TROUBLES = {
    "DEMO.FIELD.GAS": {1: "short", 9: "late", 15: "corrected"},
    "DEMO.FIELD.OIL": {1: "late", 4: "corrected", 12: "late", 13: "late"},
    "DEMO.PRICES.GAS": {2: "corrected", 5: "late", 8: "late", 17: "corrected"},
}
"""By how many days ago."""


def show_deliveries(local: Local) -> None:
    now = local.embedded.backend.clock()
    period = days(now.date() - _DAYS * DAY, now.date())
    if not Configuration(local.workspace.context).entry(next(iter(_DATASETS))).known:
        _generate(local.workspace.context, period, now)
    catch_up(local)

    def report(name: str) -> list[Json]:
        rows: list[Json] = local.call("GET", f"{DATASETS}/DEMO.", _function="report", name=name)
        return rows

    corrected, alerts = report("corrections"), local.call("GET", f"{DATASETS}/alert", status="open")
    scores = {
        each["_id"]: str(each["score"] or ".")
        for day in period
        for each in local.call("GET", f"{DATASETS}/delivery/{day}", _project="score")
    }
    rows = [
        [
            dsid := row["dsid"],
            "".join(scores.get(f"{dsid}:{day}", " ") for day in period),
            f"{row['onTimePercent'] or 0:.0f}%",
            str(sum(each["dsid"] == dsid for each in corrected)),
            str(sum(each["dsid"] == dsid for each in alerts)),
        ]
        for row in report("scores")
    ]
    say("Three weeks of invented deliveries. A day scores 4 if on time, and 1 if over four hours late:", "bold")
    print_table(("Dataset", "Scores, to today", "On time", "Corrections", "Open alerts"), [(row, "") for row in rows])
    say(f"To see the one that came short: onewell deliveries {period[-2]}")


def _generate(context: Context, period: list[date], now: datetime) -> None:
    def at(moment: datetime) -> Context:
        return Context(replace(context.backend, clock=lambda: moment), context.partition, user="demo")

    documents: list[Json] = [{"_id": id, "calendar": calendar, **_TIMES} for id, calendar in _FEEDS.items()]
    documents += [{"_id": id, "expected": {"*": count}, "checks": _CHECKS} for id, (_, count) in _DATASETS.items()]
    configure(at(datetime.combine(period[0], time(), UTC)), lambda draft: list(map(draft.define, documents)))
    chance, configuration = random.Random(1), Configuration(context)
    for day in period:
        start = datetime.combine(day, time(), UTC)
        Watch(at(start)).visit(_FEEDS)
        for id in (DeliveryId(dsid, day) for dsid in _DATASETS if not configuration.dataset(dsid).holiday(day)):
            for minute, events in _loads(id.dsid, (now.date() - day).days, chance):
                if (sent := start + minute * MINUTE) <= now:
                    load = parse_load({"events": events}, id, at=sent, id=f"run-{sent:%m%d-%H%M}", origin="demo")
                    report_load(at(sent), id, load)


def _loads(dsid: str, days_ago: int, chance: random.Random) -> Iterator[tuple[int, list[Json]]]:
    """Each at its minute of the day."""
    (prefix, count), trouble = _DATASETS[dsid], _TROUBLES.get(dsid, {}).get(days_ago)
    events = [{"relative": f"{prefix}{n + 1}", "VALUE": round(chance.uniform(70, 80), 2)} for n in range(count)]
    minute = 360 + chance.choice((25, 50, 130, 300)) if trouble == "late" else chance.randint(305, 355)
    if trouble == "corrected":
        yield minute, [{**events[0], "VALUE": 0}, *events[1:]]
        yield minute + 90, events[:1]
    else:
        yield minute, events[:-5] if trouble == "short" else events
