"""The sources that have been loaded: how their files are read, and the date of their latest whole list."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NotRequired, TypedDict

from onewell.sources.store import SourceStore
from onewell.storage import keys
from onewell.storage.documents import Documents, Put
from onewell.wells.dates import DateOrder
from onewell.wells.source_document import source_key
from onewell.wells.versions import Version, from_microseconds, to_microseconds


class ReadingChoices(TypedDict, total=False):
    """How a source's files are read."""

    columns: dict[str, str]
    sheet: str
    dateOrder: DateOrder
    keep: list[str]
    header: list[str]
    """The cells of a header row that was chosen by its line."""


class ListSample(TypedDict):
    """Enough of a well list to recognise its next version."""

    headers: list[str]
    rows: list[list[int]]
    """For some of its rows, checksums of the id and the name."""


class WholeList(TypedDict):
    """A list that was loaded with `--replace`."""

    asOf: str
    """When it was true or, if it is not `dated`, loaded."""
    dated: bool
    loadedAt: str


class LoadedSource(TypedDict):
    """What is stored about a source, beside its source document."""

    source: str
    sample: NotRequired[ListSample]
    """Of the latest well list."""
    fileNames: NotRequired[list[str]]
    """The sources that its latest lists would have been, going by their files' names."""
    loadedAt: NotRequired[str]
    loadedBy: NotRequired[str]
    remembered: NotRequired[ReadingChoices]
    """The choices that earlier loads made."""
    documented: NotRequired[ReadingChoices]
    """What the source document said at the time. A choice lapses when the document says something new."""
    wholeList: NotRequired[WholeList]
    hasRenamedRows: NotRequired[bool]
    """Whether some row is stored in another record than the one that its key names."""


class SourceNames:
    """Finds a known source by its name in any letter case."""

    def __init__(self, known: Iterable[str]) -> None:
        self.known = set(known)
        self._by_folded = {fold_name(name): name for name in sorted(self.known, reverse=True)}

    def find(self, name: str) -> str | None:
        """Return the source's own spelling of a name, or None if there is no such source."""
        return name if name in self.known else self._by_folded.get(fold_name(name))

    def resolve(self, name: str) -> str:
        """Return a known source's own spelling, or else take this spelling as that of a new source."""
        return self.find(name) or self._by_folded.setdefault(fold_name(name), name)


def fold_name(name: str) -> str:
    return name.strip().casefold()


class SourceRegistry:
    def __init__(self, documents: Documents, source_store: SourceStore) -> None:
        self._documents, self._source_store = documents, source_store

    def all(self) -> dict[str, LoadedSource]:
        """Read every loaded source, in the order of their names."""
        sources = (source for _, (_, source) in self._documents.parts(keys.LOADED_SOURCES))
        return {source["source"]: source for source in sorted(sources, key=lambda source: source["source"])}

    def get(self, name: str) -> LoadedSource | None:
        stored = self._documents.get(keys.LOADED_SOURCES, source_key(name))
        return stored.value if stored else None

    def names(self) -> SourceNames:
        """Read the names of the sources that have been loaded, or have a source document."""
        documented = (document["source"] for document in self._source_store.current().documents.values())
        return SourceNames([*self.all(), *documented])

    def create(self, source: LoadedSource) -> bool:
        """Add a source. False if it exists already."""
        return self._documents.put(Put(keys.LOADED_SOURCES, source_key(source["source"]), source, expect=0))

    def whole_lists(self) -> dict[str, Version]:
        """Read the version of each source's latest whole list."""
        return {name: _version(source["wholeList"]) for name, source in self.all().items() if "wholeList" in source}

    def enter_whole_list(self, name: str, version: Version) -> None:
        """Store a whole list's date, unless the source has had a later one."""
        as_of, loaded_at = (from_microseconds(each).isoformat() for each in (version.at, version.loaded_at))

        def change(source: LoadedSource) -> LoadedSource:
            if "wholeList" in source and version.is_older_than(_version(source["wholeList"])):
                return source
            return {**source, "wholeList": {"asOf": as_of, "dated": version.dated, "loadedAt": loaded_at}}

        self.update(name, change)

    def update(self, name: str, change: Callable[[LoadedSource], LoadedSource]) -> None:
        """Store what `change` makes of a source, calling it again if another writer gets in between."""
        key = source_key(name)

        def plan() -> list[Put]:
            stored = self._documents.get(keys.LOADED_SOURCES, key)
            changed = change(stored.value if stored else {"source": name})
            if stored and changed == stored.value:
                return []
            return [Put(keys.LOADED_SOURCES, key, changed, stored.revision if stored else 0)]

        self._documents.transact("updating a source", plan)


def _version(whole_list: WholeList) -> Version:
    at, loaded_at = (datetime.fromisoformat(each) for each in (whole_list["asOf"], whole_list["loadedAt"]))
    return Version(to_microseconds(at), whole_list["dated"], to_microseconds(loaded_at))
