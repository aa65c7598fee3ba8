"""Adds the standard operator and its parent to golden wells as they are read.

They come from the caller's own view of the golden Organisation, so no stored well goes out of date, or holds a
spelling from a source that its reader may not see.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, cast

from onewell.core.json import Json
from onewell.core.paths import value_at
from onewell.osdu.types import RecordContent
from onewell.records.read_access import ReadAccess
from onewell.records.repository import Repository
from onewell.wells.aliases import Operators

_EXTENSIONS = "ExtensionProperties"


class StandardValue(NamedTuple):
    value: str
    reason: str


class StandardOperators:
    """Serves one request, since it remembers the names that it has read."""

    def __init__(self, records: Repository, reads: ReadAccess, aliases: Callable[[], Operators]) -> None:
        self._records, self._reads, self._read_aliases = records, reads, aliases
        self._names: dict[str, str | None] = {}

    def add_to[T: RecordContent](self, golden: Sequence[T]) -> list[T]:
        """Add the columns to those records that well rows made. Their references must be to golden records."""
        self._read_names(golden)
        return list(map(self._with_columns, golden))

    def of(self, record: RecordContent) -> dict[str, StandardValue]:
        """Work out one record's columns, with the reason for each."""
        if not _has_columns(record):
            return {}
        self._read_names([record])
        delivered = record["data"][_EXTENSIONS].get("CURRENT_OPERATOR")
        names = [each for each in (self._names.get(_organisation_id(record)), delivered) if each and type(each) is str]
        if not names:
            return {}
        standard = self._aliases.standard(*names)
        reason = "the name of the golden Organisation" if standard == names[0] else "an alias from `onewell aliases`"
        values = {"STANDARD_OPERATOR": StandardValue(standard, reason)}
        if parent := self._aliases.parent(*names):
            values["PARENT_OPERATOR"] = StandardValue(parent, "a parent from `onewell aliases`")
        if delivered is None:
            values["CURRENT_OPERATOR"] = StandardValue(names[0], "the Organisation that CurrentOperatorID refers to")
        return values

    @cached_property
    def _aliases(self) -> Operators:
        return self._read_aliases()

    def _with_columns[T: RecordContent](self, record: T) -> T:
        if not (values := self.of(record)):
            return record
        columns: Json = {**record["data"][_EXTENSIONS], **{name: each.value for name, each in values.items()}}
        return cast(T, {**record, "data": {**record["data"], _EXTENSIONS: columns}})

    def _read_names(self, golden: Sequence[RecordContent]) -> None:
        if ids := {id for each in golden if _has_columns(each) and (id := _organisation_id(each)) not in self._names}:
            self._names |= dict.fromkeys(ids)
            for each in self._reads.contents(self._records.live_heads(ids - {""}).values()):
                self._names[each["id"]] = each["data"].get("OrganisationName")


def _has_columns(record: RecordContent) -> bool:
    return value_at(record["data"], (_EXTENSIONS, "DATASOURCE")) is not None


def _organisation_id(record: RecordContent) -> str:
    reference = record["data"].get("CurrentOperatorID")
    is_golden = type(reference) is str and len(reference) < 200 and ":master-data--Organisation:wke-" in reference
    return str(reference).removesuffix(":") if is_golden else ""
