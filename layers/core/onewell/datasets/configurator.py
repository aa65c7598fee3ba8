"""Saves changes to the configuration, and gives them effect."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.core.retry import attempts
from onewell.core.validation import errors_at
from onewell.datasets.definitions.draft import ConfigurationDraft, Staged
from onewell.datasets.definitions.store import DefinitionStore, audit_put, kind_of
from onewell.datasets.definitions.types import AuditEntry, DefinitionKind, SettingKind
from onewell.datasets.deliveries import timers
from onewell.datasets.ids import format_instant
from onewell.datasets.scheduling.monitor import Monitor
from onewell.sources.near_misses import NearMisses
from onewell.storage.context import Context
from onewell.storage.documents import Put


class Configurator:
    def __init__(
        self, context: Context, definitions: DefinitionStore, monitor: Monitor, near_misses: Callable[[], NearMisses]
    ) -> None:
        self._context, self._definitions, self._monitor = context, definitions, monitor
        self._near_misses = near_misses

    def configure[T](
        self, stage: Callable[[ConfigurationDraft], T], reason: str = "", near_misses: NearMisses | None = None
    ) -> T:
        """Save what `stage` drafts, and update the deliveries. If that is cut short, a timer finishes it."""
        subjects: set[str] = set()
        for _ in attempts("saving the configuration"):
            draft = ConfigurationDraft(
                self._definitions, self._context.backend.clock, near_misses or self._near_misses()
            )
            result = stage(draft)
            subjects.update(draft.changed_entries, *draft.changed_settings.values())
            if not (draft.changed_entries or draft.changed_settings) or self._commit(draft, reason):
                break
        if subjects:
            self._monitor.reconcile(subjects)
        return result

    def _commit(self, draft: ConfigurationDraft, reason: str) -> bool:
        now = self._context.backend.clock()

        def audit_and_timer(
            kind: DefinitionKind | SettingKind, name: str, subject: str | None, saved: Json | None
        ) -> list[Put]:
            token = uuid.uuid4().hex[:12]
            entry: AuditEntry = {
                "timestamp": format_instant(now),
                "user": self._context.user,
                "reason": reason,
                "saved": saved,
            }
            timer = None if subject is None else timers.timer_key(now, timers.RECONCILE, subject, token)
            return [audit_put(kind, name, token, entry), *timers.replace_timer(None, timer)]

        timers.register_partition(self._context)
        for (kind, name), users in draft.changed_settings.items():
            document = draft.cached_settings[kind, name]
            puts = audit_and_timer(kind, name, "" if users else None, document)
            self._definitions.settings[kind].save(name, document or {}, *puts)
        entries = map(draft.entry, draft.changed_entries)
        return self._definitions.save(
            [
                (each, audit_and_timer(kind_of(each.id), each.id, each.id, each.own or each.catalogued))
                for each in entries
            ]
        )


def is_monitoring_document(document: Any) -> bool:
    return isinstance(document, dict) and (bool(document.keys() & {"_id", "dsid"}) or document.get("type") == "quality")


def stage_all(
    documents: dict[int, Json], draft: ConfigurationDraft, *, catalogue: bool
) -> list[tuple[int, Staged[Any]]]:
    """Stage documents, keyed by their place in a request. Each replaces what is stored, and may use the others."""
    ids = (document.get("_id") or document.get("dsid") for document in documents.values())
    draft.fetch(id for id in ids if isinstance(id, str) and len(id) < 200)
    staged = []
    for index, document in sorted(documents.items(), key=lambda each: _staging_order(each[1])):
        with errors_at(f"[{index}]"):
            try:
                staged.append((index, _stagers(draft, catalogue)[min(_staging_order(document), 2)](document)))
            except NotFound as error:
                raise Invalid("_id", str(error)) from error
    return staged


def _staging_order(document: Json) -> int:
    """Rank a document: calendars, then groups, then feeds, then datasets."""
    id = str(document.get("_id") or document.get("dsid"))
    if document.get("type") == "quality":
        return 1
    return 0 if "rules" in document and "." not in id else 2 if id.count(".") == 1 else 3


def _stagers(draft: ConfigurationDraft, catalogue: bool) -> Sequence[Callable[[Json], Staged[Any]]]:
    define = draft.add_to_catalogue if catalogue else lambda document: draft.define(document, replace=True)
    return draft.define_calendar, draft.define_group, define
