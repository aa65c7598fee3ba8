"""The stored state of one load. Each step is entered once, in the same write as the message for what follows it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import batched
from typing import Any, NamedTuple

from onewell.auth.principal import Principal, PrincipalJson
from onewell.core.errors import NotFound
from onewell.core.json import Json
from onewell.core.retry import attempts
from onewell.ingest.options import Options
from onewell.ingest.plan import FilePlan
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Change, Put
from onewell.storage.events import Event
from onewell.storage.messages import FinishLoad, Message, SendParts

KEEP_SECONDS = 30 * 24 * 3600
LISTING = "loads"

_COUNT, _ERROR = "count", "error"
_UNPLANNED = {"pending": 1, "rows": 0, "rowsDone": 0}
_END_OF_TIME = 10**17  # microseconds


class Load(NamedTuple):
    id: str
    state: str
    """waiting, running, checked or done."""
    at: str
    """When it was started. This orders a well list's versions, so a retry changes nothing."""
    by: PrincipalJson
    files: Sequence[Json]
    options: Json
    reports: str
    """The folder that gets its report."""
    place: str
    """In the listing. A second try to create the load may leave another, which does not count."""
    origin: Json | None = None
    """The dropped file, or the read of a share. None for files that a caller sent."""
    result: Json | None = None

    @property
    def caller(self) -> Principal:
        return Principal.from_json(self.by)

    @property
    def started(self) -> datetime:
        return datetime.fromisoformat(self.at)

    @property
    def chosen(self) -> Options:
        return Options.parse(self.options)

    def as_of(self, file: FilePlan) -> datetime | None:
        """Return when a well list was true, if the options or its file's name say so."""
        return self.chosen.instant() or (datetime.fromisoformat(file["asOf"]) if "asOf" in file else None)

    @property
    def share(self) -> Json | None:
        return self.origin if self.origin and "share" in self.origin else None


class LoadStore:
    def __init__(self, context: Context, id: str) -> None:
        self._context, self._documents, self.id = context, context.documents, id
        self._name = f"load|{id}"
        self.scratch = f"loads/{context.partition}/{id}"
        """The folder for what is needed only while it runs."""

    def new(self, caller: Principal, files: Sequence[Json], options: Json, state: str = "running") -> Load:
        now, reports = self._context.backend.clock(), f"reports/loaded/{self._context.partition}/{self.id}"
        place = f"{_END_OF_TIME - int(now.timestamp() * 1e6)}|{self.id}"
        return Load(self.id, state, now.isoformat(), caller.to_json(), files, options, reports, place)

    def read(self) -> tuple[int, Load]:
        if not (stored := self._documents.get(self._name)):
            raise NotFound(f"there is no load {self.id}")
        return stored.revision, Load(**stored.value)

    def save(self, load: Load, revision: int, then: Message | None = None) -> bool:
        """False if someone else has saved it since that revision. `then` is the step to set off."""
        if revision == 0:
            self._documents.index([(LISTING, load.place)], KEEP_SECONDS)
        return self._documents.put(self._put(MAIN, load._asdict(), revision, self._event(then) if then else None))

    def _event(self, message: Message) -> Event:
        """A load's messages all have its id as their correlation id."""
        return {**self._context.message_event(message), "correlationId": self.id}

    def enter_plan(self, name: str, plan: Json, rows: int = 0) -> None:
        """A plan has a number of `parts`, for each of which a message is then sent."""
        put = self._put(name, plan, 0, self._event(SendParts(self.id, name)), "|plans")
        self._enter(put, plan["parts"], rows=rows)

    def enter_part(self, name: str, result: Json, rows: int) -> None:
        self._enter(self._put(name, result, 0, None, "|parts"), 0, rowsDone=rows)

    def begin_part(self, name: str) -> bool:
        """False if it has been begun before."""
        if not (is_first := self._documents.put(self._put(name, True, 0, None, "|begun"))):
            self._documents.put(self._put(name, True, 1, None, "|begun"))
        return is_first

    def is_begun_again(self, name: str) -> bool:
        stored = self._documents.get(f"{self._name}|begun", name)
        return bool(stored and stored.revision > 1)

    def note_retry(self, name: str, kinds: dict[str, str]) -> None:
        """Keep a part's records, by id, beyond the end of the load."""
        self._documents.put(self._put(name, kinds, None, None, "|retried"))

    def retried_records(self, name: str) -> dict[str, str]:
        stored = self._documents.get(f"{self._name}|retried", name)
        return stored.value if stored else {}

    def plan(self, name: str) -> Json | None:
        stored = self._documents.get(f"{self._name}|plans", name)
        return stored and stored.value

    def plans(self) -> dict[str, Json]:
        return {name: plan for name, (_, plan) in self._documents.parts(f"{self._name}|plans")}

    def has_part(self, name: str) -> bool:
        return self._documents.get(f"{self._name}|parts", name) is not None

    def parts(self) -> Iterator[Json]:
        return (result for _, (_, result) in self._documents.parts(f"{self._name}|parts"))

    def count(self) -> Mapping[str, int]:
        stored = self._documents.get(self._name, _COUNT)
        return stored.value if stored else _UNPLANNED

    def fail(self, error: str) -> None:
        self._documents.put(self._put(_ERROR, error, None, None))

    def error(self) -> str | None:
        stored = self._documents.get(self._name, _ERROR)
        return stored and stored.value

    def tidy(self) -> None:
        """Only after the load has been saved as done."""
        name = f"{self._name}|parts"
        for parts in batched((part for part, _ in self._documents.parts(name)), 100):
            self._documents.commit([Change([Put(name, part, None)]) for part in parts])
        self._documents.discard_files(name)
        self._context.backend.files.delete(self._context.backend.files.names(self.scratch))

    def _enter(self, step: Put, follow: int, **progress: int) -> None:
        for _ in attempts("counting a load's parts"):
            if self._documents.get(step.name, step.part):
                return
            revision, count = self._documents.get(self._name, _COUNT) or (0, _UNPLANNED)
            count = {name: number + progress.get(name, 0) for name, number in count.items()}
            count["pending"] = max(count["pending"] - 1, 0) + follow
            then = None if count["pending"] else self._event(FinishLoad(self.id))
            if self._documents.put(step, self._put(_COUNT, count, revision, then)):
                return

    def _put(self, part: str, value: Any, revision: int | None, event: Event | None, space: str = "") -> Put:
        return Put(self._name + space, part, value, revision, event, KEEP_SECONDS)


def looks_for_missing(load: Load) -> bool:
    return bool(load.share["full"] if load.share else load.chosen.replace)
