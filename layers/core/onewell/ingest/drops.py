"""Starts the load of a file that was dropped in the landing bucket."""

import uuid
from datetime import datetime

from onewell.auth.principal import Principal
from onewell.core.errors import Invalid
from onewell.ingest.load_store import DroppedFile, LoadFile, LoadStore
from onewell.ingest.options import File
from onewell.osdu.acl import DEFAULT_PARTITION, parse_partition
from onewell.storage.context import Context
from onewell.storage.messages import ReadFiles
from onewell.storage.ports import Backend


def start_dropped(backend: Backend, key: str, version: str | None, size: int, at: datetime) -> str:
    """Start to load the object whose key is `[[PARTITION/]SOURCE/]FILE`, unless that is done. Return the load's id."""
    *folders, name = key.split("/")
    drop, partition = DroppedFile(key=key, version=version), DEFAULT_PARTITION
    file = LoadFile(name=name, size=size, source=folders[-1] if folders else None)
    try:
        if len(folders) > 2:
            raise Invalid("", "the key must be FILE, SOURCE/FILE or PARTITION/SOURCE/FILE")
        partition = parse_partition(folders[0]) if len(folders) == 2 else partition
        File.parse(file)
    except Invalid as error:
        drop["problem"], file["source"] = str(error), None
    load_store = LoadStore(Context(backend, partition), str(uuid.uuid5(uuid.NAMESPACE_URL, f"{key}?{version or at}")))
    load = load_store.new(Principal.operator(partition, "landing bucket"), [file], {})
    reports = f"reports/dropped/{key.encode()[:900].decode(errors='ignore')}/{at:%Y%m%dT%H%M%S.%fZ}"
    load_store.save(load._replace(started=at, drop=drop, reports=reports), 0, then=ReadFiles(load.id))
    return load.id
