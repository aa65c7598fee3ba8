import random
from datetime import timedelta

import pytest

from onewell.datasets.definitions.models import RetryStrategy
from onewell.datasets.scheduling.loaders import wait_minutes
from tests.datasets.service import DAY

STANDARD = {
    "id": "standard",
    "process": "GAS",
    "start": "11:00 EU2",
    "retryStrategy": {"strategy": "linear", "retryMinutes": 20},
}


def run(service, minutes, step=1):
    """The times at which a process was started."""
    times = []
    for _ in range(0, minutes, step):
        service.now += timedelta(minutes=step)
        service.tick()
        times += [f"{service.now:%H:%M}" for _ in service.starts()]
    return times


def test_a_loader_retries_until_every_dataset_is_complete(monitored):
    monitored.dataset("ACME.GAS.TTF")
    monitored.at(f"{DAY} 09:55").feed(smartFeed=True, loaders=[STANDARD])
    assert monitored.delivery()["smartStatus"] == "waiting"

    assert run(monitored, 30) == ["10:00", "10:20"]
    assert monitored.report("M01", "M02")["smartStatus"] == "running"
    assert run(monitored, 20) == ["10:40"]
    assert monitored.report("M01", dsid="ACME.GAS.TTF")["smartStatus"] == "loaded"
    assert run(monitored, 40) == []
    assert monitored.get("/delivery?_distinct=smartStatus") == ["loaded"]
    monitored.act("reset")
    assert [start["attempt"] for start in monitored.starts()] == [4]


def test_past_the_missing_time_a_loader_waits_for_a_person(monitored):
    monitored.at(f"{DAY} 17:30").feed(
        smartFeed=True, loaders=[STANDARD, {"id": "by-hand", "type": "manual", "process": "P"}]
    )
    monitored.services.smart_feed("ACME.GAS", monitored.now.date()).advance()
    assert [(start["loader"], start["ONDATE"], start["attempt"]) for start in monitored.starts()] == [
        ("standard", DAY, 1)
    ]

    assert run(monitored, 60) == ["17:50"]
    assert monitored.delivery()["smartStatus"] == "failed"
    started = monitored.ok("POST", f"/feed/ACME.GAS?_function=run&loader=by-hand&ondate={DAY}")
    assert [(start["id"], start["process"]) for start in monitored.starts()] == [(started["id"], "P")]
    assert monitored.call("POST", "/feed/ACME.GAS?_function=run&loader=other").status == 404


def test_with_no_missing_time_retries_end_after_a_day_and_closed_days_have_none(service):
    service.at("2025-01-17 08:00").dataset()
    service.feed(smartFeed=True, loaders=[{**STANDARD, "retryStrategy": {"retryMinutes": 600}}])

    assert run(service, 48 * 60, step=60) == ["10:00", "20:00", "06:00"]
    assert [service.delivery(ondate=day)["smartStatus"] for day in ("2025-01-17", "2025-01-18")] == [
        "failed",
        "holiday",
    ]


@pytest.mark.parametrize(("days", "first"), [(4, "10:00"), (5, "10:30")])
def test_an_auto_loader_starts_when_the_data_usually_comes(monitored, days, first):
    for day, time in list(enumerate(["10:20", "10:30", "16:00", "10:40", "10:10"], 6))[:days]:
        monitored.report("M01", "M02", ondate=f"2025-01-{day:02}", history=True, timestamp=f"2025-01-{day:02}T{time}Z")

    monitored.feed(smartFeed=True, loaders=[{"id": "auto", "type": "auto", "process": "GAS"}])

    assert run(monitored, 180, step=10)[0] == first


@pytest.mark.parametrize(
    ("strategy", "number", "least", "most"),
    [
        ("linear", 9, 40, 40),
        ("random", 9, 20, 60),
        ("eager", 3, 11, 34),
        ("eager", 50, 1, 1),
        ("lazy", 3, 45, 135),
        ("lazy", 5000, 240, 240),
    ],
)
def test_each_strategy_keeps_its_waits_in_range(strategy, number, least, most):
    retry, chance = RetryStrategy.parse({"strategy": strategy, "retryMinutes": 40}), random.Random(1)

    waits = [wait_minutes(retry, number, chance) for _ in range(3000)]

    assert (min(waits), max(waits)) == (least, most)
