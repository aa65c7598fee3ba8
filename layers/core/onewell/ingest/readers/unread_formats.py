"""Names the formats that are known but not read, and says what to do with each."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from onewell.core.errors import Invalid

_LIST = "load a list of wells, such as a CSV file"
_COPY = "copy its table into a spreadsheet"
_EXPORT = "export its table of wells as CSV"
_MAP = "save the layer as a GeoPackage, for example with QGIS"
_UNPACK = "unpack it, and load the files inside"
_RESAVE = "open it in a spreadsheet, and save it as .xlsx or CSV"
_WHOLE_SET = "load the .shp with its other files beside it, or all as one ZIP archive"
_TEXT = rb"(\xef\xbb\xbf)?\s*"


class UnreadFormat(NamedTuple):
    """A format that is refused, and how it is told."""

    name: str
    hint: str
    start: bytes = b""
    """A pattern that the file's first bytes match."""
    suffixes: str = ""
    member: str = ""
    """For a format that is a ZIP archive, a pattern that the name of a file in it matches."""

    def refusal(self) -> Invalid:
        return Invalid("", f"the file is {self.name}, which onewell does not read", self.hint)


UNREAD_FORMATS = (
    UnreadFormat("a LAS well log", _LIST, _TEXT + rb"(#[^\n]*\n\s*)*+~[Vv][^\n]*\n\s*(#|VERS|WRAP)", ".las"),
    UnreadFormat("a LAS point cloud", _LIST, rb"LASF.{0,20}\x00", ".laz"),
    UnreadFormat("a DLIS well log", _LIST, rb"[ \d]{4}V1\.00RECORD", ".dlis"),
    UnreadFormat("SEG-Y seismic data", _LIST, rb"\xc3[\x40\xf0]\xf1\x40|C[ 0]1 .{76}C[ 0]2 ", ".sgy .segy"),
    UnreadFormat("a PDF document", _COPY, rb"%PDF-", ".pdf"),
    UnreadFormat("a Word document", _COPY, rb"\{\\rtf", ".doc .docx .rtf", r"word/document\.xml"),
    UnreadFormat("a PowerPoint presentation", _COPY, b"", ".ppt .pptx", r"ppt/presentation\.xml"),
    UnreadFormat("an Outlook message", "load its attachment", b"", ".msg"),
    UnreadFormat("a binary Excel workbook (.xlsb)", _RESAVE, b"", ".xlsb", r"xl/workbook\.bin"),
    UnreadFormat("an OpenDocument file", _RESAVE, b"", ".ods .odt", r"META-INF/manifest\.xml"),
    UnreadFormat("a Numbers spreadsheet", _EXPORT, b"", ".numbers", r"Index/Document\.iwa"),
    UnreadFormat("an Access database", _EXPORT, rb".{4}Standard (Jet|ACE) DB", ".mdb .accdb"),
    UnreadFormat("an Esri file geodatabase", _MAP, b"", ".gdb .gdbtable"),
    UnreadFormat("KML or KMZ", _MAP, _TEXT + rb"(<[?!][^>]*>\s*)*+<kml", ".kml .kmz"),
    UnreadFormat("a FlatGeobuf, MapInfo or CAD layer", _MAP, rb"fgb\x03fgb|AC10\d\d\x00", ".fgb .mif .dwg .dxf"),
    UnreadFormat("a side file of a shapefile", _WHOLE_SET, rb"(PROJCS|GEOGCS)\[", ".shx .prj .cpg .sbn .sbx .qix"),
    UnreadFormat(
        "an HTML page",
        _RESAVE,
        _TEXT + rb"(<[?!][^>]*>\s*)*<(?i:!doctype html|html|table|head|meta|div|style)\b",
        ".html .htm",
    ),
    UnreadFormat("XML", _EXPORT, _TEXT + rb"<(\?xml|[\w:]+\s+xmlns)", ".xml .gml .gpx"),
    UnreadFormat("a 7z archive", _UNPACK, rb"7z\xbc\xaf\x27\x1c", ".7z"),
    UnreadFormat("a RAR archive", _UNPACK, rb"Rar!\x1a\x07", ".rar"),
    UnreadFormat("a tar archive", _UNPACK, rb".{257}ustar[\x00 ]", ".tar .tgz"),
    UnreadFormat(
        "an Arrow, Avro or ORC file", "save it as Parquet", rb"ARROW1\x00|Obj\x01", ".arrow .feather .avro .orc"
    ),
    UnreadFormat("an HDF5 or NetCDF file", _EXPORT, rb"\x89HDF|CDF[\x01\x02]", ".h5 .nc"),
    UnreadFormat(
        "an image",
        _LIST,
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP",
        ".png .jpg .jpeg .gif .tif .tiff .bmp .svg",
    ),
)


def refuse_by_content(start: bytes) -> None:
    """Refuse a file whose first bytes are those of a format that is not read."""
    for format in UNREAD_FORMATS:
        if format.start and re.match(format.start, start, re.DOTALL):
            raise format.refusal()


def refuse_by_name(name: str) -> None:
    """Refuse a file whose suffix, or whose folder's, is that of a format that is not read."""
    suffixes = {PurePath(part).suffix for part in PurePath(name.lower()).parts}
    for format in UNREAD_FORMATS:
        if suffixes.intersection(format.suffixes.split()):
            raise format.refusal()


def refuse_by_members(names: Iterable[str]) -> None:
    """Refuse a ZIP file that is a document, or the like, and not an archive of tables."""
    listing = "\n".join(names)
    for format in UNREAD_FORMATS:
        if format.member and re.search(f"^{format.member}$", listing, re.MULTILINE):
            raise format.refusal()
