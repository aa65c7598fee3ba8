"""Starts loads, approves or discards those that are held, and reports their progress."""

import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from onewell.auth.principal import Principal, Role
from onewell.core.errors import Conflict, NotFound
from onewell.core.json import Json
from onewell.ingest.load_store import Load, LoadFile, LoadStore
from onewell.ingest.options import File, Files, Options
from onewell.ingest.plan import FILES
from onewell.ingest.planner import LoadPlanner
from onewell.ingest.readers.table import MAX_BYTES, too_large
from onewell.ingest.replies import LoadProgress, PreparedLoad
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.messages import FinishLoad, ReadFiles

_ID = re.compile(r"[0-9a-f-]{36}")


class Loads:
    def __init__(self, context: Context, planner: Callable[[], LoadPlanner], caller: Principal) -> None:
        self._context, self._planner, self._caller = context, planner, caller

    def prepare(self, document: Any) -> PreparedLoad:
        """Create a load that waits for its files, and return the links to send them to."""
        files = Files.parse(document).files
        for number, file in enumerate(files):
            if file.size > MAX_BYTES:
                raise too_large().within(f"files[{number}].size")
        load_store, link = LoadStore(self._context, str(uuid.uuid4())), self._context.backend.files.link
        load_store.save(load_store.new(self._caller, list(map(_described, files)), {}, "waiting"), 0)
        urls = (link(load_store.upload_name(number), file.size) for number, file in enumerate(files))
        return {"id": load_store.id, "uploads": [{"url": url, "method": "PUT", "headers": {}} for url in urls]}

    def start(self, id: str, options: Any) -> LoadProgress:
        """Start a load whose files have been sent, or start it again after a dry run."""
        Options.parse(options).checked(self._context.backend.clock())
        load_store, revision, load = self._own(id)
        started = load_store.new(self._caller, load.files, options)
        started = started._replace(listing_key=load.listing_key, run=load.run + (load.state == "checked"))
        if load.state not in ("waiting", "checked") or not load_store.save(started, revision, then=ReadFiles(id)):
            raise Conflict("the load has been started already")
        return self.progress(id)

    def from_paths(
        self, files: Sequence[tuple[Path, str | None]], options: Json, on_rows: Callable[[int], None] = lambda _: None
    ) -> str:
        """Start a load of files on this machine, each with its source. They are read here and now."""
        Options.parse(options).checked(self._context.backend.clock())
        described = [_described(File.parse({"name": path.name or str(path), "source": of})) for path, of in files]
        load_store = LoadStore(self._context, str(uuid.uuid4()))
        load = load_store.new(self._caller, described, options)
        plan, rows = self._planner().plan_files(load, [partial(_in_place, path) for path, _ in files], on_rows)
        load_store.save(load, 0)
        load_store.work(load).enter_plan(FILES, plan, rows)
        return load.id

    def approve(self, id: str) -> LoadProgress:
        """Let a held load go ahead."""
        return self._release(id, lambda load: load._replace(state="running", is_cleared=True))

    def discard(self, id: str) -> LoadProgress:
        """End a held load, with nothing stored."""
        return self._release(id, lambda load: load._replace(state="discarded"))

    def progress(self, id: str) -> LoadProgress:
        load_store, _, load = self._own(id)
        return self._progress(load_store, load)

    def newest_first(self, after: str = "") -> Iterator[tuple[str, LoadProgress | None]]:
        """List loads with their cursors, giving None for those that the caller may not see."""
        for key in self._context.documents.browse(keys.LOADS, after=after):
            try:
                load_store, _, load = self._own(key.partition("|")[2])
                yield key, self._progress(load_store, load) if load.listing_key == key else None
            except NotFound:
                yield key, None

    def _release(self, id: str, change: Callable[[Load], Load]) -> LoadProgress:
        load_store, revision, load = self._own(id)
        if load.state != "held" or not load_store.save(change(load), revision, then=FinishLoad(id)):
            raise Conflict(f"the load is not held: it is {load_store.read()[1].state}")
        return self.progress(id)

    def _progress(self, load_store: LoadStore, load: Load) -> LoadProgress:
        work, link = load_store.work(load), self._context.backend.files.link
        count, error = work.count(), work.error() if load.state == "running" else None
        progress: LoadProgress = {
            "id": load.id,
            "state": "failed" if error else load.state,
            "startedAt": load.started.isoformat(),
            "startedBy": load.caller.email,
            "rows": count["rows"],
            "rowsDone": min(count["rowsDone"], count["rows"]),
            "files": [{"file": file["name"]} for file in load.files],
        }
        progress.update(cast("LoadProgress", load.result or {}))
        if load.state == "checked":
            progress["options"] = load.given
        if error:
            progress["error"] = error
        if load.share:
            progress["full"], progress["since"] = load.share["full"], load.share.get("since")
        if "rejectsFile" in progress:
            progress["rejectsUrl"] = link(progress["rejectsFile"])
        if "vanishedFile" in progress:
            progress["vanishedUrl"] = link(progress["vanishedFile"])
        return progress

    def _own(self, id: str) -> tuple[LoadStore, int, Load]:
        """Read a load of the caller's. A report quotes its file, so only the sender and admins see it."""
        if _ID.fullmatch(id):
            revision, load = (load_store := LoadStore(self._context, id)).read()
            is_theirs = load.caller.email == self._caller.email and self._caller.groups >= load.caller.groups
            if self._caller.role is Role.admin or (is_theirs and not load.caller.has_store_access):
                return load_store, revision, load
        raise NotFound(f"there is no load {id[:100]}")


def _described(file: File) -> LoadFile:
    return {"name": file.name, "size": file.size, "source": file.source}


def _in_place(path: Path, _: Path) -> Path:
    return path
