"""Describes each source for people: who may use it, when it was loaded, and how its files are read."""

from typing import TypedDict, cast

from onewell.osdu.types import Acl
from onewell.sources.access import SourceAccess
from onewell.sources.choices import remembered_choices
from onewell.sources.registry import LoadedSource, ReadingChoices, WholeList
from onewell.wells.source_document import SavedSource, Sources, source_key


class SourceSummary(TypedDict):
    """A source that has been loaded, or has a source document."""

    name: str
    acl: Acl
    loaded: bool
    loadedAt: str | None
    loadedBy: str | None
    wholeList: WholeList | None
    """The latest one."""
    remembered: ReadingChoices
    """The choices of earlier loads, which the next one will use."""
    document: SavedSource | None


def summarise_sources(loaded: dict[str, LoadedSource], sources: Sources, access: SourceAccess) -> list[SourceSummary]:
    """Summarise the sources that a caller may read, in the order of their names."""
    names = sorted(filter(access.may_read, {*loaded, *sources.names()}), key=lambda name: (name.casefold(), name))
    return [_summary(name, loaded.get(name), sources) for name in names]


def _summary(name: str, loaded: LoadedSource | None, sources: Sources) -> SourceSummary:
    known = loaded or LoadedSource(source=name)
    return {
        "name": name,
        "acl": sources[name].acl,
        "loaded": loaded is not None,
        "loadedAt": known.get("loadedAt"),
        "loadedBy": known.get("loadedBy"),
        "wholeList": known.get("wholeList"),
        "remembered": remembered_choices(loaded, sources[name]),
        "document": cast("SavedSource | None", sources.documents.get(source_key(name))),
    }
