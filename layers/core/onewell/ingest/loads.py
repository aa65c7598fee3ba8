"""Loads as a caller sees them: the ways to start one, and its progress."""

import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from onewell.auth.principal import Principal, Role
from onewell.core.errors import Conflict, Invalid, NotFound
from onewell.core.json import Json
from onewell.ingest.load_store import LISTING, Load, LoadStore
from onewell.ingest.options import File, Files, Options
from onewell.ingest.partitioner import Partitioner
from onewell.ingest.readers.table import MAX_BYTES, too_large
from onewell.ingest.scanner import Scanner
from onewell.osdu.acl import DEFAULT_PARTITION, parse_partition
from onewell.sources.store import SourceStore
from onewell.storage.context import Context
from onewell.storage.messages import ReadFiles
from onewell.storage.ports import Backend

_ID = re.compile(r"[0-9a-f-]{36}")


class Loads:
    def __init__(self, context: Context, sources: SourceStore, caller: Principal) -> None:
        self._context, self._sources, self._caller = context, sources, caller

    def prepare(self, document: Any) -> Json:
        """A load that waits for its files, with the links to send them to."""
        files = Files.parse(document).files
        for number, file in enumerate(files):
            if file.size > MAX_BYTES:
                raise too_large().within(f"files[{number}].size")
        load_store = LoadStore(self._context, str(uuid.uuid4()))
        load_store.save(load_store.new(self._caller, [file.model_dump() for file in files], {}, "waiting"), 0)
        links = (
            self._context.backend.files.link(upload_name(load_store, n), file.size) for n, file in enumerate(files)
        )
        return {"id": load_store.id, "uploads": [{"url": link, "method": "PUT", "headers": {}} for link in links]}

    def start(self, id: str, options: Any) -> Json:
        Options.parse(options).checked()
        load_store, revision, load = self._own(id)
        started = load_store.new(self._caller, load.files, options)._replace(place=load.place)
        if load.state not in ("waiting", "checked") or not load_store.save(
            started, revision, then=ReadFiles(load_store.id)
        ):
            raise Conflict("the load has been started already")
        return self.progress(id)

    def from_paths(
        self, files: Sequence[tuple[Path, str | None]], options: Json, on_rows: Callable[[int], None] = lambda _: None
    ) -> str:
        """Start a load of files on this machine, each with its source. They are read here and now."""
        Options.parse(options).checked()
        described = [File.parse({"name": path.name or str(path), "source": source}) for path, source in files]
        load_store = LoadStore(self._context, str(uuid.uuid4()))
        load = load_store.new(self._caller, [file.model_dump() for file in described], options)
        with Partitioner() as partitioner:
            scanner = Scanner(self._sources, self._context.partition, load, partitioner)
            scanner.on_rows = on_rows
            for file, (path, _) in zip(load.files, files, strict=True):
                scanner.file(file, lambda _, path=path: path)  # type: ignore[misc]
            enter_files(self._context, load_store, 0, load, partitioner)
        return load_store.id

    def progress(self, id: str) -> Json:
        load_store, _, load = self._own(id)
        return self._shown(load_store, load)

    def _shown(self, load_store: LoadStore, load: Load) -> Json:
        count, error = load_store.count(), load_store.error() if load.state == "running" else None
        result = load.result or {"files": [{"file": file["name"]} for file in load.files]}
        links = {
            name.replace("File", "Url"): self._context.backend.files.link(result[name])
            for name in ("rejectsFile", "vanishedFile")
            if name in result
        }
        return {
            "id": load.id,
            "state": "failed" if error else load.state,
            "startedAt": load.at,
            "startedBy": load.by["email"],
            "rows": count["rows"],
            "rowsDone": min(count["rowsDone"], count["rows"]),
            **({"error": error} if error else {}),
            **({"full": load.share["full"], "since": load.share.get("since")} if load.share else {}),
            **result,
            **links,
        }

    def newest_first(self, after: str = "") -> Iterator[tuple[str, Json | None]]:
        """Each after its place. None stands for one that is someone else's."""
        for place in self._context.documents.browse(LISTING, after=after):
            try:
                load_store, _, load = self._own(place.partition("|")[2])
                yield place, self._shown(load_store, load) if load.place == place else None
            except NotFound:
                yield place, None

    def _own(self, id: str) -> tuple[LoadStore, int, Load]:
        """A report quotes its file, so only the sender and admins see it."""
        if _ID.fullmatch(id):
            revision, load = (load_store := LoadStore(self._context, id)).read()
            is_theirs = load.by["email"] == self._caller.email and self._caller.groups >= load.caller.groups
            if self._caller.role is Role.admin or (is_theirs and not load.caller.has_store_access):
                return load_store, revision, load
        raise NotFound(f"there is no load {id[:100]}")


def upload_name(load_store: LoadStore, number: int) -> str:
    return f"{load_store.scratch}/upload-{number}"


def enter_files(context: Context, load_store: LoadStore, revision: int, load: Load, partitioner: Partitioner) -> None:
    """Let the files that have been read be loaded or, in a dry run, say what they hold."""
    if load.chosen.dry_run:
        load_store.save(
            load._replace(state="checked", result={"files": [each["shown"] for each in partitioner.readings]}), revision
        )
        return
    plan = partitioner.plan(context.backend.files, load_store)
    if revision == 0:
        load_store.save(load, 0)
    load_store.enter_plan("files", plan, partitioner.rows())


def start_dropped(backend: Backend, key: str, version: str | None, size: int, at: datetime) -> str:
    """Start to load a file of the landing bucket, whose key is `[[PARTITION/]SOURCE/]FILE`, unless that is done."""
    *folders, name = key.split("/")
    origin, partition = {"key": key, "version": version}, DEFAULT_PARTITION
    file = {"name": name, "size": size, "source": folders[-1] if folders else None}
    try:
        if len(folders) > 2:
            raise Invalid("", "the key must be FILE, SOURCE/FILE or PARTITION/SOURCE/FILE")
        partition = parse_partition(folders[0]) if len(folders) == 2 else partition
        File.parse(file)
    except Invalid as error:
        origin["problem"], file["source"] = str(error), None
    load_store = LoadStore(Context(backend, partition), str(uuid.uuid5(uuid.NAMESPACE_URL, f"{key}?{version or at}")))
    load = load_store.new(Principal.operator(partition, "landing bucket"), [file], {})
    reports = f"reports/dropped/{key.encode()[:900].decode(errors='ignore')}/{at:%Y%m%dT%H%M%S.%fZ}"
    load_store.save(load._replace(at=at.isoformat(), origin=origin, reports=reports), 0, then=ReadFiles(load_store.id))
    return load_store.id
