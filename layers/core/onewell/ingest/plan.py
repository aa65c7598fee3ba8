"""A load's plans and parts, as they are stored while it runs."""

from typing import Any, NotRequired, Required, TypedDict

from onewell.core.json import Json
from onewell.ingest.replies import FileReport
from onewell.ingest.table_scan import TableFormat
from onewell.sources.registry import ListSample, ReadingChoices
from onewell.sources.tally import StoredTally
from onewell.wells.dates import DateOrder

FILES, SLICES, STORE, MISSING = "files", "slices", "store", "missing"
"""The names of plans: to load files, read a share, store the parts that have been checked, and delete missing rows."""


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
    choices: dict[str, ReadingChoices]
    """By source, what to remember once the file is loaded."""
    sample: ListSample


class Plan(TypedDict):
    """Work that is split into parts, for each of which a message is sent."""

    parts: int
    folder: NotRequired[str]
    """Holds a file for each part."""
    readings: NotRequired[list[FilePlan]]
    check: NotRequired[bool]
    """Whether the parts are only checked, until the plan `store` has them stored."""
    checked: NotRequired[dict[str, int]]
    """In the plan `store`, the number of parts of each checked plan."""
    renames: NotRequired[dict[str, str]]
    """In the plan `store`, the file of `Renames` of each part that has one."""


class Rename(TypedDict):
    """The record that a row is stored in, where that is not the one that its id names."""

    record: str
    formerId: str | None
    """The CHOSEN_ID that the record has had. None for a new record."""
    keepsId: bool


type Renames = dict[str, Rename]
"""By the record id that a row's key names."""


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


class StoredLosses(TypedDict):
    """What a source's live rows would lose."""

    compared: int
    identifiers: int
    columns: dict[str, int]


class UnknownRow(TypedDict):
    """A row that is not stored under its id."""

    source: str
    file: int
    summary: Json
    isTaken: bool
    """Whether the record that its key names has passed to a row with another id."""


class CheckResult(PartResult):
    """What would become of a part's rows."""

    losses: dict[str, StoredLosses]
    """By source."""
    unknown: list[UnknownRow]


def is_refused(file: FilePlan) -> bool:
    return "refused" in file["shown"]


def is_well_list(file: FilePlan) -> bool:
    return file["shown"].get("format") == "well list"
