"""Checks changes to the configuration against what is stored and against each other, without writing."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from onewell.core.errors import Conflict, Invalid, NotFound
from onewell.core.json import Json, canonical_json
from onewell.core.validation import errors_at
from onewell.datasets.calendars.calendar import check_calendar
from onewell.datasets.checks.runner import check_expression, check_names, parse_expression
from onewell.datasets.definitions import models
from onewell.datasets.definitions.configuration import Configuration, Dataset, StoredDefinition, kind_of
from onewell.datasets.definitions.models import CHECK_LISTS, identify, identity
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.ids import TooLarge, feed_of, is_dataset, shown, stamp

WELLS_FEED, WELLS_PRODUCT = "WELLS", "HEADERS"

_CUSTOMERS = ("qualityGroup", "checks", "criticalChecks", "category", "priority", "alerts")
_MAX_BYTES = 100_000


class Staged(NamedTuple):
    kind: str
    name: str
    record: Json
    changed: bool


class ConfigurationDraft(Configuration):
    """The configuration as it would be."""

    def __init__(self, store: DefinitionStore, clock: Callable[[], datetime]) -> None:
        super().__init__(store)
        self._clock = clock
        self.changed_entries: dict[str, None] = {}
        self.changed_settings: dict[tuple[str, str], list[str]] = {}
        """Each calendar or group, with the feeds and datasets that use it."""

    def define(self, document: Any, parts: int | None = None, *, replace: bool = False) -> Staged:
        """Merge a feed or a dataset into what is stored, and manage it."""
        entry = self.entry(id := identify(_object(document), parts))
        given, stored = _settable(document, id), entry.own or {}
        source = given.get("source", stored.get("source")) or "private"
        if replace:
            stored = {}
        elif source != stored.get("source"):
            stored = {name: value for name, value in stored.items() if name in _CUSTOMERS}
        own = {name: value for name, value in {**stored, **given, "source": source}.items() if value is not None}
        if source in ("common", "public"):
            own = self._reference(entry, own, given)
        changed = self._manage(entry, own)
        self._check(record := self.entry(id).record)
        if source != "private" and is_dataset(id) and (feed := self.entry(feed_of(id))).listed and not feed.managed:
            self._manage(feed, {"source": feed.listed["source"]})
        if record["feed"] == WELLS_FEED and not is_dataset(id) and record.keys() & {"late", "missing"}:
            wells = self.entry(f"{id}.{WELLS_PRODUCT}")
            self._manage(wells, wells.own or {"source": "private"})
        return Staged(kind_of(id), id, record, changed)

    def catalogue(self, document: Any) -> Staged:
        entry = self.entry(id := identify(_object(document), None))
        given = {name: value for name, value in _settable(document, id).items() if value is not None}
        if given.get("source") not in ("common", "public"):
            raise Invalid("source", "must be common or public in the catalogue")
        self._check(record := {**models.defaults(id), **given})
        own = {**entry.own, "source": given["source"]} if entry.own and entry.own["source"] != "private" else entry.own
        return Staged(f"catalogue {kind_of(id)}", id, record, self._stage(entry._replace(catalogued=given, own=own)))

    def unmanage(self, id: str) -> Staged:
        """Repeating it changes nothing."""
        entry = self.entry(id)
        return Staged(kind_of(id), id, entry.record, self._stage(entry._replace(own=None, since=None)))

    def define_calendar(self, document: Any) -> Staged:
        calendar = check_calendar(_object(document))
        return self._set("calendar", calendar["_id"], calendar)

    def define_group(self, document: Any) -> Staged:
        name = models.Group.parse(_object(document)).name
        group = {"type": "quality", "category": "dataset", "checks": [], **document, "_id": name}
        for index, check in enumerate(group["checks"]):
            with errors_at(f"checks[{index}]"):
                if "group" in check:
                    raise Invalid("group", "groups do not nest")
                check_expression(check, self.has_calendar)
        check_names(group["checks"], "checks")
        staged = self._set("group", name, group)
        for id in self.changed_settings.get(("group", name), ()):
            self._check_names(self.entry(id), f" of {id}")
        return staged

    def remove(self, kind: str, name: str) -> Staged:
        if users := self._users(kind, name):
            raise Conflict(f"the {kind} {shown(name)} is used by {', '.join(users[:10])}; change those first")
        return self._set(kind, name, None)

    def _reference(self, entry: StoredDefinition, own: Json, given: Json) -> Json:
        """The customer's share of a catalogued definition."""
        if not entry.listed:
            raise NotFound(f"{entry.id} is not in the catalogue; leave out source to define it yourself")
        operators = entry._replace(own=None).record
        for name, value in given.items():
            if name not in _CUSTOMERS and canonical_json(value) != canonical_json(operators.get(name)):
                hint = f"a reference may set only {', '.join(_CUSTOMERS)}"
                raise Invalid(name, f"is the catalogue's, which has {shown(operators.get(name))}", hint)
        return {name: value for name, value in own.items() if name in (*_CUSTOMERS, "source")}

    def _manage(self, entry: StoredDefinition, own: Json) -> bool:
        return self._stage(entry._replace(own=own, since=entry.since or stamp(self._clock())))

    def _stage(self, entry: StoredDefinition) -> bool:
        if changed := canonical_json(tuple(entry)) != canonical_json(tuple(self.entry(entry.id))):
            self.entries[entry.id], self.changed_entries[entry.id] = entry, None
        return changed

    def _set(self, kind: str, name: str, document: Json | None) -> Staged:
        if changed := canonical_json(before := self.setting(kind, name)) != canonical_json(document):
            used = before or name == "default"
            self.named[kind, name], self.changed_settings[kind, name] = (
                document,
                self._users(kind, name) if used else [],
            )
        return Staged(kind, name, document or {}, changed)

    def _users(self, kind: str, name: str) -> list[str]:
        entries = [*self.visible("feed"), *self.visible("dataset")]
        return [entry.id for entry in entries if (kind, name) in _uses(entry.record)]

    def _check(self, record: Json) -> None:
        if len(orjson.dumps(record)) > _MAX_BYTES:
            raise TooLarge("", f"a definition has at most {_MAX_BYTES:,} bytes")
        if not is_dataset(record["_id"]):
            feed = models.Feed.parse(record)
            loaders = {f"loaders[{index}].calendar": each.calendar for index, each in enumerate(feed.loaders)}
            for at, name in {"calendar": feed.calendar, **loaders}.items():
                if name and not self.has_calendar(name):
                    raise Invalid(
                        at, f"there is no calendar {shown(name)}", "use DAILY, BUSINESS, a market or your own"
                    )
            return
        models.Dataset.parse(record)
        if "qualityGroup" in record and not self.group(record["qualityGroup"]):
            raise Invalid("qualityGroup", f"there is no group {shown(record['qualityGroup'])}")
        for field in CHECK_LISTS:
            for index, check in enumerate(record.get(field, ())):
                with errors_at(f"{field}[{index}]"):
                    if "group" not in check:
                        check_expression(check, self.has_calendar)
                    elif not self.group(check["group"]):
                        raise Invalid("group", f"there is no group {shown(check['group'])}")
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
    """The calendars and groups that a definition names."""
    if not is_dataset(record["_id"]):
        return {("calendar", each.get("calendar")) for each in (record, *record.get("loaders", ()))}
    checks = [check for field in CHECK_LISTS for check in record.get(field, ())]
    return {
        ("group", record.get("qualityGroup")),
        *(("group", check.get("group")) for check in checks),
        *(("calendar", parse_expression(check["expression"]).calendar) for check in checks if "expression" in check),
    }
