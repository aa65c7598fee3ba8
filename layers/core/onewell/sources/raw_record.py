"""Builds the raw record of a well row."""

from datetime import date

from onewell.core.json import Json
from onewell.osdu.types import RecordContent
from onewell.sources.entities import RelatedEntities
from onewell.wells.catalogue import mapped_to
from onewell.wells.lengths import Unit, unit_of
from onewell.wells.normalisation import normalise
from onewell.wells.osdu_forms import unit_item
from onewell.wells.plausibility import FUTURE_DATES, future_dates
from onewell.wells.row_identifiers import Warn
from onewell.wells.row_ids import RAW_KIND
from onewell.wells.source_document import Source

_MEASUREMENTS = sorted(mapped_to("VerticalMeasurements"))


def raw_record(
    id: str, data: Json, tags: Json, source: Source, named: RelatedEntities, warn: Warn, known: date
) -> RecordContent:
    """Add all that depends on the source document to `data`, which holds what was `delivered` and `parsed`.

    `known` is the last day of which the row can know, and is stored with it.
    """
    parsed = data["parsed"]
    normalised = normalise(parsed, source, warn)
    normalised["references"] = named.references(normalised["columns"], source)
    record: RecordContent = {
        "id": id,
        "kind": RAW_KIND,
        "acl": source.acl,
        "legal": source.legal,
        "data": {**data, "normalised": normalised},
    }
    tags = {name: value for name, value in tags.items() if name != FUTURE_DATES}
    if future := future_dates(normalised["columns"], known):
        tags[FUTURE_DATES] = " ".join(future)
    if tags:
        record["tags"] = tags
    names: dict[Unit, list[str]] = {}
    for column in filter(normalised["columns"].__contains__, _MEASUREMENTS):
        names.setdefault(unit_of(parsed, column, source), []).append(f"parsed.{column}")
    if names:
        record["meta"] = [unit_item(unit, properties) for unit, properties in names.items()]
    return record
