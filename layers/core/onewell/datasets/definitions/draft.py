"""Checks changes to the configuration against what is stored and against each other, without writing."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple, cast

import orjson

from onewell.core.errors import Conflict, Invalid, NotFound
from onewell.core.json import Json, canonical_json
from onewell.core.validation import errors_at
from onewell.datasets.calendars.calendar import check_calendar
from onewell.datasets.calendars.types import CalendarDefinition
from onewell.datasets.checks.runner import check_expression, check_names, parse_expression
from onewell.datasets.checks.types import QualityGroup
from onewell.datasets.definitions import models
from onewell.datasets.definitions.configuration import Configuration, Dataset
from onewell.datasets.definitions.models import CHECK_LISTS, identify, identity
from onewell.datasets.definitions.store import DefinitionStore, StoredDefinition, kind_of
from onewell.datasets.definitions.types import SettingKind
from onewell.datasets.errors import TooLarge
from onewell.datasets.ids import feed_of, format_instant, is_dataset
from onewell.datasets.text import quoted
from onewell.datasets.well_feeds import WELLS_FEED, WELLS_PRODUCT, provider_of, watched_provider
from onewell.sources.near_misses import NearMisses

_CUSTOMER_FIELDS = ("qualityGroup", "checks", "criticalChecks", "category", "priority", "alerts")
_MAX_BYTES = 100_000


class Staged[T](NamedTuple):
    """The outcome of staging one document."""

    kind: str
    name: str
    value: T
    changed: bool
    before: Json | None
    """The fields that were stored."""
    after: Json


class ConfigurationDraft(Configuration):
    """The configuration as it would be."""

    def __init__(self, store: DefinitionStore, clock: Callable[[], datetime], near_misses: NearMisses) -> None:
        super().__init__(store)
        self._clock, self._near_misses = clock, near_misses
        self.changed_entries: dict[str, None] = {}
        self.changed_settings: dict[tuple[SettingKind, str], list[str]] = {}
        """Each calendar or group, with the feeds and datasets that use it."""

    def define(self, document: Any, parts: int | None = None, *, replace: bool = False) -> Staged[StoredDefinition]:
        """Merge a feed or a dataset into what is stored, and manage it."""
        entry = self.entry(id := identify(_object(document), parts))
        if not entry.managed:
            self._check_provider(id)
        given, stored = _settable(document, id), entry.own or {}
        source = given.get("source", stored.get("source")) or "private"
        if replace:
            stored = {}
        elif source != stored.get("source"):
            stored = {name: value for name, value in stored.items() if name in _CUSTOMER_FIELDS}
        own = {name: value for name, value in {**stored, **given, "source": source}.items() if value is not None}
        if source in ("common", "public"):
            own = self._reference(entry, own, given)
        changed = self._manage(entry, own)
        self._check(record := self.entry(id).record)
        if (
            source != "private"
            and is_dataset(id)
            and (feed := self.entry(feed_of(id))).catalogue_entry
            and not feed.managed
        ):
            self._manage(feed, {"source": feed.catalogue_entry["source"]})
        if record["feed"] == WELLS_FEED and not is_dataset(id) and record.keys() & {"late", "missing"}:
            wells = self.entry(f"{id}.{WELLS_PRODUCT}")
            self._manage(wells, wells.own or {"source": "private"})
        before = None if entry.own == {"source": "private"} else entry.own  # That is all that a feed's deadline saves.
        return Staged(kind_of(id), id, self.entry(id), changed, before, own)

    def add_to_catalogue(self, document: Any) -> Staged[StoredDefinition]:
        entry = self.entry(id := identify(_object(document), None))
        given = {name: value for name, value in _settable(document, id).items() if value is not None}
        if given.get("source") not in ("common", "public"):
            raise Invalid("source", "must be common or public in the catalogue")
        self._check({**models.defaults(id), **given})
        own = {**entry.own, "source": given["source"]} if entry.own and entry.own["source"] != "private" else entry.own
        changed = self._stage(entry._replace(catalogued=given, own=own))
        return Staged(f"catalogue {kind_of(id)}", id, self.entry(id), changed, entry.catalogued, given)

    def unmanage(self, id: str) -> None:
        """Stop monitoring a feed or dataset. Repeating it changes nothing."""
        self._stage(self.entry(id)._replace(own=None, since=None))

    def define_calendar(self, document: Any) -> Staged[CalendarDefinition]:
        calendar = check_calendar(_object(document))
        name, after = calendar["_id"], dict(calendar)
        before = self.setting("calendar", name)
        return Staged("calendar", name, calendar, self._set("calendar", name, after), before, after)

    def define_group(self, document: Any) -> Staged[QualityGroup]:
        name = models.Group.parse(_object(document)).name
        group = {"type": "quality", "category": "dataset", "checks": [], **document, "_id": name}
        for index, check in enumerate(group["checks"]):
            with errors_at(f"checks[{index}]"):
                if "group" in check:
                    raise Invalid("group", "groups do not nest")
                check_expression(check, self.has_calendar)
        check_names(group["checks"], "checks")
        before = self.setting("group", name)
        changed = self._set("group", name, group)
        for id in self.changed_settings.get(("group", name), ()):
            self._check_names(self.entry(id), f" of {id}")
        return Staged("group", name, cast("QualityGroup", group), changed, before, group)

    def remove(self, kind: SettingKind, name: str) -> None:
        if users := self._users(kind, name):
            raise Conflict(f"the {kind} {quoted(name)} is used by {', '.join(users[:10])}; change those first")
        self._set(kind, name, None)

    def _check_provider(self, id: str) -> None:
        """Refuse an id that nearly names a source of wells, as no load would ever reach it."""
        provider = watched_provider(id)
        if provider and provider not in map(provider_of, self._near_misses.known()):
            self._near_misses.check(provider, "_id")

    def _reference(self, entry: StoredDefinition, own: Json, given: Json) -> Json:
        """Pick out the customer's own fields of a catalogued definition."""
        if not entry.catalogue_entry:
            raise NotFound(f"{entry.id} is not in the catalogue; leave out source to define it yourself")
        catalogued = entry._replace(own=None).record
        for name, value in given.items():
            if name not in _CUSTOMER_FIELDS and canonical_json(value) != canonical_json(catalogued.get(name)):
                hint = f"a reference may set only {', '.join(_CUSTOMER_FIELDS)}"
                raise Invalid(name, f"is the catalogue's, which has {quoted(catalogued.get(name))}", hint)
        return {name: value for name, value in own.items() if name in (*_CUSTOMER_FIELDS, "source")}

    def _manage(self, entry: StoredDefinition, own: Json) -> bool:
        return self._stage(entry._replace(own=own, since=entry.since or format_instant(self._clock())))

    def _stage(self, entry: StoredDefinition) -> bool:
        if changed := canonical_json(tuple(entry)) != canonical_json(tuple(self.entry(entry.id))):
            self.entries[entry.id], self.changed_entries[entry.id] = entry, None
        return changed

    def _set(self, kind: SettingKind, name: str, document: Json | None) -> bool:
        if changed := canonical_json(before := self.setting(kind, name)) != canonical_json(document):
            used = before or name == "default"
            users = self._users(kind, name) if used else []
            self.cached_settings[kind, name], self.changed_settings[kind, name] = document, users
        return changed

    def _users(self, kind: SettingKind, name: str) -> list[str]:
        entries = [*self.visible("feed"), *self.visible("dataset")]
        return [entry.id for entry in entries if (kind, name) in _uses(entry.record)]

    def _check(self, record: Json) -> None:
        if len(orjson.dumps(record)) > _MAX_BYTES:
            raise TooLarge("", f"a definition has at most {_MAX_BYTES:,} bytes")
        if not is_dataset(record["_id"]):
            feed = models.FeedDocument.parse(record)
            loaders = {f"loaders[{index}].calendar": each.calendar for index, each in enumerate(feed.loaders)}
            for at, name in {"calendar": feed.calendar, **loaders}.items():
                if name and not self.has_calendar(name):
                    raise Invalid(
                        at, f"there is no calendar {quoted(name)}", "use DAILY, BUSINESS, a market or your own"
                    )
            return
        models.DatasetDocument.parse(record)
        if "qualityGroup" in record and not self.group(record["qualityGroup"]):
            raise Invalid("qualityGroup", f"there is no group {quoted(record['qualityGroup'])}")
        for field in CHECK_LISTS:
            for index, check in enumerate(record.get(field, ())):
                with errors_at(f"{field}[{index}]"):
                    if "group" not in check:
                        check_expression(check, self.has_calendar)
                    elif not self.group(check["group"]):
                        raise Invalid("group", f"there is no group {quoted(check['group'])}")
        self._check_names(StoredDefinition(record["_id"], catalogued=record))

    def _check_names(self, entry: StoredDefinition, whose: str = "") -> None:
        dataset = Dataset(self, entry)
        check_names(dataset.completeness_checks(), f"expectedChecks{whose}")
        check_names(dataset.quality_checks(), f"checks{whose}")


def _object(document: Any) -> Json:
    if not isinstance(document, dict):
        raise Invalid("the document", "must be an object")
    if len(orjson.dumps(document)) > _MAX_BYTES:
        raise TooLarge("the document", f"has more than {_MAX_BYTES:,} bytes")
    return document


def _settable(document: Json, id: str) -> Json:
    derived = {*identity(id), "managed"}
    return {name: value for name, value in document.items() if name not in derived}


def _uses(record: Json) -> set[tuple[str, str | None]]:
    """List the calendars and groups that a definition names."""
    if not is_dataset(record["_id"]):
        return {("calendar", each.get("calendar")) for each in (record, *record.get("loaders", ()))}
    checks = [check for field in CHECK_LISTS for check in record.get(field, ())]
    return {
        ("group", record.get("qualityGroup")),
        *(("group", check.get("group")) for check in checks),
        *(("calendar", parse_expression(check["expression"]).calendar) for check in checks if "expression" in check),
    }
