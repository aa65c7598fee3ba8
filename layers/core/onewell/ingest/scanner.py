"""Reads a load's files for the first time, and hands their rows to the partitioner."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import cast

import orjson

from onewell.core.errors import Invalid, NotFound
from onewell.ingest.choices import FileChoices
from onewell.ingest.claims import ListSource, SourceClaims
from onewell.ingest.list_sample import ListSampler
from onewell.ingest.load_store import Load, LoadFile
from onewell.ingest.partitioner import Partitioner
from onewell.ingest.plan import FilePlan
from onewell.ingest.readers.table import (
    MAX_BYTES,
    MAX_ROWS,
    Preview,
    ReadOptions,
    Records,
    Row,
    Table,
    UnclearTable,
    too_large,
    too_many_rows,
)
from onewell.ingest.replies import FileReport
from onewell.ingest.table_scan import TableScan, is_source_name, unread_columns
from onewell.wells.row_identity import is_row_hash

type Opener = Callable[[ReadOptions], Table | Records]


class Scanner:
    def __init__(self, load: Load, claims: SourceClaims, partitioner: Partitioner) -> None:
        self._load, self._options, self._claims, self._partitioner = load, load.chosen, claims, partitioner
        self._hashed_dates: dict[str, str | None] = {}
        self.on_rows: Callable[[int], None] = lambda count: None
        """Is told, now and then, how many more rows have been read."""

    def scan_file(self, file: LoadFile, fetch: Callable[[Path], Path]) -> None:
        """Scan one file. `fetch` returns its path, having copied it to the one given if need be."""
        from onewell.ingest.readers.formats import read_file  # Only a planner has these readers.
        from onewell.ingest.readers.packing import unpack, unpacked_name

        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder, "plain")

            def open_file(options: ReadOptions) -> Table | Records:
                if file["size"] > MAX_BYTES:
                    raise too_large()
                if not plain.exists():
                    unpack(fetch(Path(folder, "packed")), plain)
                return read_file(plain, file["name"], options)

            source = self._claims.list_source(unpacked_name(file["name"]), file["source"])
            if "layout" in (plan := self._scan(file["name"], open_file, source)):
                with plain.open("rb") as content:
                    plan["content"] = hashlib.file_digest(content, "sha256").hexdigest()

    def scan_share(self, name: str, table: Table) -> None:
        self._scan(name, lambda _: table, self._claims.list_source("share", None))

    def _scan(self, name: str, open_file: Opener, source: ListSource) -> FilePlan:
        plan: FilePlan = {"source": source.name, "shown": {"file": name}, "remarks": []}
        self._partitioner.readings.append(plan)
        try:
            self._read(plan, open_file, source)
        except (Invalid, NotFound) as error:
            plan["shown"] = {**_what_helps_to_choose(plan["shown"]), "refused": str(error)}
            if isinstance(error, UnclearTable):
                self._show_preview(plan, error.preview)
        return plan

    def _read(self, plan: FilePlan, open_file: Opener, source: ListSource) -> None:
        choices = self._claims.choices(source.name)
        if isinstance(table := _open(open_file, choices), Records):
            self._refuse_list_options()
            rows = ((_record_id(text) or str(line), Row(line, [text])) for line, text in table.texts)
            plan["shown"]["format"] = "OSDU records"
            plan["shown"]["rows"] = self._take(rows, self._partitioner.add_record)
            return
        plan["shown"].update(cast("FileReport", unread_columns(table)))
        self._show_preview(plan, table.preview)
        scan = choices.scan(table)
        if scan.layout.is_list:
            names = self._read_list(plan, scan, source)
        else:
            if not source.is_given and (own := self._first_source_choices(scan)):
                choices, table = own, _open(open_file, own)
                assert isinstance(table, Table)
                scan = choices.scan(table)
            names = self._read_well_headers(plan, scan)
        plan.update(cast("FilePlan", scan.format()))
        plan["shown"].update(cast("FileReport", scan.report()))
        if order := choices.remembered_order(plan["order"]):
            plan["rememberedOrder"] = order
        if choices.used:
            plan["shown"]["remembered"] = choices.used
        if any(self._claims.depth_unit(name) == "metres" for name in names):
            plan["shown"]["depthUnit"] = "metres"
        plan["remarks"] += [*table.remarks, *choices.remarks]
        if not self._load.share and len(names) == 1:
            own = choices if scan.layout.is_list else self._claims.choices(*names)
            plan["choices"] = dict.fromkeys(names, own.to_remember(table, plan["order"]))

    def _read_list(self, plan: FilePlan, scan: TableScan, source: ListSource) -> set[str]:
        if self._load.share:
            raise Invalid("the view", "has none of the key and audit columns of WELL_HEADERS")
        if date := self._claims.list_date(source):
            plan["asOf"] = plan["shown"]["asOf"] = date
        elif source.file_name.has_date and not self._options.as_of:
            plan["remarks"].append(
                "the date in its name could be read in two ways, so it counts as of now; see --as-of"
            )
        sampler = ListSampler(scan.layout.headers, self._claims.earlier_sample(source))
        name_at, has_hashed_rows = scan.layout.columns.get("WELL_NAME"), False

        def placed_rows() -> Iterator[tuple[str, Row]]:
            nonlocal has_hashed_rows
            for well, id, row in scan.rows():
                if id:
                    sampler.add(id, "" if name_at is None else row.cells[name_at] or "")
                    has_hashed_rows = has_hashed_rows or (len(id) == 32 and is_row_hash(id))
                yield f"{well or '~'}|{source.name}|{id}" if id else f"~|{row.line}", row

        plan["shown"]["format"] = "well list"
        plan["shown"]["rows"] = self._take(placed_rows(), self._partitioner.add)
        if has_hashed_rows and self._hashed_dates.setdefault(source.name, date) != date:
            problem = f"this load has a list of another date for the source {source.name!r}, and some rows have no id"
            raise Invalid("", problem, "load the files one at a time")
        self._claims.claim_list(source, sampler)
        plan["sample"] = sampler.sample()
        return {source.name}

    def _read_well_headers(self, plan: FilePlan, scan: TableScan) -> set[str]:
        self._refuse_list_options()
        placed_rows = ((f"{well or '~'}|{row.line}", row) for well, _, row in scan.rows())
        plan["shown"]["format"] = "WELL_HEADERS"
        plan["shown"]["rows"] = self._take(placed_rows, self._partitioner.add)
        self._claims.claim_named(scan.sources)  # DATASOURCE is part of a row's key, and so is kept as it arrived.
        return scan.sources

    def _take(self, rows: Iterator[tuple[str, Row]], add: Callable[[str, Row], int]) -> int:
        """Add rows, each after its sort key, and return how many there were."""
        count = size = 0
        for count, (key, row) in enumerate(rows, 1):
            size += add(key, row)
            if count > MAX_ROWS or size > 2 * MAX_BYTES:
                raise too_many_rows() if count > MAX_ROWS else too_large()
            if count % 1000 == 0:
                self.on_rows(1000)
        self.on_rows(count % 1000)
        return count

    def _show_preview(self, plan: FilePlan, preview: Preview) -> None:
        plan["shown"].update(cast("FileReport", preview))
        if not self._options.dry_run:
            plan["shown"].pop("firstLines", None)

    def _first_source_choices(self, scan: TableScan) -> FileChoices | None:
        """Return how the source of a `WELL_HEADERS` file's first row has its files read, if it says anything."""
        if self._load.share:
            return None
        at = scan.layout.columns["DATASOURCE"]
        names = (row.cells[at] or "" for row in islice(scan.table.rows(), 1000) if not row.fault)
        choices = next(
            (self._claims.choices(self._claims.resolve(name)) for name in names if is_source_name(name)), None
        )
        return choices if choices and choices.says_anything else None

    def _refuse_list_options(self) -> None:
        if self._options.as_of or self._options.replace:
            hint = "other rows carry their own times and deletes"
            raise Invalid("", "--as-of and --replace are for well lists", hint)


def _open(open_file: Opener, choices: FileChoices) -> Table | Records:
    try:
        return open_file(choices.read_options())
    except Invalid as error:
        if error.at != "--sheet" or not choices.forget_sheet():
            raise
    return open_file(choices.read_options())


def _what_helps_to_choose(shown: FileReport) -> FileReport:
    """Keep of a refused file's report only what helps the user to choose its sheet, header row and columns."""
    helpful = {"file", "headers", "columns", *Preview.__optional_keys__}
    return cast("FileReport", {name: value for name, value in shown.items() if name in helpful})


def _record_id(text: str) -> str:
    try:
        return str(orjson.loads(text)["id"]).partition(":")[2]
    except ValueError, TypeError, KeyError:
        return ""
