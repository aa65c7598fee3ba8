"""Counts what a load would take from a source's wells, and decides whether that is too much to do unasked."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from onewell.ingest.plan import StoredLosses
from onewell.ingest.replies import Hold
from onewell.wells.row_identity import RowSummary, is_another_well

MAX_WELLS = 10
MAX_ONE_IN = 10
"""A loss is too much if it hits more than `MAX_WELLS`, and more than one in this many of the source's wells."""

_COLUMNS_NAMED = 6


@dataclass
class Losses:
    compared: int = 0
    """How many live wells of the source are known of."""
    deleted: int = 0
    identifiers: int = 0
    columns: Counter[str] = field(default_factory=Counter)
    """How many wells would lose each column. `CHOSEN_ID` is lost when another well takes it."""

    def compare(self, new: RowSummary, old: RowSummary) -> None:
        """Count what a live row would lose to an incoming one. An explicit delete is no loss."""
        if not (new.version.deleted or new.version.is_older_than(old.version)):
            self.identifiers += bool(old.well and old.well != new.well)
            self.columns.update(old.columns.keys() - new.columns.keys())
            if is_another_well(new, old):
                self.columns["CHOSEN_ID"] += 1

    def add(self, stored: StoredLosses) -> None:
        self.compared += stored["compared"]
        self.identifiers += stored["identifiers"]
        self.columns.update(stored["columns"])

    def to_stored(self) -> StoredLosses:
        return {"compared": self.compared, "identifiers": self.identifiers, "columns": dict(self.columns)}

    def hold(self, source: str, count_wells: Callable[[int], int]) -> Hold | None:
        """Return the reason to hold the load, if any. `count_wells` counts the source's wells, up to a limit."""
        worst = max(self.deleted, self.identifiers, *self.columns.values())
        if worst <= MAX_WELLS or worst * MAX_ONE_IN <= self.compared:
            return None
        if (wells := count_wells(worst * MAX_ONE_IN)) >= worst * MAX_ONE_IN:
            return None

        def if_too_much(count: int) -> int:
            return count if count > MAX_WELLS and count * MAX_ONE_IN > wells else 0

        blanked = {name: count for name, count in sorted(self.columns.items()) if if_too_much(count)}
        effects = [f"delete {self.deleted:,}"] if self.deleted else []
        if self.identifiers:
            effects.append(f"take the API number or UWI from {self.identifiers:,}")
        if overwritten := blanked.pop("CHOSEN_ID", 0):
            effects.append(f"overwrite {overwritten:,} with other wells that have the same ids")
        by_count = sorted(blanked, key=lambda name: -blanked[name])
        effects += [f"blank {name} in {blanked[name]:,}" for name in by_count[:_COLUMNS_NAMED]]
        if more := len(by_count[_COLUMNS_NAMED:]):
            effects.append(f"blank {more} more {'column' if more == 1 else 'columns'}")
        listed = " and ".join(filter(None, (", ".join(effects[:-1]), effects[-1])))
        return {
            "source": source,
            "wells": wells,
            "deleted": self.deleted,
            "identifiersLost": self.identifiers + overwritten,
            "blanked": blanked,
            "message": f"Of the {wells:,} wells of the source {source!r}, this load would {listed}",
        }
