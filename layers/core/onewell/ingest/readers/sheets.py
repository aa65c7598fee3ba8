"""Chooses one of a file's tables: a workbook's sheet, a GeoPackage's layer or an archive's file."""

from collections.abc import Callable, Sequence
from itertools import islice

from onewell.core.errors import Invalid
from onewell.core.validation import suggest
from onewell.ingest.readers.table import EmptyFile, Preview, ReadOptions, Table, UnclearTable

SHEET_MARK = ":"
"""Separates an archived workbook's name from its sheet's, which cannot hold it."""

_MOST_NAMED = 10
_PLAINLY_WELLS = 3
"""Familiar columns."""


def choose_table(kind: str, names: Sequence[str], read: Callable[[str], Table], options: ReadOptions) -> Table:
    """Return the table that the user names, or else the one with the most familiar header. A tie is refused.

    `kind` is what the user calls one of them. Only the best so far is kept, as a table may be held in memory.
    """
    if options.sheet is not None and options.sheet not in names:
        problem = f"the file has no {kind} {options.sheet!r}"
        raise UnclearTable("--sheet", problem, suggest(options.sheet, names), {"sheets": list(names)})
    scores: dict[str, tuple[int, bool]] = {}
    broken: dict[str, Invalid] = {}
    previews: dict[str, Preview] = {}
    layers, best = set(), None
    for name in names if options.sheet is None else [options.sheet]:
        try:
            table = read(name)
        except EmptyFile:
            continue
        except Invalid as error:
            broken[name], previews[name] = error, error.preview if isinstance(error, UnclearTable) else {}
            continue
        scores[name], previews[name] = (options.familiarity(table.header), len(table.header) > 1), table.preview
        layers |= {name} if table.geometry else set()
        if not best or scores[name] > scores[best[0]]:
            best = name, table
    choices = [choice for name in names for choice in _choices(name, previews.get(name, {}))]
    for name, fault in broken.items():
        # The wells may be in the table that cannot be read, unless another is plainly theirs.
        if not best or "sheets" in previews[name] or (scores[best[0]][0] < _PLAINLY_WELLS and not previews[name]):
            at = ", ".join(filter(None, [f"the {kind} {name!r}", fault.at]))
            raise UnclearTable(at, fault.problem, fault.hint, {**previews[name], "sheets": choices})
    if not best:
        raise EmptyFile
    name, table = best
    # Surface and bottom-hole layers differ by a column or two, which must not decide where the wells are.
    alike = {each for each in layers if name in layers and 2 * scores[each][0] > scores[name][0]}
    if len(rivals := sorted(alike | {each for each in scores if scores[each] == scores[name]})) > 1:
        problem = f"the {kind}s {listed(rivals)} could each hold the wells"
        raise UnclearTable("", problem, "choose one with --sheet", {"sheets": choices})
    if others := [each for each in scores if each != name]:
        table.remark(f"only the {kind} {name!r} was read, and not {listed(others)}; --sheet chooses")
    for each, fault in islice(broken.items(), _MOST_NAMED):
        table.remark(f"the {kind} {each!r} was passed over: {fault}")
    chosen = name if name in choices else f"{name}{SHEET_MARK}{table.preview['sheet']}"
    table.preview.update({"sheet": chosen, "sheets": choices})
    return table


def listed(names: Sequence[str]) -> str:
    """Quote the first few of some names, and count the rest."""
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(repr(name[:100]) for name in names[:_MOST_NAMED]) + rest


def _choices(name: str, preview: Preview) -> list[str]:
    """Return a table's name or, for a workbook of several sheets in an archive, `FILE:SHEET` for each."""
    sheets = preview.get("sheets", [])
    return [f"{name}{SHEET_MARK}{sheet}" for sheet in sheets] if len(sheets) > 1 else [name]
