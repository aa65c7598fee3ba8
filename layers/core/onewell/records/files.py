"""Loads OSDU records from a JSON or JSON Lines file. A bad record is rejected alone."""

from collections.abc import Callable, Iterator
from typing import Any

import orjson

from onewell.errors import Invalid, OnewellError
from onewell.records.model import parse_record
from onewell.records.storage import MAX_BATCH, Storage
from onewell.report import Rejected, Report
from onewell.text import Text
from onewell.values import Json, batched, digest, parse_json


def load_records(
    content: bytes, storage: Storage, partition: str, report: Report, progress: Callable[[int, int], None]
) -> None:
    """In a `.json` file, a record's "line" is its number in the array."""
    report.format = "OSDU records"
    latest: dict[str, tuple[int, bytes]] = {}
    for line, document in _documents(content, report):
        try:
            record = parse_record(_with_stable_id(document, partition), partition)
        except Invalid as error:
            report.rejected.append(Rejected(line, error.at, error.detail, orjson.dumps(document).decode()))
            continue
        report.repeats += record["id"] in latest
        latest[record["id"]] = (line, orjson.dumps(record))
    for number, batch in enumerate(batched(latest.values(), MAX_BATCH)):
        progress(number * MAX_BATCH, report.rows)
        records = [orjson.loads(text) for _, text in batch]
        refused = storage.refusals(records)
        report.rejected += [_rejected(*latest[id], error) for id, error in refused.items()]
        for head, changed in storage.store(
            [each for each in records if each["id"] not in refused], skip_unchanged=True
        ).values():
            report.outcomes["unchanged" if not changed else "updated" if "modifyTime" in head.record else "new"] += 1
        report.sources.update(source for each in records if isinstance(source := each["data"].get("Source"), str))
    progress(report.rows, report.rows)


def _documents(content: bytes, report: Report) -> Iterator[tuple[int, Any]]:
    if report.file.lower().endswith(".json"):
        documents = document if isinstance(document := parse_json(content), list) else [document]
        report.rows = len(documents)
        yield from enumerate(documents, 1)
        return
    for line, text in Text(content).lines():
        if text.strip():
            report.rows += 1
            try:
                yield line, parse_json(text)
            except Invalid as error:
                report.rejected.append(Rejected(line, "", error.detail, text))


def _with_stable_id(document: Any, partition: str) -> Any:
    """Storage would give a record without an id a random one, and loading the file again would double it."""
    if not isinstance(document, dict) or document.get("id") is not None or str(document.get("kind")).count(":") != 3:
        return document
    identity: Json = {"kind": document["kind"], "data": document.get("data"), "tags": document.get("tags")}
    return {**document, "id": f"{partition}:{str(document['kind']).split(':')[2]}:{digest(identity)[:32]}"}


def _rejected(line: int, text: bytes, error: OnewellError) -> Rejected:
    return Rejected(line, "", str(error), text.decode())
