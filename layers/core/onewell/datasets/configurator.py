"""Saves changes to the configuration, and gives them effect."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.core.retry import attempts
from onewell.core.validation import errors_at
from onewell.datasets.definitions.configuration import kind_of
from onewell.datasets.definitions.draft import ConfigurationDraft, Staged
from onewell.datasets.definitions.store import DefinitionStore
from onewell.datasets.deliveries import timers
from onewell.datasets.ids import stamp
from onewell.datasets.scheduling.monitor import Monitor
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import Change, Put


class Configurator:
    def __init__(self, context: Context, definitions: DefinitionStore, monitor: Monitor) -> None:
        self._context, self._definitions, self._monitor = context, definitions, monitor

    def configure[T](self, stage: Callable[[ConfigurationDraft], T], reason: str = "") -> T:
        """Each write sets a timer, so if the visit that follows is cut short, the schedule makes it."""
        subjects: set[str] = set()
        for _ in attempts("saving the configuration"):
            result = stage(draft := ConfigurationDraft(self._definitions, self._context.backend.clock))
            subjects.update(draft.changed_entries, *draft.changed_settings.values())
            if not (draft.changed_entries or draft.changed_settings) or self._commit(draft, reason):
                break
        if subjects:
            self._monitor.visit(subjects)
        return result

    def _commit(self, draft: ConfigurationDraft, reason: str) -> bool:
        now = self._context.backend.clock()

        def along(kind: str, name: str, subject: str | None, document: Json | None) -> list[Put]:
            token = uuid.uuid4().hex[:12]
            change = {"timestamp": stamp(now), "user": self._context.user, "reason": reason, "saved": document}
            wake = None if subject is None else timers.timer(now, "visit", subject, token)
            return [Put(f"audit|{kind}|{name}", f"{stamp(now)}|{token}", change), *timers.moved(None, wake)]

        timers.enrol(self._context)
        for (kind, name), users in draft.changed_settings.items():
            document = draft.named[kind, name]
            self._definitions.settings[kind].save(
                name, document or {}, *along(kind, name, "" if users else None, document)
            )
        self._context.documents.index((f"{kind_of(id)}s", id) for id in draft.changed_entries)
        changes = []
        for entry in map(draft.entry, draft.changed_entries):
            value = {"own": entry.own, "since": entry.since, "catalogued": entry.catalogued}
            puts = along(kind_of(entry.id), entry.id, entry.id, entry.own or entry.catalogued)
            changes.append(Change([Put(keys.DEFINITION + entry.id, ".", value, entry.revision), *puts]))
        return all(self._context.documents.commit(changes))


def is_monitoring_document(document: Any) -> bool:
    return isinstance(document, dict) and (bool(document.keys() & {"_id", "dsid"}) or document.get("type") == "quality")


def stage_all(documents: dict[int, Json], draft: ConfigurationDraft, *, catalogue: bool) -> list[tuple[int, Staged]]:
    """Documents by their place in a request. Each replaces what is stored, and may use any of the others."""
    ids = (document.get("_id") or document.get("dsid") for document in documents.values())
    draft.fetch(id for id in ids if isinstance(id, str) and len(id) < 200)
    staged = []
    for index, document in sorted(documents.items(), key=lambda each: _stage(each[1])):
        with errors_at(f"[{index}]"):
            try:
                staged.append((index, _stagers(draft, catalogue)[min(_stage(document), 2)](document)))
            except NotFound as error:
                raise Invalid("_id", str(error)) from error
    return staged


def _stage(document: Json) -> int:
    """Calendars, then groups, then feeds, then datasets."""
    id = str(document.get("_id") or document.get("dsid"))
    if document.get("type") == "quality":
        return 1
    return 0 if "rules" in document and "." not in id else 2 if id.count(".") == 1 else 3


def _stagers(draft: ConfigurationDraft, catalogue: bool) -> Sequence[Callable[[Json], Staged]]:
    define = draft.catalogue if catalogue else lambda document: draft.define(document, replace=True)
    return draft.define_calendar, draft.define_group, define
