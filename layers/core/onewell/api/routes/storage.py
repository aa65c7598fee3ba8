"""The OSDU Storage API."""

from typing import Literal, TypedDict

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


class StoredRecords(TypedDict):
    """Which records were stored, and which were skipped as unchanged."""

    recordCount: int
    recordIds: list[str]
    skippedRecordIds: list[str]
    recordIdVersions: list[str]


class RecordVersions(TypedDict):
    """A record's version numbers, oldest first."""

    recordId: str
    versions: list[int]


class FailedDeletion(TypedDict):
    """A record that was not deleted, and why."""

    notDeletedRecordId: str
    message: str


class ReplayStarted(TypedDict):
    """The id of a replay, which is also the correlation id of its statuses."""

    replayId: str


class QueriedRecords(TypedDict):
    """The records found, the ids of those missing, and the ids of those forbidden or left out for size."""

    records: list[Record]
    invalidRecords: list[str]
    retryRecords: list[str]


class RecordBatch(TypedDict):
    """The records found, and the ids of those missing or forbidden. Nothing is converted."""

    records: list[Record]
    notFound: list[str]
    conversionStatuses: list[Json]


@routes.add("PUT", "/records", Role.editor, body=list[SentRecord], query="skipdupes", answers=(201,))
def put_records(call: Call) -> Reply[StoredRecords]:
    """Store up to 500 records, all or none."""
    saved = call.storage.put(call.body(), skip_unchanged=call.flag("skipdupes"))
    stored = {id: head.record["version"] for id, (head, changed) in saved.items() if changed}
    body: StoredRecords = {
        "recordCount": len(saved),
        "recordIds": list(stored),
        "skippedRecordIds": [id for id in saved if id not in stored],
        "recordIdVersions": [f"{id}:{version}" for id, version in stored.items()],
    }
    return Reply(201, body)


@routes.add("GET", "/records/versions/<id>", Role.viewer)
def get_versions(call: Call) -> RecordVersions:
    """List a record's versions."""
    id = record_id(call.segments["id"])
    return {"recordId": id, "versions": call.storage.versions(id)}


@routes.add("GET", "/records/<id>", Role.viewer, query="attribute")
def get_record(call: Call) -> Record:
    """Read a record's latest version."""
    return _keep_attributes(call.storage.get(record_id(call.segments["id"])), call.query_values("attribute"))


@routes.add("GET", "/records/<id>/<version>", Role.viewer, query="attribute")
def get_version(call: Call) -> Record:
    """Read one version of a record."""
    version = _parse_number(call.path("version"), "version", 10**19 - 1)
    return _keep_attributes(call.storage.get(record_id(call.segments["id"]), version), call.query_values("attribute"))


@routes.add("POST", "/records/<id>", Role.editor, answers=(204,), suffix=":delete")
def delete_record(call: Call) -> Reply[None]:
    """Soft-delete a record."""
    segment = call.segments["id"]
    for suffix in (":delete", "%3Adelete", "%3adelete"):
        if segment.endswith(suffix):
            call.storage.delete(record_id(segment.removesuffix(suffix)))
            return NO_CONTENT
    raise NotFound("there is no such route; to delete a record, add :delete to its id")


@routes.add("POST", "/records/delete", Role.editor, body=list[str], answers=(204, 207))
def delete_records(call: Call) -> Reply[list[FailedDeletion]] | Reply[None]:
    """Soft-delete up to 500 records."""
    ids = call.body()
    if not (isinstance(ids, list) and 1 <= len(ids) <= MAX_BATCH and all(isinstance(id, str) for id in ids)):
        raise Invalid("the body", f"must be an array of 1 to {MAX_BATCH} record ids")
    failures: list[FailedDeletion] = []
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
def replay(call: Call) -> Reply[ReplayStarted]:
    """Send stored records through the pipeline again."""
    request = Replay.parse(call.body())
    kinds = request.filter.kinds if request.filter else None
    for index, kind in enumerate(kinds or ()):
        with errors_at(f"filter.kinds[{index}]"):
            parse_pattern(kind)
    jobs = call.services.jobs
    return Reply(202, {"replayId": jobs.start(jobs.prepare(JobTask(kinds, republish=True)))})


@routes.add("POST", "/query/records", Role.viewer, body=RecordsQuery)
def get_records(call: Call) -> QueriedRecords:
    """Read up to 100 records."""
    query = RecordsQuery.parse(call.body())
    records, missing, forbidden = call.storage.get_many(query.records)
    narrowed = ((each["id"], _keep_attributes(each, query.attributes or [])) for each in records)
    shown = paging.page(narrowed, len(records))["results"]
    return {
        "records": shown,
        "invalidRecords": missing,
        "retryRecords": [*forbidden, *(each["id"] for each in records[len(shown) :])],
    }


@routes.add("POST", "/query/records:batch", Role.viewer, body=BatchQuery)
def fetch_records(call: Call) -> RecordBatch:
    """Read up to 20 records."""
    if (header(call.event, "frame-of-reference") or "none").lower() != "none":
        raise Invalid("frame-of-reference", "must be none, as units and coordinates are not converted")
    records, missing, forbidden = call.storage.get_many(BatchQuery.parse(call.body()).records)
    if paging.page(((each["id"], each) for each in records), len(records))["cursor"]:
        raise Invalid("records", "are too big for one reply", "ask for fewer at a time")
    return {"records": records, "notFound": [*missing, *forbidden], "conversionStatuses": []}


@routes.add("GET", "/query/kinds", Role.viewer, query="limit cursor")
def list_kinds(call: Call) -> paging.Page[str]:
    """List the kinds that have records."""
    after = paging.after(call.query("cursor", ""))
    kinds = (kind for kind in call.services.records.kind_index.kinds() if kind > after)
    shown = ((kind, kind) for kind in kinds if next(call.storage.scan(parse_kind(kind)), None))
    return paging.page(shown, _parse_number(call.query("limit", str(_MAX_PAGE)), "limit", _MAX_PAGE))


@routes.add("GET", "/query/records", Role.viewer, query="kind! limit cursor")
def list_records(call: Call) -> paging.Page[str]:
    """List the ids of one kind."""
    text = call.query("kind")
    with errors_at("kind"):
        kind = parse_kind(text)
    limit = _parse_number(call.query("limit", str(_MAX_PAGE)), "limit", _MAX_PAGE)
    records = call.storage.scan(kind, paging.after(call.query("cursor", "")))
    return paging.page(((record["id"], record["id"]) for record in records), limit)


def _keep_attributes(record: Record, attributes: list[str]) -> Record:
    return {**record, "data": keep_only(record, attributes).get("data", {})} if attributes else record


def _parse_number(text: str, name: str, maximum: int) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and 1 <= int(text) <= maximum):
        raise Invalid(name, f"must be a whole number from 1 to {maximum}")
    return int(text)
