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


def store_records(rows: Iterable[tuple[Row, Tally]], storage: RecordService, partition: str) -> dict[str, Saved]:
    """Of records with one id, the last stands."""
    given: dict[str, list[tuple[RecordContent, Row, Tally]]] = {}
    for row, tally in rows:
        try:
            if row.fault:
                raise Invalid("", row.fault)
            record = parse_record(_with_stable_id(_parsed(row), partition), partition)
            given.setdefault(record["id"], []).append((record, row, tally))
        except Invalid as error:
            tally.reject("", Rejected(row.line, error.at, error.detail, row.cells[0] or ""))
    latest = [each[-1][0] for each in given.values()]
    if not latest:
        return {}
    refused = storage.refusals(latest)
    saved = storage.store([each for each in latest if each["id"] not in refused], skip_unchanged=True)
    for id, versions in given.items():
        for record, row, tally in versions:
            if id in refused:
                tally.reject("", Rejected(row.line, "", str(refused[id]), row.cells[0] or ""))
                continue
            tally.accepted[source if isinstance(source := record["data"].get("Source"), str) else ""] += 1
            tally.outcomes[_outcome(saved[id]) if record is versions[-1][0] else "repeats"] += 1
    return saved


def _parsed(row: Row) -> Any:
    try:
        return parse_json(row.cells[0] or "")
    except Invalid as error:
        raise Invalid("", error.problem, error.hint) from error


def _outcome(saved: Saved) -> str:
    return "unchanged" if not saved.changed else "updated" if "modifyTime" in saved.head.record else "new"


def _with_stable_id(document: Any, partition: str) -> Any:
    """Storage would give a record without an id a random one, and loading the file again would double it."""
    if not isinstance(document, dict) or document.get("id") is not None or str(document.get("kind")).count(":") != 3:
        return document
    identity: Json = {"kind": document["kind"], "data": document.get("data"), "tags": document.get("tags")}
    return {**document, "id": f"{partition}:{str(document['kind']).split(':')[2]}:{digest(identity)[:32]}"}
