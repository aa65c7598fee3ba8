"""A load's plan and parts, as they are stored while it runs."""

from typing import Any, NotRequired, Required, TypedDict

from onewell.ingest.replies import FileReport
from onewell.ingest.table_scan import TableFormat
from onewell.sources.tally import StoredTally
from onewell.wells.dates import DateOrder


class FilePlan(TableFormat, total=False):
    """What scanning found out about one file. A file of OSDU records has no `layout`."""

    source: Required[str]
    """Of a well list."""
    shown: Required[FileReport]
    remarks: Required[list[str]]
    content: str
    """The SHA-256 of the file."""
    asOf: str
    """The date in a well list's file name."""
    rememberedOrder: DateOrder
    names: dict[str, str]
    """For each DATASOURCE that is another spelling of a known source's name, that name."""


class Plan(TypedDict):
    """Work that is split into parts, for each of which a message is sent."""

    parts: int
    folder: NotRequired[str]
    """Holds a file for each part."""
    readings: NotRequired[list[FilePlan]]


class PartContent(TypedDict, total=False):
    """A part's file, which has either `rows`, or `missing` and `file`."""

    rows: list[list[Any]]
    """Each is a file's number, and a row's line, cells and fault."""
    missing: list[str]
    """The ids of raw records that the input lacks."""
    file: int
    """The number of the file in whose report they count."""


class PartResult(TypedDict):
    """What became of a part's rows."""

    tallies: list[tuple[int, StoredTally]]
    """Each after its file's number."""
    keys: NotRequired[list[str]]
    """The short keys of its raw records, if the load looks for missing rows."""
    latest: NotRequired[str]
    """In a share, the latest `__UPDATED_AT`."""
    vanished: NotRequired[list[list[str | None]]]
    """The DATASOURCE, CHOSEN_ID and PROJECT_NAME of each row that a share no longer has."""


def is_refused(file: FilePlan) -> bool:
    return "refused" in file["shown"]
