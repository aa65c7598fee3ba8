"""How a source has its files read: by its source document, and by the choices of earlier loads."""

from onewell.sources.registry import LoadedSource, ReadingChoices
from onewell.wells.layout import check_target
from onewell.wells.source_document import Source


def documented_choices(source: Source) -> ReadingChoices:
    """Return the choices that a source document makes."""
    declared = source.declared
    choices: ReadingChoices = {"columns": by_column(declared.columns)}
    if declared.sheet:
        choices["sheet"] = declared.sheet
    if declared.date_order:
        choices["dateOrder"] = declared.date_order
    return choices


def by_column(columns: dict[str, str]) -> dict[str, str]:
    """Key chosen headers by their columns' proper names."""
    return {check_target(target): header for target, header in columns.items()}


def remembered_choices(loaded: LoadedSource | None, source: Source) -> ReadingChoices:
    """Return the remembered choices, but for those on which the source document has since said something new."""
    if not loaded:
        return {}
    documented = documented_choices(source)
    choices, then = loaded.get("remembered", {}).copy(), loaded.get("documented", {})
    if documented.get("sheet") not in (None, then.get("sheet")):
        choices.pop("sheet", None)
    if documented.get("dateOrder") not in (None, then.get("dateOrder")):
        choices.pop("dateOrder", None)
    if "columns" in choices:
        newly = {column for column, _ in documented["columns"].items() - then.get("columns", {}).items()}
        choices["columns"] = {column: header for column, header in choices["columns"].items() if column not in newly}
    return choices
