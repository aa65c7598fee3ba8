"""Prints the table of sources."""

from collections.abc import Sequence
from datetime import UTC, datetime

from onewell.cli.printing.table import print_table
from onewell.sources.registry import ReadingChoices
from onewell.sources.summaries import SourceSummary

_HEADINGS = ("Source", "Owners", "Viewers", "Loaded (UTC)", "By", "Whole list", "Remembers")


def print_sources(sources: Sequence[SourceSummary]) -> None:
    print_table(_HEADINGS, [(_cells(source), "") for source in sources])


def _cells(source: SourceSummary) -> list[str]:
    loaded_at, whole_list = source["loadedAt"], source["wholeList"]
    return [
        source["name"],
        _groups(source["acl"]["owners"]),
        _groups(source["acl"]["viewers"]),
        _time(loaded_at) if loaded_at else "" if source["loaded"] else "not yet",
        source["loadedBy"] or "",
        _time(whole_list["asOf"])[:10] if whole_list else "",
        _choices(source["remembered"]),
    ]


def _groups(groups: Sequence[str]) -> str:
    return ", ".join(group.partition("@")[0] for group in groups)


def _time(instant: str) -> str:
    return f"{datetime.fromisoformat(instant).astimezone(UTC):%Y-%m-%d %H:%M}"


def _choices(choices: ReadingChoices) -> str:
    columns = [f"{column}={header}" for column, header in choices.get("columns", {}).items()]
    others = [
        f"{name} {', '.join(value) if isinstance(value, list) else value}"
        for name, value in choices.items()
        if name != "columns" and value
    ]
    return "; ".join([*columns, *others])
