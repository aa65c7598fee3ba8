"""The OSDU Storage API."""

from typing import Any, Literal

from pydantic import Field

from onewell.api import paging
from onewell.api.routing import NO_CONTENT, Call, Reply, Routes, header, record_id
from onewell.auth.principal import Role
from onewell.core.errors import Forbidden, Invalid, NotFound
from onewell.core.json import Json
from onewell.core.projection import keep_only
from onewell.core.validation import Model, errors_at
from onewell.osdu.kinds import parse_kind, parse_pattern
from onewell.osdu.records import LenientModel, SentRecord
from onewell.osdu.types import Record
from onewell.records.service import MAX_BATCH
from onewell.storage.messages import JobTask

routes = Routes("Storage", "/api/storage/v2", needs_partition=True)

_MAX_PAGE = 1000


class RecordsQuery(LenientModel):
    records: list[str] = Field(min_length=1, max_length=100)
    attributes: list[str] | None = Field(None, max_length=1000)


class BatchQuery(LenientModel):
    records: list[str] = Field(min_length=1, max_length=20)


class ReplayFilter(Model):
    kinds: list[str] = Field(min_length=1, max_length=100)


class Replay(Model):
    operation: Literal["replay"]
    filter: ReplayFilter | None = None


@routes.add("PUT", "/records", Role.editor, body=list[SentRecord], query="skipdupes", answers=(201,))
def put_records(call: Call) -> Reply[Any]:
    """Store up to 500 records, all or none."""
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
    """List a record's versions."""
    id = record_id(call.segments["id"])
    return {"recordId": id, "versions": call.storage.versions(id)}


@routes.add("GET", "/records/<id>", Role.viewer, query="attribute")
def get_record(call: Call) -> Json:
    """Read a record's latest version."""
    return _narrowed(call.storage.get(record_id(call.segments["id"])), call.query_values("attribute"))


@routes.add("GET", "/records/<id>/<version>", Role.viewer, query="attribute")
def get_version(call: Call) -> Json:
    """Read one version of a record."""
    version = _number(call.path("version"), "version", 10**19 - 1)
    return _narrowed(call.storage.get(record_id(call.segments["id"]), version), call.query_values("attribute"))


@routes.add("POST", "/records/<id>", Role.editor, answers=(204,), suffix=":delete")
def delete_record(call: Call) -> Reply[Any]:
    """Soft-delete a record."""
    segment = call.segments["id"]
    for suffix in (":delete", "%3Adelete", "%3adelete"):
        if segment.endswith(suffix):
            call.storage.delete(record_id(segment.removesuffix(suffix)))
            return NO_CONTENT
    raise NotFound("there is no such route; to delete a record, add :delete to its id")


@routes.add("POST", "/records/delete", Role.editor, body=list[str], answers=(204, 207))
def delete_records(call: Call) -> Reply[Any]:
    """Soft-delete up to 500 records."""
    ids = call.body()
    if not (isinstance(ids, list) and 1 <= len(ids) <= MAX_BATCH and all(isinstance(id, str) for id in ids)):
        raise Invalid("the body", f"must be an array of 1 to {MAX_BATCH} record ids")
    failures = []
    for id in dict.fromkeys(ids):
        try:
            call.storage.delete(id)
        except (Invalid, Forbidden, NotFound) as error:
            failures.append({"notDeletedRecordId": id, "message": str(error)})
    return Reply(207, failures) if failures else NO_CONTENT


@routes.add("DELETE", "/records/<id>", Role.admin, answers=(204,))
def purge_record(call: Call) -> Reply[None]:
    """Remove a record, and what was made from it, for good."""
    call.storage.purge(record_id(call.segments["id"]))
    return NO_CONTENT


@routes.add("POST", "/replay", Role.admin, body=Replay, answers=(202,))
def replay(call: Call) -> Reply[Any]:
    """Send stored records through the pipeline again."""
    request = Replay.parse(call.body())
    kinds = request.filter.kinds if request.filter else None
    for index, kind in enumerate(kinds or ()):
        with errors_at(f"filter.kinds[{index}]"):
            parse_pattern(kind)
    jobs = call.services.jobs
    return Reply(202, {"replayId": jobs.start(jobs.prepare(JobTask(kinds, republish=True)))})


@routes.add("POST", "/query/records", Role.viewer, body=RecordsQuery)
def get_records(call: Call) -> Json:
    """Read up to 100 records."""
    query = RecordsQuery.parse(call.body())
    records, missing, closed = call.storage.get_many(query.records)
    shown = paging.page(((each["id"], _narrowed(each, query.attributes or [])) for each in records), len(records))[
        "results"
    ]
    return {
        "records": shown,
        "invalidRecords": missing,
        "retryRecords": [*closed, *(each["id"] for each in records[len(shown) :])],
    }


@routes.add("POST", "/query/records:batch", Role.viewer, body=BatchQuery)
def fetch_records(call: Call) -> Json:
    """Read up to 20 records."""
    if (header(call.event, "frame-of-reference") or "none").lower() != "none":
        raise Invalid("frame-of-reference", "must be none, as units and coordinates are not converted")
    records, missing, closed = call.storage.get_many(BatchQuery.parse(call.body()).records)
    if paging.page(((each["id"], each) for each in records), len(records))["cursor"]:
        raise Invalid("records", "are too big for one reply", "ask for fewer at a time")
    return {"records": records, "notFound": [*missing, *closed], "conversionStatuses": []}


@routes.add("GET", "/query/kinds", Role.viewer, query="limit cursor")
def list_kinds(call: Call) -> Json:
    """List the kinds that have records."""
    after = paging.after(call.query("cursor", ""))
    kinds = (kind for kind in call.services.records.kind_index.kinds() if kind > after)
    shown = ((kind, kind) for kind in kinds if next(call.storage.scan(parse_kind(kind)), None))
    return paging.page(shown, _number(call.query("limit", str(_MAX_PAGE)), "limit", _MAX_PAGE))


@routes.add("GET", "/query/records", Role.viewer, query="kind! limit cursor")
def list_records(call: Call) -> Json:
    """List the ids of one kind."""
    text = call.query("kind")
    with errors_at("kind"):
        kind = parse_kind(text)
    limit = _number(call.query("limit", str(_MAX_PAGE)), "limit", _MAX_PAGE)
    records = call.storage.scan(kind, paging.after(call.query("cursor", "")))
    return paging.page(((record["id"], record["id"]) for record in records), limit)


def _narrowed(record: Record, attributes: list[str]) -> Json:
    return {**record, "data": keep_only(record, attributes).get("data", {})} if attributes else record


def _number(text: str, name: str, most: int) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and 1 <= int(text) <= most):
        raise Invalid(name, f"must be a whole number from 1 to {most}")
    return int(text)
