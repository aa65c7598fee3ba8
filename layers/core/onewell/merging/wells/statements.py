"""Reads what each contributor says about each fact, in its columns and its OSDU attributes alike."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from onewell.core.json import Json, is_container, is_empty
from onewell.core.paths import Path
from onewell.merging.override import Override
from onewell.merging.ranking import source_of, stated_time
from onewell.osdu.types import Record
from onewell.wells.attribute_definition import Osdu
from onewell.wells.facts import OSDU_PROPERTIES, Fact, fact_of, has_osdu_form, osdu_facts
from onewell.wells.osdu_forms import SHARED_ARRAYS, columns_of, element_code
from onewell.wells.plausibility import FUTURE_DATES, problem_with
from onewell.wells.row_ids import is_made_from_a_row

EXTENSIONS = "ExtensionProperties"


class Statement(NamedTuple):
    """One contributor's or steward's value for a fact."""

    by: Contributor | Override
    columns: Json
    """Empty where there is only an OSDU form from which no column can be read, such as a reference."""
    form: Any
    """The OSDU attribute, or its element. None if there is none."""
    origin: Path = ()
    """Where the form is in the contributor."""

    @property
    def contributor(self) -> Contributor:
        assert isinstance(self.by, Contributor)
        return self.by


class Contributor:
    """A WKS Well or Wellbore, read as statements."""

    def __init__(self, record: Record, entity: str) -> None:
        self.record, self._entity = record, entity
        self.source = source_of(record)
        extensions = record["data"].get(EXTENSIONS)
        self.columns: Json = extensions if type(extensions) is dict else {}
        self._forms = osdu_forms(record["data"])
        self.is_row = is_made_from_a_row(record)
        if not self.is_row:
            self._read_columns_from_forms()

    @cached_property
    def stated_time(self) -> float | None:
        """The time as of which the source says that the row is true."""
        return stated_time(self.record)

    def statement(self, fact: Fact) -> Statement | None:
        own = self.columns
        columns = {
            column: own[column]
            for column in fact.columns
            if column in own and (self.is_row or not is_empty(own[column]))
        }
        found = self._forms.get(fact.osdu)
        if found and has_osdu_form(fact, self._entity):
            return Statement(self, columns, *found)
        return Statement(self, columns, None) if columns else None

    def problem(self, fact: Fact) -> str | None:
        """Say why this contributor's value cannot be true."""
        future = self.record.get("tags", {}).get(FUTURE_DATES, "")
        return problem_with(fact.column, self.columns, future.split())

    def disputes(self, other: Contributor) -> Iterator[Fact]:
        """Yield the facts that filling each other's gaps would not settle. An array is never filled by element."""
        ours, theirs = self.columns, other.columns
        for column in ours.keys() & theirs.keys():
            if ours[column] != theirs[column] and not (is_container(ours[column]) or is_container(theirs[column])):
                yield fact_of(column)
        for fact in osdu_facts(self._entity):
            one, another = self._forms.get(fact.osdu), other._forms.get(fact.osdu)
            if (one[0] != another[0]) if one and another else (one or another) and fact.osdu and fact.osdu.code:
                yield fact

    def plain_columns(self) -> list[str]:
        return [column for column, value in self.columns.items() if not is_container(value)]

    def _read_columns_from_forms(self) -> None:
        # Another system's aliases may have the types of an API number without being one.
        self._forms = {osdu: found for osdu, found in self._forms.items() if osdu and osdu.path != "NameAliases"}
        self.columns = dict(self.columns)
        for fact in osdu_facts(self._entity):
            if fact.osdu in self._forms:
                self.columns.update(columns_of(fact, self._forms[fact.osdu][0]))


def osdu_forms(data: Json) -> dict[Osdu | None, tuple[Any, Path]]:
    """Find the OSDU form of each fact in a record's `data`, with its path. Of like elements, the first counts."""
    forms: dict[Osdu | None, tuple[Any, Path]] = {}
    for name in OSDU_PROPERTIES.intersection(data):
        if name not in SHARED_ARRAYS:
            if not is_empty(data[name]):
                forms[Osdu(name)] = (data[name], ("data", name))
        elif type(data[name]) is list:
            for index, element in enumerate(data[name]):
                forms.setdefault(Osdu(name, element_code(name, element)), (element, ("data", name, index)))
    return forms
