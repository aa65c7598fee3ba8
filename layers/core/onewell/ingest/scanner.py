"""The first reading of a load's input: what its columns are, how it writes values, and where each row sorts."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import orjson

from onewell.auth.principal import Role
from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.ingest.load_store import Load
from onewell.ingest.partitioner import Partitioner
from onewell.ingest.readers.table import MAX_BYTES, MAX_ROWS, ReadOptions, Records, Row, Table, too_large, too_many_rows
from onewell.ingest.row_parser import FormatDetector, present
from onewell.ingest.well_list import RowIds, source_name_for
from onewell.sources.store import SourceStore
from onewell.wells.layout import Layout, check_target, familiarity, recognise
from onewell.wells.source_document import MAX_KEY_LENGTH, Source

MAX_SOURCES = 100
"""In one file. More is a sign that DATASOURCE holds something else."""

Opener = Callable[[ReadOptions], Table | Records]


class Scanner:
    def __init__(self, sources: SourceStore, partition: str, load: Load, partitioner: Partitioner) -> None:
        self._source_store, self._partition = sources, partition
        self._load, self._options, self._partitioner = load, load.chosen, partitioner
        self._sources = sources.current()
        self.on_rows: Callable[[int], None] = lambda count: None
        """Is told, now and then, how many more rows have been read."""

    def file(self, file: Json, fetch: Callable[[Path], Path]) -> None:
        """`fetch` returns the file's path, having copied it to the one given if need be."""
        from onewell.ingest.readers.formats import read_file, unpack, unpacked_name  # Only a planner has these readers.

        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder, "plain")

            def opened(shape: ReadOptions) -> Table | Records:
                if file.get("size", 0) > MAX_BYTES:
                    raise too_large()
                if not plain.exists():
                    unpack(fetch(Path(folder, "packed")), plain)
                return read_file(plain, file["name"], shape)

            self.read(file["name"], opened, file.get("source"), source_name_for(unpacked_name(file["name"])))
            if "layout" in (reading := self._partitioner.readings[-1]):
                with plain.open("rb") as content:
                    reading["content"] = hashlib.file_digest(content, "sha256").hexdigest()

    def read(self, name: str, opened: Opener, named: str | None, made: str) -> None:
        """A source is `named` by the user, or else has the name `made` for it."""
        reading: Json = {"source": named or made, "shown": {"file": name}, "remarks": []}
        self._partitioner.readings.append(reading)
        try:
            self._read(reading, opened, is_named=named is not None)
        except (Invalid, NotFound) as error:
            headers = {"headers": reading["shown"]["headers"]} if "headers" in reading["shown"] else {}
            reading["shown"] = {"file": name, "refused": str(error), **headers}

    def _read(self, reading: Json, opened: Opener, *, is_named: bool) -> None:
        source, shown = self._sources[reading["source"]], reading["shown"]
        chosen, table = self._open(opened, source)
        if isinstance(table, Records):
            self._refuse_list_options()
            shown["format"] = "OSDU records"
            shown["rows"] = self._take(
                ((_record_id(text) or str(line), Row(line, [text])) for line, text in table.texts),
                self._partitioner.add_record,
            )
            return
        shown["headers"] = list(table.header)
        layout = recognise(table.header, chosen)
        if not layout.is_list:
            self._refuse_list_options()
            if not is_named and (own := self._first_source(table, layout)):
                chosen, table = self._open(opened, own)
                assert isinstance(table, Table)
                layout = recognise(table.header, chosen)
        elif self._load.share:
            raise Invalid("the view", "has none of the key and audit columns of WELL_HEADERS")
        survey = _TableScan(table, layout, source.name)
        shown.update(_described(layout), rows=self._take(survey.placed_rows(), self._partitioner.add))
        reading.update(layout=asdict(layout), separator=table.separator, remarks=list(table.remarks))
        reading.update(order=survey.formats.order(), mark=survey.formats.mark())
        self._claim(survey, made=layout.is_list and not is_named)

    def _take(self, rows: Iterator[tuple[str, Row]], add: Callable[[str, Row], int]) -> int:
        count = size = 0
        for count, (place, row) in enumerate(rows, 1):
            size += add(place, row)
            if count > MAX_ROWS or size > 2 * MAX_BYTES:
                raise too_many_rows() if count > MAX_ROWS else too_large()
            if count % 1000 == 0:
                self.on_rows(1000)
        self.on_rows(count % 1000)
        return count

    def _open(self, opened: Opener, source: Source) -> tuple[dict[str, str], Table | Records]:
        options, declared = self._options, source.declared
        given = (*declared.columns.items(), *options.columns.items())
        chosen = {check_target(target): header for target, header in given}
        said = (options.dialect or declared.dialect, options.header or declared.header, options.sheet or declared.sheet)
        return chosen, opened(ReadOptions(lambda cells: familiarity(cells, chosen), *said))

    def _first_source(self, table: Table, layout: Layout) -> Source | None:
        """The source whose document says how this `WELL_HEADERS` file is written, if it says anything."""
        if self._load.share:
            return None
        names = (row.cells[layout.columns["DATASOURCE"]] or "" for row in islice(table.rows(), 1000) if not row.fault)
        source = next((self._sources[name] for name in names if _is_source_name(name)), None)
        return source if source and (source.declared.columns or source.declared.dialect != "plain") else None

    def _refuse_list_options(self) -> None:
        if self._options.as_of or self._options.replace:
            raise Invalid(
                "", "--as-of and --replace are for well lists", "other rows carry their own times and deletes"
            )

    def _claim(self, survey: _TableScan, *, made: bool) -> None:
        caller, partition = self._load.caller, self._partition
        for name in sorted(survey.sources):
            if caller.role < Role.admin and not caller.owns(self._sources[name].acl, partition):
                raise Invalid("", f"the caller is in no group that owns the source {name!r}")
        for name in survey.sources:
            self._source_store.claim(name, survey.fingerprint, made=made, only_ask=self._options.dry_run)


class _TableScan:
    def __init__(self, table: Table, layout: Layout, source: str) -> None:
        self._table, self._layout, self._source, self._ids = table, layout, source, RowIds(layout)
        self.formats = FormatDetector(layout, table.separator)
        self.sources = {source} if layout.is_list else set()
        self._hashes = 0

    @property
    def fingerprint(self) -> str:
        """The same for the same list in any order."""
        return f"{self._hashes % 2**256:x}" if self._layout.is_list else ""

    def placed_rows(self) -> Iterator[tuple[str, Row]]:
        for row in self._table.rows():
            if row.fault:
                yield f"~|{row.line}", row
                continue
            self.formats.observe(row.cells)
            if self._layout.is_list:
                self._hashes += int(self._ids.row_hash(row.cells), 16)
                id = self._ids.chosen_id(row.cells)[0]
                yield (f"{id[:10] if id[:10].isdigit() else '~'}|{self._source}|{id}" if id else f"~|{row.line}"), row
            else:
                self._note_source(row.cells[self._layout.columns["DATASOURCE"]] or "")
                yield f"{(self._ids.identifier(row.cells) or '~')[:10]}|{row.line}", row

    def _note_source(self, name: str) -> None:
        if name not in self.sources and _is_source_name(name):
            self.sources.add(name)
            if len(self.sources) > MAX_SOURCES:
                raise Invalid("DATASOURCE", f"has more than {MAX_SOURCES} values", "check that the columns are in line")


def _is_source_name(name: str) -> bool:
    return bool(present(name)) and len(name) <= MAX_KEY_LENGTH


def _record_id(text: str) -> str:
    try:
        return str(orjson.loads(text)["id"]).partition(":")[2]
    except ValueError, TypeError, KeyError:
        return ""


def _described(layout: Layout) -> Json:
    unknown = (layout.headers[index] for index in layout.unknown)
    return {
        "format": "well list" if layout.is_list else "WELL_HEADERS",
        "headers": layout.headers,
        "recognised": layout.recognised,
        "unrecognised": [header for header in unknown if not header.startswith("(column ")],
    }
