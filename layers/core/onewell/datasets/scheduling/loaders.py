"""Smart feeds: loaders start a process again and again, until every dataset of the feed is complete."""

import random
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from statistics import median
from typing import TypedDict

from onewell.core.errors import NotFound
from onewell.core.json import clone
from onewell.datasets.calendars.times import instant, zone
from onewell.datasets.definitions.configuration import Configuration, Dataset, feed_zone
from onewell.datasets.definitions.models import Loader, RetryStrategy
from onewell.datasets.definitions.requirements import MINUTE
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.definitions.types import FeedDefinition
from onewell.datasets.deliveries import timers
from onewell.datasets.deliveries.delivery import Delivery
from onewell.datasets.deliveries.outbox import LoaderStart, outbox_event
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.datasets.deliveries.types import SmartStatus
from onewell.datasets.ids import DAY, DeliveryId, format_instant
from onewell.datasets.text import quoted
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Put

_GROWTH = {"random": 1.0, "eager": 0.75, "lazy": 1.5}
_DAYS_TO_LEARN_FROM, _FEWEST_DAYS, _DAYS_TO_SEARCH = 20, 5, 160

type SmartFeedFactory = Callable[[str, date], SmartFeed]

type _Step = Callable[[Configuration, _FeedDay], list[LoaderStart]]
"""Changes a day's state, and returns the processes to start."""


class _LoaderRuns(TypedDict, total=False):
    attempt: int
    """How often the process has been started, by the schedule or by hand."""
    retries: int
    """How often the schedule has started it."""
    first: str
    next: str
    requested: str
    """The id of the latest start by hand, so that a retried write does not start it twice."""


class _FeedDay(TypedDict):
    """The stored state of a feed's loaders for one ondate."""

    runs: dict[str, _LoaderRuns]
    halted: bool
    timer: str | None


def wait_minutes(retry: RetryStrategy, number: int, rng: random.Random) -> int:
    """Choose the wait before a retry, counted from 1."""
    if retry.strategy == "linear":
        return retry.retry_minutes
    wait = retry.retry_minutes * rng.uniform(0.5, 1.5) * _GROWTH[retry.strategy] ** min(number - 1, 100)
    return min(240, max(1, round(wait)))


class SmartFeed:
    """One feed on one ondate."""

    def __init__(
        self, context: Context, definitions: DefinitionStore, deliveries: DeliveryStore, feed: str, ondate: date
    ) -> None:
        self._context, self._definitions, self._deliveries = context, definitions, deliveries
        self._feed, self._ondate = feed, ondate
        self._name = f"{keys.LOADER_RUNS}{feed}:{ondate}"

    def status(self, configuration: Configuration, delivery: Delivery) -> SmartStatus:
        if delivery.requirements.holiday:
            return "holiday"
        if delivery.complete and self._completed_at(configuration, self._ondate):
            return "loaded"
        _, state = self._read()
        return "failed" if state["halted"] else "running" if state["runs"] else "waiting"

    def advance(self) -> None:
        """Start what is due, and set the timer for what comes next."""
        self._change(self._advance)

    def run(self, loader_id: str) -> LoaderStart:
        id, starts = str(uuid.uuid4()), []

        def step(configuration: Configuration, state: _FeedDay) -> list[LoaderStart]:
            loaders = map(Loader.parse, configuration.managed(self._feed).as_feed().get("loaders", ()))
            if not (loader := next((each for each in loaders if each.id == loader_id), None)):
                raise NotFound(f"the feed {self._feed} has no loader {quoted(loader_id)}")
            if state["runs"].get(loader.id, {}).get("requested") == id:
                return []
            starts.append(self._start(loader, state, id))
            state["runs"][loader.id]["requested"] = id
            return starts[-1:]

        self._change(step)
        return starts[-1]

    def _read(self) -> tuple[int, _FeedDay]:
        if stored := self._context.documents.get(self._name):
            return stored.revision, stored.value
        return 0, {"runs": {}, "halted": False, "timer": None}

    def _change(self, step: _Step) -> None:
        def plan() -> list[Put]:
            revision, before = self._read()
            starts = step(Configuration(self._definitions), state := clone(before))
            put = Put(self._name, MAIN, state, revision, outbox_event(self._context, starts))
            return [] if state == before else [put, *timers.replace_timer(before["timer"], state["timer"])]

        self._context.documents.transact("running a loader", plan)

    def _advance(self, configuration: Configuration, state: _FeedDay) -> list[LoaderStart]:
        feed, now = configuration.feed(self._feed), self._context.backend.clock()
        state["timer"], state["halted"] = None, False
        if (
            not feed.get("smartFeed")
            or not self._datasets(configuration)
            or self._completed_at(configuration, self._ondate)
        ):
            return []
        starts, next_times, ended = [], [], False
        for loader in map(Loader.parse, feed.get("loaders", ())):
            calendar = loader.calendar or feed["calendar"]
            if loader.type == "manual" or configuration.calendar(calendar).holiday(self._ondate):
                continue
            run = state["runs"].get(loader.id, {})
            due = datetime.fromisoformat(run["next"]) if "next" in run else self._first_run(configuration, feed, loader)
            first = datetime.fromisoformat(run["first"]) if "first" in run else max(due, now)
            end = self._at(feed, feed["missing"]) + MINUTE if "missing" in feed else first + DAY
            if now >= end:
                ended = True
                continue
            if now >= due:
                starts.append(self._start(loader, state, str(uuid.uuid4())))
                run = state["runs"][loader.id]
                run["retries"] = run.get("retries", 0) + 1
                wait = wait_minutes(loader.retry_strategy or RetryStrategy(), run["retries"], random.Random())
                # From the whole minute, or a tick that comes a moment earlier than this one would find nothing due.
                due = now.replace(second=0, microsecond=0) + wait * MINUTE
                run["first"], run["next"] = format_instant(first), format_instant(due)
            next_times.append(min(due, end))
        if next_times:
            state["timer"] = timers.timer_key(min(next_times), "loaders", f"{self._feed}:{self._ondate}")
        state["halted"] = ended and not next_times
        return starts

    def _start(self, loader: Loader, state: _FeedDay, id: str) -> LoaderStart:
        run = state["runs"].setdefault(loader.id, {"attempt": 0})
        run["attempt"] += 1
        return {
            "id": id,
            "process": loader.process,
            "feed": self._feed,
            "loader": loader.id,
            "ONDATE": self._ondate.isoformat(),
            "attempt": run["attempt"],
        }

    def _first_run(self, configuration: Configuration, feed: FeedDefinition, loader: Loader) -> datetime:
        if loader.type == "auto":
            finishes = list(islice(self._completion_minutes(configuration, feed), _DAYS_TO_LEARN_FROM))
            if len(finishes) >= _FEWEST_DAYS:
                start = datetime.combine(self._ondate, time(), zone(feed_zone(feed)))
                return (start + timedelta(minutes=median(finishes))).astimezone(UTC)
        return self._at(feed, loader.start or feed.get("time") or f"00:00 {feed_zone(feed)}")

    def _completion_minutes(self, configuration: Configuration, feed: FeedDefinition) -> Iterator[int]:
        """Yield, for each earlier complete day, the wall-clock minutes from its start to its last delivery."""
        local = zone(feed_zone(feed))
        for day in (self._ondate - back * DAY for back in range(1, _DAYS_TO_SEARCH)):
            if finished := self._completed_at(configuration, day):
                yield (
                    datetime.fromisoformat(finished).astimezone(local) - datetime.combine(day, time(), local)
                ) // MINUTE

    def _completed_at(self, configuration: Configuration, day: date) -> str | None:
        """Find when the last of the day's deliveries became complete, if all are."""
        datasets = self._datasets(configuration)
        needed = {each.id for each in datasets if each.first_ondate() <= day or day >= self._ondate}
        times = {}
        for delivery in self._deliveries.get(DeliveryId(each.id, day) for each in datasets):
            if not delivery.state.completed:
                return None
            times[delivery.dsid] = delivery.state.completed
        return max(times.values()) if times and needed <= times.keys() else None

    def _datasets(self, configuration: Configuration) -> list[Dataset]:
        return configuration.datasets(f"{self._feed}.")

    def _at(self, feed: FeedDefinition, text: str) -> datetime:
        return instant(text, feed.get("timezone"), self._ondate)
