"""The stored forms of review cases: one for each undecided record, and a marker for each too-common bucket."""

from collections.abc import Iterator
from typing import TypedDict

from onewell.mastering.match_entry import OpenCase
from onewell.matching.case_reason import CaseReason
from onewell.storage import keys
from onewell.storage.documents import Documents, Put


class StoredCase(TypedDict):
    """A record's open case, kept by the record's id so that cases can be listed. Its match entry has a copy."""

    family: str
    reason: CaseReason
    candidates: list[str]


class TooCommonMarker(TypedDict):
    """Says that a too-common bucket's records have been separated, so they need not be read again."""

    family: str


def put_case(record_id: str, family: str, case: OpenCase) -> Put:
    stored: StoredCase = {"family": family, "reason": case.reason, "candidates": case.candidates}
    return Put(keys.CASES, record_id, stored)


def delete_case(record_id: str) -> Put:
    return Put(keys.CASES, record_id, None)


def read_case(documents: Documents, record_id: str) -> OpenCase | None:
    stored = documents.get(keys.CASES, record_id)
    return OpenCase(reason=stored.value["reason"], candidates=stored.value["candidates"]) if stored else None


def read_cases(documents: Documents, after: str = "") -> Iterator[tuple[str, StoredCase]]:
    """List the open cases, each with its record's id, in the order of those ids."""
    return ((record_id, case) for record_id, (_, case) in documents.parts(keys.CASES, after))


def put_too_common_marker(bucket: str, family: str) -> Put:
    marker: TooCommonMarker = {"family": family}
    return Put(keys.TOO_COMMON_BUCKETS, bucket, marker)


def delete_too_common_marker(bucket: str) -> Put:
    return Put(keys.TOO_COMMON_BUCKETS, bucket, None)


def read_too_common_markers(documents: Documents) -> Iterator[tuple[str, TooCommonMarker]]:
    """List the markers, each with its bucket, in the order of the buckets."""
    return ((bucket, marker) for bucket, (_, marker) in documents.parts(keys.TOO_COMMON_BUCKETS))
