"""The OSDU Storage API."""

from typing import Literal

from pydantic import Field

from onewell.access.principal import Role
from onewell.api import paging
from onewell.api.routing import Call, Reply, Routes, record_id
from onewell.errors import Invalid, NotFound
from onewell.jobs import Jobs
from onewell.records.kinds import parse_kind, parse_pattern
from onewell.records.model import Lenient
from onewell.validation import Model, located
from onewell.values import Json

routes = Routes("/api/storage/v2", needs_partition=True)

_MAX_PAGE = 1000


class _RecordsQuery(Lenient):
    records: list[str] = Field(min_length=1, max_length=100)


class _ReplayFilter(Model):
    kinds: list[str] = Field(min_length=1, max_length=100)


class _Replay(Model):
    operation: Literal["replay"]
    filter: _ReplayFilter | None = None


@routes.add("PUT", "/records", Role.editor)
def put_records(call: Call) -> Reply:
    saved = call.storage.put(call.body(), skip_unchanged=call.flag("skipdupes"))
    stored = {id: head.record["version"] for id, (head, changed) in saved.items() if changed}
    body = {
        "recordCount": len(saved),
        "recordIds": list(stored),
        "skippedRecordIds": [id for id in saved if id not in stored],
        "recordIdVersions": [f"{id}:{version}" for id, version in stored.items()],
    }
    return Reply(201, body)


@routes.add("GET", "/records/versions/<id>", Role.viewer)
def get_versions(call: Call) -> Json:
    id = record_id(call.segments["id"])
    return {"recordId": id, "versions": call.storage.versions(id)}


@routes.add("GET", "/records/<id>", Role.viewer)
def get_record(call: Call) -> Json:
    return call.storage.get(record_id(call.segments["id"]))


@routes.add("GET", "/records/<id>/<version>", Role.viewer)
def get_version(call: Call) -> Json:
    return call.storage.get(record_id(call.segments["id"]), _number(call.path("version"), "version", 10**19 - 1))


@routes.add("POST", "/records/<id>", Role.editor)
def delete_record(call: Call) -> Reply:
    segment = call.segments["id"]
    for suffix in (":delete", "%3Adelete", "%3adelete"):
        if segment.endswith(suffix):
            call.storage.delete(record_id(segment.removesuffix(suffix)))
            return Reply(204)
    raise NotFound("there is no such route; to delete a record, add :delete to its id")


@routes.add("DELETE", "/records/<id>", Role.admin)
def purge_record(call: Call) -> Reply:
    call.storage.purge(record_id(call.segments["id"]))
    return Reply(204)


@routes.add("POST", "/replay", Role.admin)
def replay(call: Call) -> Reply:
    request = _Replay.parse(call.body())
    kinds = request.filter.kinds if request.filter else None
    for index, kind in enumerate(kinds or ()):
        with located(f"filter.kinds[{index}]"):
            parse_pattern(kind)
    jobs = Jobs(call.workspace)
    return Reply(202, {"replayId": jobs.start(jobs.prepare(kinds=kinds))})


@routes.add("POST", "/query/records", Role.viewer)
def get_records(call: Call) -> Json:
    records, missing, closed = call.storage.get_many(_RecordsQuery.parse(call.body()).records)
    return {"records": records, "invalidRecords": missing, "retryRecords": closed}


@routes.add("GET", "/query/records", Role.viewer)
def list_records(call: Call) -> Json:
    text = call.query("kind")
    with located("kind"):
        kind = parse_kind(text)
    limit = _number(call.query("limit", str(_MAX_PAGE)), "limit", _MAX_PAGE)
    records = call.storage.scan(kind, paging.after(call.query("cursor", "")))
    return paging.page(((record["id"], record["id"]) for record in records), limit)


def _number(text: str, name: str, most: int) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and 1 <= int(text) <= most):
        raise Invalid(name, f"must be a whole number from 1 to {most}")
    return int(text)
