"""The JSON that tells a caller about a load: its upload links, its progress and its report.

A load's result and its files' reports are also stored in this form.
"""

from typing import Literal, NotRequired, Required, TypedDict

from onewell.core.json import Json
from onewell.ingest.readers.table import Preview
from onewell.ingest.table_scan import ColumnsReport
from onewell.sources.registry import ReadingChoices
from onewell.sources.tally import RowRejection, RowWarning


class UploadLink(TypedDict):
    """The request that sends one file."""

    url: str
    method: Literal["PUT"]
    headers: dict[str, str]


class PreparedLoad(TypedDict):
    """A load that is waiting for its files."""

    id: str
    uploads: list[UploadLink]
    """In the order of the files."""


class FileReport(ColumnsReport, Preview, total=False):
    """What a file holds and, once the load is done, what became of its rows. Until then, only its name."""

    file: Required[str]
    refused: str
    """Why nothing of the file was loaded."""
    format: Literal["well list", "WELL_HEADERS", "OSDU records"]
    asOf: str
    """The date in a well list's file name."""
    remembered: ReadingChoices
    """The choices of earlier loads that it was read by."""
    depthUnit: Literal["metres"]
    """If the source document says so."""
    outdated: str
    """Says so, if every row is stale."""
    rows: int
    sources: list[str]
    accepted: int
    rejected: int
    repeats: int
    """Rows that were combined with another of the same id."""
    new: int
    updated: int
    deleted: int
    unchanged: int
    stale: int
    rejects: list[RowRejection]
    """The first 100."""
    warnings: list[RowWarning]


class LoadNote(TypedDict):
    """Records that transformation or mastering skipped, failed or did in part, for one reason."""

    stage: str
    status: str
    message: str
    records: int
    example: str
    """The id of one of them."""


class Hold(TypedDict):
    """What a load would take from one source's wells, if that is too much to do without approval."""

    source: str
    wells: int
    """How many the source has now."""
    deleted: int
    identifiersLost: int
    blanked: dict[str, int]
    """By column, how many wells would lose their value."""
    message: str


class LoadResult(TypedDict):
    """A load's report."""

    files: list[FileReport]
    holds: NotRequired[list[Hold]]
    """Why the load is or was held or, in a dry run, would be."""
    notes: NotRequired[list[LoadNote]]
    rejectsFile: NotRequired[str]
    vanished: NotRequired[int]
    """After a full read of a share, how many stored rows it no longer has."""
    vanishedFile: NotRequired[str]


class LoadProgress(LoadResult):
    """How far a load has got and, at its end, its report."""

    id: str
    state: Literal["waiting", "running", "checked", "held", "discarded", "done", "failed"]
    startedAt: str
    startedBy: str
    rows: int
    rowsDone: int
    options: NotRequired[Json]
    """After a dry run, the options that it was started with."""
    error: NotRequired[str]
    full: NotRequired[bool]
    """For a read of a share, whether it reads every row."""
    since: NotRequired[str | None]
    """For a read of a share, the time from which it reads changes."""
    rejectsUrl: NotRequired[str]
    vanishedUrl: NotRequired[str]
