"""Decides which source a file belongs to, and whether the caller may load it there."""

import re
from datetime import timedelta
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from onewell.core.errors import Invalid
from onewell.core.text import words
from onewell.ingest.choices import FileChoices
from onewell.ingest.file_names import FileName, parse_file_name, source_name
from onewell.ingest.list_sample import SAMPLE_ROWS, ListSampler, sample_of_stored
from onewell.ingest.load_store import Load
from onewell.osdu.acl import default_acl
from onewell.sources.access import SourceAccess
from onewell.sources.near_misses import NearMisses
from onewell.sources.registry import ListSample, LoadedSource, SourceRegistry, fold_name
from onewell.sources.stored_rows import StoredRows
from onewell.wells.source_document import Sources

_INNER_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")


class ListSource(NamedTuple):
    """The source that a file would be loaded into, if it is a well list."""

    name: str
    is_given: bool
    """False if it was made from the file's name."""
    file_name: FileName


class SourceClaims:
    """The sources of one load's files."""

    def __init__(
        self, load: Load, partition: str, sources: Sources, registry: SourceRegistry, rows: StoredRows
    ) -> None:
        self._load, self._options, self._partition = load, load.chosen, partition
        self._sources, self._registry, self._rows = sources, registry, rows
        self._access = SourceAccess(sources, load.caller, partition)
        self._names, self._loaded = registry.names(), registry.all()
        self._claimed: dict[str, LoadedSource] = {}
        self.has_stored_rows = False
        """Whether any source was loaded before, and so has something to lose."""

    def list_source(self, file: str, given: str | None) -> ListSource:
        parsed = parse_file_name(file)
        if given is not None:
            return ListSource(self.resolve(given), True, parsed)
        # An earlier release kept the date in the name.
        if (whole := source_name(PurePath(file).stem)) != parsed.source and whole in self._names.known:
            return ListSource(whole, False, FileName(whole))
        return ListSource(self.resolve(parsed.source), False, parsed)

    def resolve(self, name: str) -> str:
        return self._names.resolve(name)

    def choices(self, source: str) -> FileChoices:
        return FileChoices(self._options, self._sources[source], self._loaded.get(source))

    def depth_unit(self, source: str) -> str:
        return self._sources[source].declared.depth_unit

    def list_date(self, source: ListSource) -> str | None:
        """Return the date in the file's name, as ISO text, unless the options give one."""
        if self._options.as_of or not (date := source.file_name.date):
            return None
        if date > self._load.started + timedelta(days=1):
            hint = "rename the file, or give its date with --as-of"
            raise Invalid("", f"the date in the file's name, {date:%Y-%m-%d}, is in the future", hint)
        return min(date, self._load.started).isoformat()  # It is tomorrow already in the east.

    def earlier_sample(self, source: ListSource) -> ListSample | None:
        """Return a sample of the list that a source holds, if the file must prove to be a version of it."""
        if source.is_given or not (loaded := self._claimed.get(source.name) or self._loaded.get(source.name)):
            return None
        if "sample" in loaded:
            return loaded["sample"]
        heads = self._rows.read(self._rows.ids(source.name), SAMPLE_ROWS)
        return sample_of_stored(list(islice((head for head in heads if not head.deleted), SAMPLE_ROWS)))

    def claim_list(self, source: ListSource, sampler: ListSampler) -> None:
        """Claim a well list's source. Two unrelated files called wells.csv must not overwrite each other."""
        name = source.name
        self._require_owner(name)
        loaded: LoadedSource = {"source": name, "sample": sampler.sample()}
        if source.is_given:
            self._refuse_if_slip_for_restricted(name)
            self._claim(loaded)
            return
        if name in self._claimed or name in self._loaded:
            is_same = sampler.has_earlier_headers() and (source.file_name.has_date or sampler.has_earlier_wells())
        else:
            self._refuse_if_like_restricted(name)
            is_same = self._claim(loaded) or (self._registry.get(name) or loaded).get("sample") == loaded["sample"]
        if not is_same:
            hint = f"to update it add --source {name}, or else give this file another --source"
            raise Invalid("", f"the source {name!r}, named after the file, already holds other content", hint)
        self._claim(loaded)

    def claim_named(self, names: set[str]) -> None:
        """Claim the sources that the rows of a `WELL_HEADERS` file name."""
        for name in sorted(names):
            self._require_owner(name)
        for name in names:
            self._claim({"source": name})

    def _claim(self, source: LoadedSource) -> bool:
        """Add a source to the registry, unless this is a dry run. False if another load has added it."""
        name = source["source"]
        if name not in self._claimed:
            self._claimed[name] = source
            if name in self._loaded or not (self._options.dry_run or self._registry.create(source)):
                self.has_stored_rows = True
                return False
        return True

    def _require_owner(self, name: str) -> None:
        if not self._access.owns(name):
            raise Invalid("", f"the caller is in no group that owns the source {name!r}")

    def _refuse_if_like_restricted(self, name: str) -> None:
        """Refuse to make an open source of a file named like a restricted source, or like one of its earlier files."""
        for known in self._restricted_beside(name):
            earlier = map(fold_name, self._loaded[known].get("fileNames", ())) if known in self._loaded else ()
            # An earlier release kept a file's date in its source's name.
            if _has_words_of(name, parse_file_name(f"{known}.csv").source) or fold_name(name) in earlier:
                is_shown = self._access.may_read(known)
                what = f"the restricted source {known!r}" if is_shown else "a restricted source"
                own = known if is_shown else "and its name"
                hint = f"if it is that source's, add --source {own}; for a new, open source, add --source {name}"
                raise Invalid("", f"the file's name is like that of {what}, or of its files", hint)

    def _refuse_if_slip_for_restricted(self, name: str) -> None:
        """Refuse to make an open source of `--source vendr`, if `vendor` is restricted."""
        NearMisses(self._restricted_beside(name), ()).check(name, "")

    def _restricted_beside(self, name: str) -> list[str]:
        """List the restricted sources, if this is the name of a new one."""
        everyone = set(default_acl(self._partition)["viewers"])
        others = () if name in self._names.known else sorted(self._names.known)
        return [known for known in others if not everyone.issubset(self._sources[known].acl["viewers"])]


def _has_words_of(name: str, other: str) -> bool:
    """Tell whether a name has every word of another, as `VendorWells` and `vendor2027` have of `vendor`."""
    own = {*words(name), *words(_INNER_BOUNDARY.sub(" ", name))}
    return any(theirs and own.issuperset(theirs) for theirs in (words(other), words(_INNER_BOUNDARY.sub(" ", other))))
