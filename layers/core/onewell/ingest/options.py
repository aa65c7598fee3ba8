"""The files and options of a load."""

from datetime import UTC, datetime

from pydantic import Field

from onewell.core.errors import Invalid
from onewell.core.validation import Model, errors_at
from onewell.wells.dates import parse_instant
from onewell.wells.layout import check_target
from onewell.wells.source_document import MAX_COLUMNS, MAX_KEY_LENGTH, AnyCaseDateOrder, Dialect
from onewell.wells.versions import CLOCK_SKEW

MAX_FILES = 500


class File(Model):
    name: str = Field(min_length=1, max_length=255)
    size: int = Field(0, ge=0)
    source: str | None = Field(None, max_length=MAX_KEY_LENGTH, pattern=r"\S")


class Files(Model):
    files: list[File] = Field(min_length=1, max_length=MAX_FILES)


class Options(Model):
    """How to load some files. What is left out comes from the source."""

    columns: dict[str, str] = Field(default_factory=dict, max_length=MAX_COLUMNS)
    header: list[str] | None = Field(None, min_length=1, max_length=MAX_COLUMNS)
    dialect: Dialect | None = None
    sheet: str | None = None
    header_line: int | None = Field(None, ge=0, le=10_000)
    """0 for a file with no header row."""
    keep: list[str] = Field(default_factory=list, max_length=MAX_COLUMNS)
    date_order: AnyCaseDateOrder = None
    as_of: str | None = Field(None, max_length=100)
    replace: bool = False
    dry_run: bool = False
    confirm: bool = False
    """Go ahead with a load that would be held."""

    def checked(self, now: datetime) -> Options:
        """Raise `Invalid` for an unknown column, or a date that cannot be a list's."""
        with errors_at("columns"):
            for target in self.columns:
                check_target(target)
        if (as_of := self.instant()) and as_of > now + CLOCK_SKEW:
            problem = f"{self.as_of} is in the future, so every list until then would be ignored as older"
            raise Invalid("asOf", problem, "give an earlier time, or none for a list of today")
        return self

    def instant(self) -> datetime | None:
        with errors_at("asOf"):
            return None if self.as_of is None else parse_instant(self.as_of, self.date_order, UTC)
