"""Source documents: what a source's rows do not say about themselves."""

from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field

from onewell.access.principal import default_acl
from onewell.context import Context
from onewell.documents import Put
from onewell.errors import Invalid, NotFound
from onewell.records.model import Acl, Legal, default_legal
from onewell.settings import Settings
from onewell.tables.table import MAX_COLUMNS, Dialect
from onewell.validation import Model, located
from onewell.values import Json, digest
from onewell.wells.dates import DateOrder
from onewell.wells.layout import check_target
from onewell.wells.positions import find_crs

MAX_KEY_LENGTH = 256

_LOADED = "loaded-sources"
_UNITS = {"ft": "feet", "foot": "feet", **dict.fromkeys(["m", "metre", "meter", "meters"], "metres")}


def _unit(value: Any) -> Any:
    return _UNITS.get(value.lower(), value.lower()) if isinstance(value, str) else value


def _upper(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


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
    acl: Acl | None = None
    legal: Legal | None = None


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
            self._parsed[name] = Source(self.documents.get(slot(name), {"source": name}), self._partition)
        return self._parsed[name]


class SourceStore:
    def __init__(self, context: Context) -> None:
        self._settings = Settings(context, "sources")
        self._documents = context.documents
        self._partition = context.partition

    def current(self) -> Sources:
        return Sources(self._settings.all(), self._partition)

    def check(self, document: Any) -> Source:
        source = Source(document, self._partition)
        _ = source.zone
        with located("crs"):
            find_crs(source.declared.crs)
        with located("columns"):
            for target in source.declared.columns:
                check_target(target)
        if not source.legal["legaltags"]:
            raise Invalid("legal.legaltags", "must not be empty")
        return source

    def save(self, document: Json, job: Put) -> bool:
        """The job that applies it to the source's stored rows starts in the same write."""
        return self._settings.save(slot(self.check(document).name), document, job)

    def claim(self, name: str, fingerprint: str, *, made: bool, only_ask: bool = False) -> None:
        """Note that the source is being loaded. Two unrelated files called wells.csv must not overwrite each other."""
        claim = Put(_LOADED, slot(name), {"source": name, "fingerprint": fingerprint}, expect=0 if made else None)
        taken = not only_ask and self._documents.put(claim)
        if made and not taken and (held := self._documents.get(claim.name, claim.part)) and held.value != claim.value:
            hint = f"to update it add --source {name}, or else give this file another --source"
            raise Invalid("", f"the source {name!r}, named after the file, already holds other content", hint)

    def loaded(self) -> list[str]:
        return sorted(claim["source"] for _, (_, claim) in self._documents.parts(_LOADED))

    def get(self, name: str) -> Json:
        if document := self._settings.get(slot(name)):
            return document
        raise NotFound(f"the source {name[:100]!r} has no source document")


@lru_cache(maxsize=1024)
def slot(name: str) -> str:
    return digest(name)[:32]
