"""Sums up the wellbores of a Well, or the completions of a Wellbore. Both are called holes here.

A row that names no hole, such as one with a 10-digit API number, speaks for the hole whose depth it shares, or else for
whichever is chosen.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

from onewell.merging.rules import MergeRule
from onewell.merging.wells.choosing import Chosen, reason
from onewell.merging.wells.comparing import values_agree
from onewell.merging.wells.statements import Contributor, Statement
from onewell.wells.facts import FACTS, Fact, fact_of
from onewell.wells.osdu_forms import element_code
from onewell.wells.statuses import STANDARD_STATUS, STATUSES
from onewell.wells.stems import split_name

_ACTIVITY = {status: -rank for rank, status in enumerate(STATUSES)}
_UNKNOWN = _ACTIVITY["Confidential"]
_PATH_COLUMNS = [fact.column for fact in FACTS if fact.summary == "path"]
_API12 = 12

_REASONS = {
    entity: {
        "original": reason(f"the original {'hole' if entity == 'Well' else hole}"),
        "earliest": reason(f"the earliest of its {hole}s"),
        "active": (active := reason(f"the most active {hole}, then the latest")),
        "path": active,
    }
    for entity, hole in (("Well", "wellbore"), ("Wellbore", "completion"))
}


class Holes:
    """The holes that one group's contributors describe."""

    def __init__(
        self, contributors: Sequence[Contributor], entity: str, choose: Callable[[Fact, list[Statement]], Chosen]
    ) -> None:
        """Sort contributors into holes. `choose` settles a fact within one hole."""
        self._reasons, self._choose = _REASONS[entity], choose
        self._of = {each: _hole_of(each, entity) for each in contributors}
        self._rows: dict[str, list[Contributor]] = {}
        for contributor, hole in self._of.items():
            if hole:
                self._rows.setdefault(hole, []).append(contributor)
        self.are_several = len(self._rows) > 1
        if self.are_several:
            self._of |= {each: self._with_its_depth(each) for each, hole in self._of.items() if not hole}

    def wellbore_of(self, contributor: Contributor) -> str:
        """Return a text that is equal for the rows of one wellbore, and empty for a row that names none."""
        return _wellbore(self._of[contributor])

    def first_for(self, fact: Fact) -> str:
        """Return the wellbore that would give a fact, if all had it."""
        return _wellbore((self._leading if fact.summary in ("active", "path") else self._oldest_first)[0])

    def sum_up(self, fact: Fact, statements: list[Statement]) -> tuple[list[Statement], MergeRule]:
        """Keep the statements about the hole that gives this fact."""
        why = self._reasons[fact.summary]
        holes = {self._of[each.contributor] for each in statements} - {""}
        if not self.are_several or not holes:
            return statements, why
        if fact.summary == "earliest":
            days = {hole: self._value(fact, hole, statements) for hole in holes}
            first = min(holes, key=lambda hole: (days[hole], hole))
            return [each for each in statements if self._is_earliest(fact, each, first, days[first])], why
        hole = next(filter(holes.__contains__, self._oldest_first if fact.summary == "original" else self._leading))
        return [each for each in statements if self._of[each.contributor] in (hole, "")], why

    def on_one_path(self, statements: list[Statement]) -> list[Statement]:
        """Keep the statements about the one wellbore that gives depth, trajectory and bottom hole."""
        return [each for each in statements if _wellbore(self._of[each.contributor]) in (self._path, "")]

    @cached_property
    def _path(self) -> str:
        described = {hole for row, hole in self._of.items() if any(map(row.columns.__contains__, _PATH_COLUMNS))}
        return _wellbore(next(filter(described.__contains__, self._leading), ""))

    @cached_property
    def _oldest_first(self) -> list[str]:
        """Sort the holes by their numbers or, where they have names, by their spud dates if all have one."""
        holes = sorted(self._rows)
        spuds = {hole: self._value(fact_of("SPUD_DATE"), hole) for hole in holes if not hole.isdigit()}
        if len(spuds) < len(holes) or not all(spuds.values()):
            return holes
        return sorted(holes, key=lambda hole: (hole != "-", spuds[hole]))

    @cached_property
    def _leading(self) -> list[str]:
        status = fact_of("STATUS")
        activity = {
            hole: _ACTIVITY.get(self._value(status, hole, None, STANDARD_STATUS), _UNKNOWN) for hole in self._rows
        }
        latest_first = self._oldest_first[::-1]
        return sorted(latest_first, key=lambda hole: -activity[hole])

    def _value(self, fact: Fact, hole: str, among: list[Statement] | None = None, column: str = "") -> str:
        """Settle a fact for one hole, and return its column as text."""
        if among is None:
            among = [statement for row in self._of if (statement := row.statement(fact))]
        own = [each for each in among if self._of[each.contributor] == hole]
        return str(self._choose(fact, own).statement.columns.get(column or fact.column, "")) if own else ""

    def _is_earliest(self, fact: Fact, statement: Statement, hole: str, day: str) -> bool:
        own = self._of[statement.contributor]
        return own == hole or (not own and str(statement.columns.get(fact.column, "~")) <= day)

    def _with_its_depth(self, contributor: Contributor) -> str:
        fact = fact_of("MEASURED_DEPTH")
        depth = contributor.columns.get(fact.column)
        fitting = [
            hole
            for hole, rows in self._rows.items()
            if depth and any(values_agree(fact, depth, each.columns.get(fact.column)) for each in rows)
        ]
        return fitting[0] if len(fitting) == 1 else ""


def designated(contributor: Contributor) -> tuple[str, str] | None:
    """Split a Well's name into its stem and the rest, if it has a designation such as a Norwegian one."""
    data = contributor.record["data"]
    if "API10" in contributor.columns or not contributor.is_row or type(data.get("NameAliases")) is not list:
        return None
    aliases = (each for each in data["NameAliases"] if element_code("NameAliases", each).startswith("Regulatory"))
    splits = (split_name(str(data.get("FacilityName", "")), str(each.get("AliasName"))) for each in aliases)
    return next(filter(None, splits), None)


def _hole_of(contributor: Contributor, entity: str) -> str:
    """Name a row's hole, so that the original one sorts first."""
    columns = contributor.columns
    if api := columns.get("API14") or columns.get("API12"):
        return str(api).ljust(14, "0")
    if entity == "Wellbore":
        return ""
    if uwi := str(columns.get("UWI", "")):
        return f"{uwi[-2:]} {uwi}"
    if split := designated(contributor):
        return split[1] or "-"
    return f"number {columns['NPDID']}" if "NPDID" in columns else ""


def _wellbore(hole: str) -> str:
    return hole[:_API12] if hole.isdigit() else hole
