"""Stores a load: who started it, with which files and options, and how it ended."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple, NotRequired, TypedDict

from onewell.auth.principal import Principal, PrincipalJson
from onewell.core.errors import NotFound
from onewell.core.json import Json
from onewell.ingest.load_work import LoadWork, load_event
from onewell.ingest.options import Options
from onewell.ingest.plan import FilePlan
from onewell.ingest.replies import LoadResult
from onewell.pipeline.parts import KEEP_SECONDS
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN, Put
from onewell.storage.messages import Message
from onewell.wells.versions import Version, to_microseconds

_END_OF_TIME = 10**17  # microseconds

type LoadState = Literal["waiting", "running", "checked", "held", "discarded", "done"]


class LoadFile(TypedDict):
    name: str
    size: int
    source: str | None
    """As the user gave it."""


class DroppedFile(TypedDict):
    """An object in the landing bucket."""

    key: str
    version: str | None
    problem: NotRequired[str]
    """Why its key cannot be understood."""


class ShareRead(TypedDict):
    share: str
    """The view's name. Empty until the read is planned."""
    full: bool
    since: NotRequired[str | None]


class Load(NamedTuple):
    id: str
    state: LoadState
    started: datetime
    """This orders a well list's versions, so a retry changes nothing."""
    caller: Principal
    files: Sequence[LoadFile]
    given: Json
    """The options, as they were sent."""
    reports: str
    """The folder that gets its report."""
    listing_key: str
    """A second try to create the load may leave another key in the listing, which does not count."""
    drop: DroppedFile | None = None
    share: ShareRead | None = None
    result: LoadResult | None = None
    run: int = 0
    """How often it has been started again after a dry run."""
    is_cleared: bool = False
    """Whether it has passed its check or been approved, and so can no longer be held."""

    @property
    def chosen(self) -> Options:
        return Options.parse(self.given)

    @property
    def looks_for_missing(self) -> bool:
        return self.share["full"] if self.share else self.chosen.replace

    def as_of(self, file: FilePlan) -> datetime | None:
        """Return when a well list was true, if the options or its file's name say so."""
        return self.chosen.instant() or (datetime.fromisoformat(file["asOf"]) if "asOf" in file else None)

    def version(self, file: FilePlan) -> Version:
        """Return the version that a well list's rows have, but for their content."""
        as_of = self.as_of(file)
        return Version(to_microseconds(as_of or self.started), as_of is not None, to_microseconds(self.started))


class LoadStore:
    def __init__(self, context: Context, id: str) -> None:
        self._context, self._documents, self.id = context, context.documents, id
        self._scratch = f"loads/{context.partition}/{id}"

    def new(self, caller: Principal, files: Sequence[LoadFile], options: Json, state: LoadState = "running") -> Load:
        now, reports = self._context.backend.clock(), f"reports/loaded/{self._context.partition}/{self.id}"
        listing_key = f"{_END_OF_TIME - int(now.timestamp() * 1e6)}|{self.id}"
        return Load(self.id, state, now, caller, files, options, reports, listing_key)

    def read(self) -> tuple[int, Load]:
        """Read the load, after its revision."""
        if not (stored := self._documents.get(keys.LOAD + self.id)):
            raise NotFound(f"there is no load {self.id}")
        return stored.revision, decode_load(stored.value)

    def save(self, load: Load, revision: int, then: Message | None = None) -> bool:
        """Store the load, and in the same write send `then`. False if it has been saved since that revision."""
        if revision == 0:
            self._documents.index([(keys.LOADS, load.listing_key)], KEEP_SECONDS)
        event = load_event(self._context, self.id, then) if then else None
        return self._documents.put(Put(keys.LOAD + self.id, MAIN, encode_load(load), revision, event, KEEP_SECONDS))

    def work(self, load: Load) -> LoadWork:
        return LoadWork(self._context, self.id, load.run, self._scratch)

    def upload_name(self, number: int) -> str:
        return f"{self._scratch}/upload-{number}"

    def discard_files(self) -> None:
        """Delete the uploads and parts of a load that has ended."""
        files = self._context.backend.files
        files.delete(files.names(self._scratch))


def encode_load(load: Load) -> Json:
    return {
        "id": load.id,
        "state": load.state,
        "at": load.started.isoformat(),
        "by": load.caller.to_json(),
        "files": load.files,
        "options": load.given,
        "reports": load.reports,
        "place": load.listing_key,
        "origin": load.drop or load.share,
        "result": load.result,
        "run": load.run,
        "cleared": load.is_cleared,
    }


def decode_load(stored: Json) -> Load:
    caller: PrincipalJson = stored["by"]
    origin = stored["origin"] or {}
    return Load(
        id=stored["id"],
        state=stored["state"],
        started=datetime.fromisoformat(stored["at"]),
        caller=Principal.from_json(caller),
        files=stored["files"],
        given=stored["options"],
        reports=stored["reports"],
        listing_key=stored["place"],
        drop=stored["origin"] if "key" in origin else None,
        share=stored["origin"] if "share" in origin else None,
        result=stored["result"],
        run=stored.get("run", 0),
        is_cleared=stored.get("cleared", False),
    )
