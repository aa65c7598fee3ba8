"""Stores the OSDU records of a part. A bad record is rejected alone."""

from collections.abc import Iterable
from typing import Any

from onewell.core.errors import Invalid
from onewell.core.json import Json, digest, parse_json
from onewell.ingest.readers.table import Row
from onewell.osdu.records import parse_record
from onewell.osdu.types import RecordContent
from onewell.records.repository import Saved
from onewell.records.service import RecordService
from onewell.sources.tally import Rejected, Tally

type _Given = dict[str, list[tuple[RecordContent, Row, Tally]]]


def store_records(rows: Iterable[tuple[Row, Tally]], storage: RecordService, partition: str) -> dict[str, Saved]:
    """Store the records that may be stored, and count them all. Of those with one id, the last stands."""
    if not (accepted := check_records(rows, storage, partition)):
        return {}
    saved = storage.store([versions[-1][0] for versions in accepted.values()], skip_unchanged=True)
    for id, versions in accepted.items():
        versions[-1][2].outcomes[_outcome(saved[id])] += 1
    return saved


def check_records(rows: Iterable[tuple[Row, Tally]], storage: RecordService, partition: str) -> _Given:
    """Count each record as accepted or rejected, and return the accepted ones by id."""
    given: _Given = {}
    for row, tally in rows:
        try:
            if row.fault:
                raise Invalid("", row.fault)
            record = parse_record(_with_stable_id(_parsed(row), partition), partition)
            given.setdefault(record["id"], []).append((record, row, tally))
        except Invalid as error:
            tally.reject("", Rejected(row.line, error.at, error.detail, row.cells[0] or ""))
    refused = storage.refusals([versions[-1][0] for versions in given.values()]) if given else {}
    for id, versions in given.items():
        for record, row, tally in versions:
            if id in refused:
                tally.reject("", Rejected(row.line, "", str(refused[id]), row.cells[0] or ""))
            else:
                tally.accepted[source if isinstance(source := record["data"].get("Source"), str) else ""] += 1
                tally.outcomes["repeats"] += record is not versions[-1][0]
    return {id: versions for id, versions in given.items() if id not in refused}


def _parsed(row: Row) -> Any:
    try:
        return parse_json(row.cells[0] or "")
    except Invalid as error:
        raise Invalid("", error.problem, error.hint) from error


def _outcome(saved: Saved) -> str:
    return "unchanged" if not saved.changed else "updated" if "modifyTime" in saved.head.record else "new"


def _with_stable_id(document: Any, partition: str) -> Any:
    """Give a record without an id one made from its content. With a random one, a second load would double it."""
    if not isinstance(document, dict) or document.get("id") is not None or str(document.get("kind")).count(":") != 3:
        return document
    identity: Json = {"kind": document["kind"], "data": document.get("data"), "tags": document.get("tags")}
    return {**document, "id": f"{partition}:{str(document['kind']).split(':')[2]}:{digest(identity)[:32]}"}
