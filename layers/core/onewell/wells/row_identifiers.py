"""Picks a row's API number or Canadian UWI from the columns that may hold one."""

from collections.abc import Callable
from typing import Any, NamedTuple

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.text import alphanumeric
from onewell.wells.api_numbers import read_api_number
from onewell.wells.columns import API_COLUMNS
from onewell.wells.designations import wellbore_number
from onewell.wells.identifiers import canadian_uwi
from onewell.wells.north_sea import norwegian_name

type Warn = Callable[[str, str, Any], None]
"""Takes a column, the reason and the value."""


def no_warning(column: str, reason: str, value: Any) -> None:
    """Discard a warning."""


class Identifiers(NamedTuple):
    """A row's North American identifiers."""

    api: str | None
    uwi: str | None

    @classmethod
    def of(cls, parsed: Json, warn: Warn = no_warning) -> Identifiers:
        """Read them from a parsed row. Of several API numbers, the longest is used."""
        columns = [column for column in API_COLUMNS if column in parsed]
        uwi = canadian_uwi(parsed["UWI"]) if "UWI" in parsed else None
        if not uwi and "API" in parsed and not parsed["API"].isdigit():
            uwi = canadian_uwi(parsed["API"])
        if "UWI" in parsed and not (uwi or wellbore_number(parsed) or norwegian_name(parsed["UWI"])):
            columns.append("UWI")  # In the United States, a column of this name holds the API number.
        if not columns and "CHOSEN_ID" in parsed and _chosen_id_is_api(parsed):
            columns.append("CHOSEN_ID")
        if not columns:
            return cls(None, uwi)
        numbers = []
        for column in columns:
            try:
                numbers.append(read_api_number(parsed[column], parsed))
            except Invalid as error:
                if not (uwi and canadian_uwi(parsed[column])):
                    warn(column, error.detail, parsed[column])
        if len(numbers) == 1:
            return cls(numbers[0], uwi)
        api = max(numbers, key=len, default=None)
        if api and not all(map(api.startswith, numbers)):
            warn(columns[0], "the API columns disagree, so the longest is used", " / ".join(numbers))
        return cls(api, uwi)


def _chosen_id_is_api(parsed: Json) -> bool:
    key = parsed.get("CHOSEN_KEY_ID")
    return parsed["DATASOURCE"] == "di" or bool(key and alphanumeric(key) in ("api10", "api12", "api14"))
