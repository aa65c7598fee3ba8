"""Stores the status aliases, operator aliases and parents that users add."""

from typing import TypedDict

from onewell.core.json import Json
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.storage.settings import Settings
from onewell.wells.aliases import AliasRow, AliasTable, Operators, read_sheet, status_aliases, updated
from onewell.wells.statuses import StatusAliases


class AliasChanges(TypedDict):
    """How many aliases a sheet added, changed or removed."""

    statuses: int
    operators: int
    job: str | None
    """The job that reads the stored rows' statuses again. Operators' aliases need none."""


class AliasStore:
    def __init__(self, context: Context) -> None:
        self._settings = Settings(context, "aliases")

    def rows(self) -> list[AliasRow]:
        return [*self._table("statuses").values(), *self._table("operators").values()]

    def statuses(self) -> StatusAliases:
        return status_aliases(self._table("statuses"))

    def operators(self) -> Operators:
        return Operators(self._table("operators"))

    def add(self, rows: object, job_id: str, job: Put) -> AliasChanges:
        """Lay a sheet over what is stored, starting the job if statuses change. A bad row refuses the whole sheet."""
        sheet = read_sheet(rows)
        updated(self._table("statuses"), sheet.statuses)
        operators = self._update("operators", sheet.operators)
        statuses = self._update("statuses", sheet.statuses, job)
        return {"statuses": statuses, "operators": operators, "job": job_id if statuses else None}

    def _table(self, name: str) -> AliasTable:
        return self._settings.get(name) or {}

    def _update(self, name: str, changes: AliasTable, *along: Put) -> int:
        counts = []

        def change(stored: Json) -> Json:
            table = updated(stored, changes)
            if name == "operators":
                Operators(table).check()
            counts.append(sum(stored.get(key) != table.get(key) for key in changes))
            return table

        self._settings.update(name, change, *along)
        return counts[-1]
