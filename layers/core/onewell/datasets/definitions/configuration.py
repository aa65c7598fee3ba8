"""Reads the configuration: feeds, datasets, calendars and groups."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import cast

from onewell.core.errors import NotFound
from onewell.core.json import Json
from onewell.datasets.calendars import calendar
from onewell.datasets.calendars.times import zone, zone_name
from onewell.datasets.calendars.types import CalendarDefinition
from onewell.datasets.checks.runner import expand_groups
from onewell.datasets.checks.types import QualityGroup, ResolvedCheck
from onewell.datasets.definitions.catalogue import SAMPLES
from onewell.datasets.definitions.requirements import Requirements
from onewell.datasets.definitions.store import DEFAULT_GROUP, DefinitionStore, StoredDefinition, kind_of
from onewell.datasets.definitions.types import DatasetDefinition, DefinitionKind, FeedDefinition, SettingKind
from onewell.datasets.ids import feed_of, is_dataset
from onewell.datasets.text import quoted


class Configuration:
    """Reads each thing once, so it serves one step of work and is then dropped."""

    def __init__(self, store: DefinitionStore) -> None:
        self._store = store
        self.entries: dict[str, StoredDefinition] = {}
        self.cached_settings: dict[tuple[SettingKind, str], Json | None] = {}
        """Calendars and groups, by kind and name."""

    def fetch(self, ids: Iterable[str]) -> list[StoredDefinition]:
        """Read definitions by id, along with the feeds of datasets."""
        ids = list(ids)
        wanted = {*ids, *(feed_of(id) for id in ids if is_dataset(id))}
        if absent := [id for id in wanted if id not in self.entries]:
            self.entries |= self._store.get_many(absent)
        return [self.entries[id] for id in ids]

    def entry(self, id: str) -> StoredDefinition:
        return self.entries.get(id) or self.fetch([id])[0]

    def managed(self, id: str) -> StoredDefinition:
        if not (entry := self.entry(id)).managed:
            raise NotFound(f"the {kind_of(id)} {id} is not monitored")
        return entry

    def ids(self, kind: DefinitionKind, prefix: str = "") -> list[str]:
        samples = (id for id in SAMPLES if kind_of(id) == kind and id.startswith(prefix))
        return sorted({*self._store.ids(kind, prefix), *samples})

    def visible(self, kind: DefinitionKind, prefix: str = "") -> list[StoredDefinition]:
        return [entry for entry in self.fetch(self.ids(kind, prefix)) if entry.known]

    def datasets(self, prefix: str = "") -> list[Dataset]:
        """List the monitored datasets whose ids start with a prefix."""
        return [self.dataset(entry.id) for entry in self.visible("dataset", prefix) if entry.managed]

    def matching(self, text: str, allowed: Callable[[str], bool]) -> list[Dataset]:
        """Find the allowed dataset with this id, or else all those whose ids start with it."""
        if is_dataset(text) and allowed(text) and self.entry(text).known:
            return [self.dataset(text)]
        if not (entries := [each for each in self.visible("dataset", text) if allowed(each.id)]) and text:
            raise NotFound(f"no dataset's id starts with {quoted(text)}")
        return [self.dataset(entry.id) for entry in entries]

    def dataset(self, dsid: str) -> Dataset:
        return Dataset(self, self.entry(dsid))

    def feed(self, id: str) -> FeedDefinition:
        """Return the definition of a feed that its datasets go by."""
        return (entry if (entry := self.entry(id)).managed else StoredDefinition(id, own={})).as_feed()

    def setting(self, kind: SettingKind, name: str) -> Json | None:
        if (kind, name) not in self.cached_settings:
            self.cached_settings[kind, name] = self._store.settings[kind].get(name) if 0 < len(name) <= 200 else None
        return self.cached_settings[kind, name]

    def group(self, name: str) -> QualityGroup | None:
        return cast("QualityGroup | None", self.setting("group", name)) or (
            DEFAULT_GROUP if name == "default" else None
        )

    def own_calendar(self, name: str) -> CalendarDefinition | None:
        return cast("CalendarDefinition | None", self.setting("calendar", name))

    def has_calendar(self, name: str) -> bool:
        return bool(self.own_calendar(name)) or calendar.is_built_in(name)

    def calendar(self, name: str) -> calendar.Calendar:
        if own := self.own_calendar(name):
            return calendar.from_rules(own["rules"])
        if not calendar.is_built_in(name):
            raise NotFound(f"there is no calendar {quoted(name)}")
        return calendar.built_in(name)


@dataclass
class Dataset:
    """A dataset together with its feed."""

    configuration: Configuration
    entry: StoredDefinition

    @property
    def id(self) -> str:
        return self.entry.id

    @cached_property
    def record(self) -> DatasetDefinition:
        return self.entry.as_dataset()

    @cached_property
    def feed(self) -> FeedDefinition:
        return self.configuration.feed(feed_of(self.id))

    def ondate(self, at: datetime) -> date:
        return feed_ondate(self.feed, at)

    def first_ondate(self) -> date:
        """Return the day on which it became managed."""
        return self.ondate(datetime.fromisoformat(self.entry.since)) if self.entry.since else date.max

    def holiday(self, day: date) -> str | None:
        return self.configuration.calendar(self.feed["calendar"]).holiday(day)

    def requirements(self, ondate: date) -> Requirements:
        feed, managed = self.feed, self.entry.managed
        return Requirements(
            expected=self.record["expected"],
            checks=self.completeness_checks(),
            holiday=bool(self.holiday(ondate)),
            zone=feed_zone(feed),
            timezone=feed.get("timezone") if managed else None,
            time=feed.get("time") if managed else None,
            late=feed.get("late") if managed else None,
            missing=feed.get("missing") if managed else None,
            smart=managed and feed.get("smartFeed", False),
        )

    def completeness_checks(self) -> list[ResolvedCheck]:
        return expand_groups(self.record.get("expectedChecks", ()), self.configuration.group)

    def quality_checks(self) -> list[ResolvedCheck]:
        group: list[ResolvedCheck] = [{"group": name}] if (name := self.record.get("qualityGroup")) else []
        critical: list[ResolvedCheck] = [{**check, "critical": True} for check in self.record.get("criticalChecks", ())]
        return expand_groups([*self.record.get("checks", ()), *group, *critical], self.configuration.group)


def feed_zone(feed: FeedDefinition) -> str:
    zones = (time.partition(" ")[2] for time in (feed.get("late", ""), feed.get("time", "")))
    return zone_name(None, feed.get("timezone") or next(filter(None, zones), None))


def feed_ondate(feed: FeedDefinition, at: datetime) -> date:
    return at.astimezone(zone(feed_zone(feed))).date()
