"""Source documents: what a source's rows do not say about themselves."""

from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Required, TypedDict
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field

from onewell.core.errors import Invalid
from onewell.core.json import Json, digest
from onewell.core.validation import Model
from onewell.osdu.acl import default_acl
from onewell.osdu.records import AclModel, LegalModel, default_legal
from onewell.wells.dates import DateOrder
from onewell.wells.statuses import StatusAliases

MAX_KEY_LENGTH = 256
MAX_COLUMNS = 2000

_UNITS = {"ft": "feet", "foot": "feet", **dict.fromkeys(["m", "metre", "meter", "meters"], "metres")}


def _unit(value: Any) -> Any:
    return _UNITS.get(value.lower(), value.lower()) if isinstance(value, str) else value


def _upper(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


Dialect = Literal["plain", "snowflake"]
AnyCaseDateOrder = Annotated[DateOrder | None, BeforeValidator(_upper)]


class SourceDocument(Model):
    source: str = Field(min_length=1, max_length=MAX_KEY_LENGTH)
    crs: str = "WGS84"
    depth_unit: Annotated[Literal["feet", "metres"], BeforeValidator(_unit)] = "feet"
    timezone: str = "UTC"
    date_order: AnyCaseDateOrder = None
    dialect: Dialect = "plain"
    columns: dict[str, str] = Field(default_factory=dict)
    header: list[str] | None = Field(None, min_length=1, max_length=MAX_COLUMNS)
    sheet: str | None = None
    null_project_name: Literal["company", "project"] | None = None
    fix_coordinates: bool = False
    acl: AclModel | None = None
    legal: LegalModel | None = None
    new: bool = False
    """Confirms that a name which is nearly a known source's is meant. It is not saved."""


class SavedSource(TypedDict, total=False):
    """A source document as it is stored, with only the fields that have been set."""

    source: Required[str]
    crs: str
    depthUnit: str
    timezone: str
    dateOrder: str | None
    dialect: Dialect
    columns: dict[str, str]
    header: list[str] | None
    sheet: str | None
    nullProjectName: str | None
    fixCoordinates: bool
    acl: Json | None
    legal: Json | None


def merge_document(stored: Json, changes: Json) -> Json:
    """Lay a source document over the stored one. A field that is left out keeps its value, and null resets it."""
    merged = {**stored, **changes, "new": None}
    return {field: value for field, value in merged.items() if value is not None}


class Source:
    def __init__(self, document: Any, partition: str, status_aliases: StatusAliases | None = None) -> None:
        self.status_aliases = status_aliases
        self.declared = declared = SourceDocument.parse(document)
        self.name = declared.source
        self.acl = declared.acl.to_json(partition) if declared.acl else default_acl(partition)
        self.legal = declared.legal.to_json() if declared.legal else default_legal(partition)

    @cached_property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.declared.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            problem = f"{self.declared.timezone[:100]!r} is not a time zone"
            raise Invalid("timezone", problem, "use a name such as America/Chicago") from error


class Sources:
    """The source documents at one moment. A source without one gets the defaults."""

    def __init__(self, documents: dict[str, Json], partition: str, status_aliases: StatusAliases | None = None) -> None:
        self.documents, self.status_aliases, self._partition = documents, status_aliases, partition
        self._parsed: dict[str, Source] = {}

    def __getitem__(self, name: str) -> Source:
        if name not in self._parsed:
            self._parsed[name] = Source(
                self.documents.get(source_key(name), {"source": name}), self._partition, self.status_aliases
            )
        return self._parsed[name]

    def names(self) -> list[str]:
        """List the sources that have a document."""
        return [document["source"] for document in self.documents.values()]


@lru_cache(maxsize=1024)
def source_key(name: str) -> str:
    return digest(name)[:32]
