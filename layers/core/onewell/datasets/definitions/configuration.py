"""Reads the configuration: feeds, datasets, calendars and groups."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple

from onewell.core.errors import NotFound
from onewell.core.json import Json
from onewell.datasets.calendars import calendar
from onewell.datasets.calendars.times import zone, zone_name
from onewell.datasets.checks.runner import expand
from onewell.datasets.definitions.catalogue import SAMPLES
from onewell.datasets.definitions.models import defaults
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.definitions.terms import Terms
from onewell.datasets.ids import feed_of, is_dataset, shown

DEFAULT_GROUP: Json = {"_id": "default", "type": "quality", "category": "dataset", "name": "default", "checks": []}


class StoredDefinition(NamedTuple):
    """All that is stored about one feed or dataset."""

    id: str
    revision: int = 0
    own: Json | None = None
    """The customer's fields, while it is managed."""
    since: str | None = None
    """When it became managed."""
    catalogued: Json | None = None

    @property
    def managed(self) -> bool:
        return self.own is not None

    @property
    def listed(self) -> Json | None:
        """The catalogue's definition."""
        return self.catalogued or SAMPLES.get(self.id)

    @property
    def known(self) -> bool:
        return bool(self.revision or self.listed)

    @property
    def record(self) -> Json:
        private = self.own is not None and self.own.get("source", "private") == "private"
        return {**defaults(self.id), **({} if private else self.listed or {}), **(self.own or {})}


class Configuration:
    """Reads each thing once, so it serves one step of work and is then dropped."""

    def __init__(self, store: DefinitionStore) -> None:
        self._store = store
        self.entries: dict[str, StoredDefinition] = {}
        self.named: dict[tuple[str, str], Json | None] = {}
        """Calendars and groups, by kind and name."""

    def fetch(self, ids: Iterable[str]) -> list[StoredDefinition]:
        """The feeds of datasets are read along with them."""
        ids = list(ids)
        wanted = {*ids, *(feed_of(id) for id in ids if is_dataset(id))}
        if absent := [id for id in wanted if id not in self.entries]:
            stored = self._store.get_many(absent)
            for id in absent:
                revision, value = stored.get(id, (0, {}))
                self.entries[id] = StoredDefinition(id, revision, **value)
        return [self.entries[id] for id in ids]

    def entry(self, id: str) -> StoredDefinition:
        return self.entries.get(id) or self.fetch([id])[0]

    def managed(self, id: str) -> StoredDefinition:
        if not (entry := self.entry(id)).managed:
            raise NotFound(f"the {kind_of(id)} {id} is not monitored")
        return entry

    def ids(self, kind: str, prefix: str = "") -> list[str]:
        samples = (id for id in SAMPLES if kind_of(id) == kind and id.startswith(prefix))
        return sorted({*self._store.ids(kind, prefix), *samples})

    def visible(self, kind: str, prefix: str = "") -> list[StoredDefinition]:
        return [entry for entry in self.fetch(self.ids(kind, prefix)) if entry.known]

    def datasets(self, prefix: str = "") -> list[Dataset]:
        """The managed ones."""
        return [self.dataset(entry.id) for entry in self.visible("dataset", prefix) if entry.managed]

    def matching(self, text: str) -> list[Dataset]:
        """The dataset with this id, or else all whose ids start with it."""
        if is_dataset(text) and self.entry(text).known:
            return [self.dataset(text)]
        if not (found := self.visible("dataset", text)) and text:
            raise NotFound(f"no dataset's id starts with {shown(text)}")
        return [self.dataset(entry.id) for entry in found]

    def dataset(self, dsid: str) -> Dataset:
        return Dataset(self, self.entry(dsid))

    def feed(self, id: str) -> Json:
        """The definition that its datasets go by."""
        return entry.record if (entry := self.entry(id)).managed else defaults(id)

    def setting(self, kind: str, name: str) -> Json | None:
        if (kind, name) not in self.named:
            self.named[kind, name] = self._store.settings[kind].get(name) if 0 < len(name) <= 200 else None
        return self.named[kind, name]

    def group(self, name: str) -> Json | None:
        return self.setting("group", name) or (DEFAULT_GROUP if name == "default" else None)

    def has_calendar(self, name: str) -> bool:
        return bool(self.setting("calendar", name)) or calendar.is_built_in(name)

    def calendar(self, name: str) -> calendar.Calendar:
        if own := self.setting("calendar", name):
            return calendar.of_rules(own["rules"])
        if not calendar.is_built_in(name):
            raise NotFound(f"there is no calendar {shown(name)}")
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
    def record(self) -> Json:
        return self.entry.record

    @cached_property
    def feed(self) -> Json:
        return self.configuration.feed(feed_of(self.id))

    def ondate(self, at: datetime) -> date:
        return feed_ondate(self.feed, at)

    def first_ondate(self) -> date:
        """The day on which it became managed."""
        return self.ondate(datetime.fromisoformat(self.entry.since)) if self.entry.since else date.max

    def holiday(self, day: date) -> str | None:
        return self.configuration.calendar(self.feed["calendar"]).holiday(day)

    def terms(self, ondate: date) -> Terms:
        watched = self.feed if self.entry.managed else {}
        return Terms(
            expected=self.record["expected"],
            checks=self.completeness_checks(),
            holiday=bool(self.holiday(ondate)),
            zone=feed_zone(self.feed),
            smart=watched.get("smartFeed", False),
            **{field: watched.get(field) for field in ("timezone", "time", "late", "missing")},
        )

    def completeness_checks(self) -> list[Json]:
        return expand(self.record.get("expectedChecks", ()), self.configuration.group)

    def quality_checks(self) -> list[Json]:
        group = [{"group": name}] if (name := self.record.get("qualityGroup")) else []
        critical = ({**check, "critical": True} for check in self.record.get("criticalChecks", ()))
        return expand([*self.record.get("checks", ()), *group, *critical], self.configuration.group)


def feed_zone(feed: Json) -> str:
    named = (feed.get(field, "").partition(" ")[2] for field in ("late", "time"))
    return zone_name(None, feed.get("timezone") or next(filter(None, named), None))


def feed_ondate(feed: Json, at: datetime) -> date:
    return at.astimezone(zone(feed_zone(feed))).date()


def kind_of(id: str) -> str:
    return "dataset" if is_dataset(id) else "feed"
