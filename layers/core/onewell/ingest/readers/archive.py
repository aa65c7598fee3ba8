"""Reads a ZIP file: a workbook, or an archive whose tables are chosen from like a workbook's sheets."""

import re
import shutil
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo, is_zipfile

from onewell.core.errors import Invalid
from onewell.ingest.readers.formats import read_file
from onewell.ingest.readers.neighbours import NEIGHBOURS, belongs_to_shapefile
from onewell.ingest.readers.packing import check_unpacked_size, is_compressed
from onewell.ingest.readers.sheets import SHEET_MARK, choose_table, listed
from onewell.ingest.readers.table import ReadOptions, Records, Table
from onewell.ingest.readers.unread_formats import refuse_by_members, refuse_by_name

MAX_TABLES = 100
"""In one archive, as the header of each is read."""

_SYSTEM_FILE = re.compile(r"(^|/)(__MACOSX/|\.[^./][^/]*$|~\$[^/]*$|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
_DOCUMENT = re.compile(r"(.*read.?me[^.]*|licen[cs]e|copyright|disclaimer|metadata)(\.txt)?|.*\.md", re.IGNORECASE)


def read_zip(path: Path, options: ReadOptions) -> Table | Records:
    """Read a workbook, or the table in an archive that holds the wells."""
    try:
        with ZipFile(path) as archive:
            if _is_workbook(archive):
                from onewell.ingest.readers.excel import read_excel

                return read_excel(path, options)
            return _Archive(archive, path).read(options)
    except (BadZipFile, zlib.error, EOFError, OSError, UnicodeError, NotImplementedError) as error:
        problem = f"the file cannot be read as an Excel workbook or a ZIP archive ({error})"
        raise Invalid("", problem, "copy or save it again") from error


def _is_workbook(archive: ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


class _Archive:
    """Unpacks an archive's tables beside it, under names of its own making."""

    def __init__(self, archive: ZipFile, path: Path) -> None:
        self._archive, self._path = archive, path
        files = sorted((each for each in archive.infolist() if not each.is_dir()), key=lambda each: each.file_size)
        self._members = {each.filename: each for each in files if not _SYSTEM_FILE.search(each.filename)}
        self._by_lower_name = {name.lower(): member for name, member in self._members.items()}
        self._unpacked_bytes = 0

    def read(self, options: ReadOptions) -> Table | Records:
        names = [name for name in self._members if not belongs_to_shapefile(name, self._by_lower_name)]
        tables = _tables(names, options.sheet)
        if len(tables) > MAX_TABLES:
            raise Invalid("", f"the archive has more than {MAX_TABLES} tables", "unzip it, and load those with wells")
        member, sheet = _member_and_sheet(options.sheet, tables)
        wanted = [member] if member in tables else [] if member else tables
        paths = {name: self._unpack(name, tables.index(name)) for name in wanted}

        def read(name: str) -> Table:
            if isinstance(table := self._read(name, paths[name], options._replace(sheet=sheet)), Records):
                raise Invalid("", "OSDU records are not chosen among other files", "unzip the archive")
            return table

        if len(tables) == 1 and wanted:
            table = self._read(tables[0], paths[tables[0]], options._replace(sheet=sheet))
        else:
            table = choose_table("file", tables, read, options._replace(sheet=member))
        if isinstance(table, Table) and (others := [name for name in names if name not in tables]):
            table.remark(f"the archive's other files were passed over: {listed(sorted(others))}")
        return table

    def _read(self, name: str, path: Path, options: ReadOptions) -> Table | Records:
        if is_zipfile(path):
            with ZipFile(path) as inner:
                refuse_by_members(inner.namelist())
                is_archive = not _is_workbook(inner)
        else:
            is_archive = is_compressed(path)
        if is_archive:
            raise Invalid("", f"{name!r} is an archive inside an archive", "unzip the outer one")
        return read_file(path, name, options)

    def _unpack(self, name: str, number: int) -> Path:
        path = self._path.with_name(f"{self._path.stem}-{number}")
        stem = name.lower().rpartition(".")[0]
        self._extract(self._members[name], path)
        for suffix in NEIGHBOURS if name.lower().endswith((".shp", ".dbf")) else ():
            if (member := self._by_lower_name.get(stem + suffix)) and member.filename != name:
                self._extract(member, path.with_suffix(suffix))
        return path

    def _extract(self, member: ZipInfo, to: Path) -> None:
        if member.flag_bits & 1:
            raise Invalid("", "the archive needs a password", "unzip it first")
        # Only these two methods never yield more bytes at once than were asked for.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Invalid("", "the archive is not packed in the usual way, with Deflate", "unzip it first")
        self._count(member.file_size)
        with self._archive.open(member) as packed, to.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        if is_zipfile(to):
            with ZipFile(to) as workbook:
                self._count(sum(each.file_size for each in workbook.infolist()))

    def _count(self, size: int) -> None:
        self._unpacked_bytes += size
        check_unpacked_size(self._unpacked_bytes, self._path.stat().st_size)


def _tables(names: Sequence[str], chosen: str | None) -> list[str]:
    """Return the files that may be tables. If there is none, refuse the archive for the last, which is the largest."""
    refuse_by_members(names)
    readable, refusal = [], Invalid("", "the archive is empty")
    for name in names:
        try:
            refuse_by_name(name)
            readable.append(name)
        except Invalid as error:
            refusal = Invalid(f"the file {name!r}", error.problem, error.hint)
    tables = [name for name in readable if name == chosen or not _DOCUMENT.fullmatch(PurePosixPath(name).name)]
    if not tables and len(readable) < max(1, len(names)):
        raise refusal
    return sorted(tables or readable)


def _member_and_sheet(chosen: str | None, tables: Sequence[str]) -> tuple[str | None, str | None]:
    """Read `--sheet`, which is `FILE`, `FILE:SHEET` or, if the archive has one table, `SHEET`."""
    if chosen is None or chosen in tables:
        return chosen, None
    if (parts := chosen.rpartition(SHEET_MARK))[0] in tables:
        return parts[0], parts[2]
    return (tables[0], chosen) if len(tables) == 1 else (chosen, None)
