"""The first reading of a load's input: what its columns are, how it writes values, and where each row sorts."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import orjson

from onewell.auth.principal import Role
from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.ingest.file_names import source_name_for
from onewell.ingest.load_store import Load
from onewell.ingest.partitioner import Partitioner
from onewell.ingest.readers.table import MAX_BYTES, MAX_ROWS, ReadOptions, Records, Row, Table, too_large, too_many_rows
from onewell.ingest.table_scan import TableScan, is_source_name
from onewell.sources.store import SourceStore
from onewell.wells.layout import Layout, check_target, familiarity
from onewell.wells.source_document import Source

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
        scan = TableScan(table, chosen, self._options.keep)
        if not scan.layout.is_list:
            self._refuse_list_options()
            if not is_named and (own := self._first_source(table, scan.layout)):
                chosen, table = self._open(opened, own)
                assert isinstance(table, Table)
                scan = TableScan(table, chosen, self._options.keep)
        elif self._load.share:
            raise Invalid("the view", "has none of the key and audit columns of WELL_HEADERS")
        placed = (
            (f"{well or '~'}|{source.name}|{id}" if id else f"{well or '~'}|{row.line}", row)
            for well, id, row in scan.rows()
        )
        shown["format"] = "well list" if scan.layout.is_list else "WELL_HEADERS"
        shown["rows"] = self._take(placed, self._partitioner.add)
        shown.update(scan.report())
        reading.update(scan.format(), remarks=list(table.remarks))
        names = {source.name} if scan.layout.is_list else scan.sources
        self._claim(names, scan.fingerprint, made=scan.layout.is_list and not is_named)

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
        source = next((self._sources[name] for name in names if is_source_name(name)), None)
        return source if source and (source.declared.columns or source.declared.dialect != "plain") else None

    def _refuse_list_options(self) -> None:
        if self._options.as_of or self._options.replace:
            raise Invalid(
                "", "--as-of and --replace are for well lists", "other rows carry their own times and deletes"
            )

    def _claim(self, names: set[str], fingerprint: str, *, made: bool) -> None:
        caller, partition = self._load.caller, self._partition
        for name in sorted(names):
            if caller.role < Role.admin and not caller.owns(self._sources[name].acl, partition):
                raise Invalid("", f"the caller is in no group that owns the source {name!r}")
        for name in names:
            self._source_store.claim(name, fingerprint, made=made, only_ask=self._options.dry_run)


def _record_id(text: str) -> str:
    try:
        return str(orjson.loads(text)["id"]).partition(":")[2]
    except ValueError, TypeError, KeyError:
        return ""
