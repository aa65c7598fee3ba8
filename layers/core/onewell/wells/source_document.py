"""Source documents: what a source's rows do not say about themselves."""

from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field

from onewell.core.errors import Invalid
from onewell.core.json import Json, digest
from onewell.core.validation import Model
from onewell.osdu.acl import default_acl
from onewell.osdu.records import AclModel, LegalModel, default_legal
from onewell.wells.dates import DateOrder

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


class Source:
    def __init__(self, document: Any, partition: str) -> None:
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

    def __init__(self, documents: dict[str, Json], partition: str) -> None:
        self.documents, self._partition = documents, partition
        self._parsed: dict[str, Source] = {}

    def __getitem__(self, name: str) -> Source:
        if name not in self._parsed:
            self._parsed[name] = Source(self.documents.get(source_key(name), {"source": name}), self._partition)
        return self._parsed[name]


@lru_cache(maxsize=1024)
def source_key(name: str) -> str:
    return digest(name)[:32]
