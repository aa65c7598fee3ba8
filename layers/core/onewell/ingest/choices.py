"""Decides how to read a file: by the load's options, else as its source remembers, else by the source document."""

from collections.abc import Sequence

from onewell.core.text import alphanumeric
from onewell.ingest.options import Options
from onewell.ingest.readers.table import ReadOptions, Table
from onewell.ingest.table_scan import TableScan
from onewell.sources.choices import by_column, documented_choices, remembered_choices
from onewell.sources.registry import LoadedSource, ReadingChoices
from onewell.wells.dates import DateOrder
from onewell.wells.layout import familiarity
from onewell.wells.source_document import Source


class FileChoices:
    """The choices for one file. A remembered one that does not fit the file is left out, and remarked on."""

    def __init__(self, options: Options, source: Source, loaded: LoadedSource | None) -> None:
        self._options, self._source = options, source
        self._documented = documented_choices(source)
        self._remembered = remembered_choices(loaded, source)
        self._given = by_column(options.columns)
        self._sheet = self._remembered.get("sheet")
        self.used: ReadingChoices = {}
        """The remembered choices that the file is read by."""
        self.remarks: list[str] = []

    @property
    def says_anything(self) -> bool:
        """Whether the source, as against the options, has columns or a dialect."""
        declared = self._source.declared
        return bool(declared.columns or declared.dialect != "plain" or self._remembered.get("columns"))

    def read_options(self) -> ReadOptions:
        options, declared = self._options, self._source.declared
        columns = {**self._documented["columns"], **self._remembered.get("columns", {}), **self._given}
        known = set(self._remembered.get("header", ()))

        def likeness(cells: Sequence[str]) -> int:
            return familiarity(cells, columns) + (len(known.intersection(map(alphanumeric, cells))) if known else 0)

        sheet = options.sheet or self._sheet or declared.sheet
        dialect, header = options.dialect or declared.dialect, options.header or declared.header
        return ReadOptions(likeness, dialect, header, sheet, options.header_line)

    def forget_sheet(self) -> bool:
        """Stop asking for the remembered sheet. False if it was not being asked for."""
        if self._options.sheet or not self._sheet:
            return False
        self.remarks.append(f"the remembered sheet {self._sheet!r} is not in this file")
        self._sheet = None
        return True

    def scan(self, table: Table) -> TableScan:
        """Start to scan a table by these choices."""
        has_unit = "depth_unit" in self._source.declared.model_fields_set
        return TableScan(table, self._columns(table), self._keep(table), has_unit=has_unit)

    def _columns(self, table: Table) -> dict[str, str]:
        """Return the chosen header of each column that has one."""
        if self._sheet and not self._options.sheet and "sheet" in table.preview:
            self.used["sheet"] = self._sheet
        headers = set(map(alphanumeric, table.header))
        taken = {alphanumeric(header) for column, header in self._given.items() if header and column != "CHOSEN_ID"}
        for column, header in self._remembered.get("columns", {}).items():
            if column in self._given or (alphanumeric(header) in taken and column != "CHOSEN_ID"):
                continue
            if not header or alphanumeric(header) in headers:
                self.used.setdefault("columns", {})[column] = header
            else:
                self.remarks.append(f"the header {header!r}, which is remembered for {column}, is not in this file")
        return {**self._documented["columns"], **self.used.get("columns", {}), **self._given}

    def _keep(self, table: Table) -> list[str]:
        """Return the headers of the user's own columns."""
        headers = set(map(alphanumeric, table.header)) - set(map(alphanumeric, self._options.keep))
        if remembered := [header for header in self._remembered.get("keep", ()) if alphanumeric(header) in headers]:
            self.used["keep"] = remembered
        return [*remembered, *self._options.keep]

    def remembered_order(self, proven: DateOrder | None) -> DateOrder | None:
        """Return the remembered order of dates, unless the options give one or the file proves the other."""
        order = self._remembered.get("dateOrder")
        if not order or self._options.date_order:
            return None
        if proven not in (None, order):
            self.remarks.append(f"its dates are in the order {proven}, though the source's used to be {order}")
            return None
        if not proven or "dateOrder" in self._documented:
            self.used["dateOrder"] = order
        return order

    def to_remember(self, table: Table, proven: DateOrder | None) -> ReadingChoices:
        """Return what the source should remember once this file is loaded."""
        options, choices = self._options, self._remembered.copy()
        if self._given:
            headers = set(map(alphanumeric, table.header))
            earlier = choices.get("columns", {}).items()
            elsewhere = {column: header for column, header in earlier if alphanumeric(header) not in headers}
            choices["columns"] = {**elsewhere, **self.used.get("columns", {}), **self._given}
        if options.sheet:
            choices["sheet"] = options.sheet
        if order := options.date_order or (None if "dateOrder" in self._documented else proven):
            choices["dateOrder"] = order
        if options.keep:
            choices["keep"] = list(dict.fromkeys([*choices.get("keep", ()), *options.keep]))
        if options.header_line:
            choices["header"] = sorted(set(map(alphanumeric, table.header)) - {""})
        return choices
