"""A ZIP archive gives the table that holds the wells, and a format that is not read is refused by its name."""

import gzip
import io
import tarfile
import zipfile

import pytest

from onewell.core.errors import Invalid
from onewell.ingest.readers.table import UnclearTable
from tests.support.files import read, workbook, zipped

WELLS = "API,Well Name,Operator\n3305300001,A 1,Acme\n"
SHEET = [line.split(",") for line in WELLS.splitlines()]


def test_the_table_of_wells_is_found_and_the_other_files_are_named():
    files = {"README.txt": WELLS, "map.pdf": "%PDF-", "codes.csv": "Code,Meaning\n1,a\n", "d/well_licence.txt": WELLS}

    table = read(zipped({**files, "old.gdb/a1.gdbtable": b"\3\0", "old.gdb/timestamps": b"\1"}))

    assert (table.rows, table.preview["sheet"]) == ([SHEET[1]], "d/well_licence.txt")
    assert all(name in table.remarks for name in (*files, "old.gdb"))


def test_like_tables_are_chosen_from_as_sheets_are():
    archive = zipped({"north.csv": WELLS, "book.xlsx": workbook(east=SHEET, west=[SHEET[0], ["1", "W", "X"]])})

    with pytest.raises(UnclearTable, match="could each hold the wells") as refusal:
        read(archive)

    assert refusal.value.preview["sheets"] == ["book.xlsx:east", "book.xlsx:west", "north.csv"]
    assert read(archive, sheet="north.csv").rows == [SHEET[1]]
    assert read(archive, sheet="book.xlsx:west").rows == [["1", "W", "X"]]
    assert read(zipped({"book.xlsx": workbook(east=SHEET[:1], west=SHEET)}), sheet="west").rows == [SHEET[1]]
    with pytest.raises(UnclearTable, match=r"did you mean 'north\.csv'"):
        read(archive, sheet="nort.csv")


def test_a_members_name_never_becomes_a_path(tmp_path):
    assert read(zipped({f"../../../../../..{tmp_path}/out.csv": WELLS})).rows == [SHEET[1]]
    assert list(tmp_path.iterdir()) == []


def locked():
    content = bytearray(zipped({"wells.csv": WELLS}))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


def tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("wells.csv"))
    return file.getvalue()


REFUSED = {
    "more than 250 times": lambda: zipped({"wells.csv": WELLS + "\n" * 40_000_000}),
    "more than 250 times its": lambda: zipped({f"{n}.csv": WELLS + "\n" * 9_000_000 for n in range(4)}),
    "more than 250 times its size": lambda: zipped({"a.xlsx": zipped({"xl/workbook.xml": " " * 40_000_000})}),
    "an archive inside an archive": lambda: zipped({"inner.zip": zipped({"wells.csv": WELLS})}),
    "'a.csv.gz' is an archive inside": lambda: zipped({"a.csv.gz": gzip.compress(WELLS.encode())}),
    "more than 100 tables": lambda: zipped({f"{n}.csv": WELLS for n in range(101)}),
    "needs a password": locked,
    "with Deflate": lambda: zipped({"wells.csv": WELLS}, zipfile.ZIP_BZIP2),
    "the archive is empty": lambda: zipped({}),
    "or a ZIP archive": lambda: zipped({"wells.csv": WELLS})[:-9],
    "LAS well log": lambda: "# made by hand\n~Version\n VERS. 2.0 :\n~Well\n",
    "DLIS": lambda: b"   1V1.00RECORD 8192Default Storage Set",
    "SEG-Y": lambda: "C 1 CLIENT".ljust(3200).encode("cp037"),
    "PDF": lambda: b"%PDF-1.7\n",
    "Word": lambda: zipped({"word/document.xml": "<a/>"}),
    "Access": lambda: zipped({"readme.txt": "Hello", "a.pdf": "", "wells.mdb": b"\0\1\0\0Standard Jet DB\0"}),
    "an Access": lambda: b"\0\1\0\0Standard ACE DB\0",
    "KML or": lambda: '<?xml version="1.0"?>\n<kml xmlns="http://www.opengis.net/kml/2.2">',
    "KMZ": lambda: zipped({"doc.kml": "<kml/>" * 9, "files/pin.png": b"\x89PNG"}),
    "XML": lambda: '<?xml version="1.0"?>\n<wells/>',
    "HTML": lambda: "\n<table><tr><td>API</td></tr></table>",
    "7z": lambda: b"7z\xbc\xaf\x27\x1c\0\4",
    "RAR": lambda: b"Rar!\x1a\x07\1\0",
    "tar archive": tar,
    "file geodatabase": lambda: zipped({"wells.gdb/a1.gdbtable": b"\3\0", "wells.gdb/gdb": b"\5"}),
    "OpenDocument": lambda: zipped({"content.xml": "<a/>", "META-INF/manifest.xml": "<a/>"}),
    "image": lambda: b"\x89PNG\r\n\x1a\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_is_not_read_is_refused_with_the_cause_whatever_its_name(cause):
    with pytest.raises(Invalid, match=cause):
        read(REFUSED[cause](), "wells.xls")
