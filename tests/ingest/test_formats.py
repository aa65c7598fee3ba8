"""Every format gives what a clean CSV file gives, and a file past the limits leaves no trace."""

import bz2
import gzip
import io
import json
import lzma
from compression import zstd
from datetime import date, datetime

import duckdb
import pytest
from xlsxwriter import Workbook

from onewell.ingest import partitioner, scanner
from onewell.ingest.readers import text
from tests.support.files import workbook, zipped

HEADER = ["API", "Well Name", "Spud Date", "TD", "Lat", "Long"]
TYPED = [
    [512337509, "Peña 1", date(2020, 3, 24), 750.125, 40.25, -104.5],
    [33053000010000, "B 2", date(2020, 3, 4), 12000, 48.7189, -103.25],
]
CLEAN = """API,Well Name,Spud Date,TD,Lat,Long
0512337509,Peña 1,2020-03-24,750.125,40.25,-104.5
33053000010000,B 2,2020-03-04,12000,48.7189,-103.25
""".encode()
UNLOADED_COLUMNS = [
    "CHOSEN_ID",
    "DATASOURCE",
    "PROJECT_NAME",
    "WELL_NAME",
    "__RECORD_SOURCE",
    "__UPDATED_AT",
    "__SOFT_DELETE",
]
UNLOADED = rb"""1,internal,\N,SMITH\, J 1,acme,2024-01-05 10:00:00.000 -0800,false
2,internal,\N,\N,acme,2024-01-05 10:00:00.000 Z,false
3,internal,,EMPTY PROJECT,acme,2024-01-05 10:00:00.000,false
"""


def parquet(folder, select):
    with duckdb.connect() as database:
        database.execute(f"COPY ({select}) TO '{folder}/made.parquet'")
    return (folder / "made.parquet").read_bytes()


def objects():
    return [json.dumps(dict(zip(HEADER, row, strict=True)), default=str) for row in TYPED]


SAVED_AS = {
    "a.csv.gz": lambda _: gzip.compress(CLEAN),
    "packed without saying so.csv": lambda _: gzip.compress(CLEAN),
    "a.tsv.bz2": lambda _: bz2.compress(CLEAN.replace(b",", b"\t")),
    "a.csv.xz": lambda _: lzma.compress(CLEAN),
    "a.csv.zst": lambda _: zstd.compress(CLEAN),
    "a.txt": lambda _: CLEAN.replace(b",", b"^"),
    "a.dat": lambda _: CLEAN.replace(b",", b"~"),
    "a.zip": lambda _: zipped({"data/wells.csv": CLEAN, "__MACOSX/data/._wells.csv": b"\0\5", ".DS_Store": b"\0"}),
    "book.zip": lambda _: zipped({"wells.xlsx": workbook(wells=[HEADER, *TYPED])}),
    "a.xlsx": lambda _: workbook(wells=[HEADER, *TYPED]),
    "titled.xlsx": lambda _: workbook((2, 1), empty=[], wells=[["Wells of 2020"], [], HEADER, TYPED[0], [], TYPED[1]]),
    "a.jsonl": lambda _: "\n\n".join(objects()).encode("utf-8-sig"),
    "data_0_0_0.json.gz": lambda _: gzip.compress("\n".join(objects()).encode()),
    "a.json": lambda _: f"[{','.join(objects())}]".encode(),
    "a[1].parquet": lambda folder: parquet(
        folder,
        """FROM (VALUES (512337509::DOUBLE, 'Peña 1', DATE '2020-03-24', 750.125, 40.25::FLOAT, -104.5::DOUBLE),
        (33053000010000, 'B 2', DATE '2020-03-04', 12000, 48.7189, -103.25))
        t(API, "Well Name", "Spud Date", TD, Lat, Long)""",
    ),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_each_format_reads_like_a_clean_csv_file(platform, tmp_path, name):
    platform.load(CLEAN, source="s")

    report = platform.load(SAVED_AS[name](tmp_path), name, source="s")

    assert (report["unchanged"], report["rejected"]) == (2, 0)
    title = "line 3 was passed over as a title above the header ('Wells of 2020')"
    assert [each["reason"] for each in report["warnings"]] == [title] * (name == "titled.xlsx")


def test_a_snowflake_unload_needs_its_columns_and_dialect(platform):
    assert "no column is recognised" in platform.load(gzip.compress(UNLOADED), "data_0_1_0.csv.gz")["refused"]
    platform.apply({"source": "unloads", "dialect": "snowflake", "header": UNLOADED_COLUMNS})

    report = platform.load(gzip.compress(UNLOADED), "data_0_1_0.csv.gz", source="unloads")

    assert [(each["line"], each["column"]) for each in report["rejects"]] == [(3, "PROJECT_NAME")]
    assert [row.get("WELL_NAME") for row in platform.rows()] == ["SMITH, J 1", None]


def test_a_header_that_is_given_does_not_make_the_files_own_a_well(platform):
    assert platform.load("API,Name\n3305300001,Company\n", source="a", header=["API", "Name"])["rows"] == 1
    assert platform.load("3305300001,Company\n", source="b", header=["API", "Name"])["rows"] == 1


def test_parquet_without_names_takes_them_from_the_option(platform, tmp_path):
    content = parquet(tmp_path, "SELECT '3305300001' _COL_0, TIMESTAMPTZ '2020-03-24 10:00:00+00' _COL_1")

    assert "HEADER = TRUE" in platform.load(content)["refused"]
    assert platform.load(content, header=["API", "SPUD_DATE"])["new"] == 1
    assert platform.rows()[0]["SPUD_DATE"] == "2020-03-24"


def test_the_sheet_with_the_wells_is_found_and_a_tie_is_refused(platform):
    wells = [HEADER, *TYPED]

    report = platform.load(workbook(notes=[["Made by", "hand"]], wells=wells), source="s")

    assert (report["new"], "not 'notes'" in report["warnings"][0]["reason"]) == (2, True)
    assert "'north', 'south' could each" in platform.load(workbook(north=wells, south=wells))["refused"]
    assert platform.load(workbook(north=wells, south=wells[:2]), source="t", sheet="south")["rows"] == 1
    assert "did you mean 'south'" in platform.load(workbook(south=wells), sheet="sooth")["refused"]


def test_a_row_of_a_sheet_is_rejected_under_its_own_number(platform):
    rows = [["CHOSEN_ID", "Name", "Spud"], [None, "A"], [7, "B", datetime(2020, 3, 24, 23, 30)]]  # noqa: DTZ001

    report = platform.load(workbook((4, 2), wells=rows))

    assert [each["line"] for each in report["rejects"]] == [6]
    assert [(row["CHOSEN_ID"], row["SPUD_DATE"]) for row in platform.rows()] == [("7", "2020-03-24")]


LOST_DIGITS = {
    "in CSV": lambda _: "API,Name\n3.30531E+13,A 1\n3.30531E+13,B 2\n",
    "as the id": lambda _: "id,Name\n3.30531E+13,A 1\n3.30531E+13,B 2\n",
    "and saved again by Excel": lambda _: workbook(s=[["API", "Name"], [3.30531e13, "A 1"], [3.30531e13, "B 2"]]),
    "in a 32-bit float": lambda folder: parquet(
        folder, "FROM (VALUES (3305312341::FLOAT, 'A 1'), (3305312342::FLOAT, 'B 2')) t(API, Name)"
    ),
}


@pytest.mark.parametrize("how", LOST_DIGITS)
def test_a_number_that_lost_digits_never_joins_wells(platform, tmp_path, how):
    report = platform.load(LOST_DIGITS[how](tmp_path))

    assert [row.get("API10") for row in platform.rows()] == [None, None]
    assert how == "as the id" or any("dropped digits" in each["reason"] for each in report["warnings"])


def test_a_chosen_id_that_lost_digits_rejects_its_row(platform):
    assert "dropped digits" in platform.load("CHOSEN_ID,Name\n3.10E+13,A\n")["rejects"][0]["reason"]


def test_a_line_of_json_that_is_broken_costs_only_itself(platform):
    report = platform.load('{"API": "3305300001"}\n{"API": \n[1]\n{"API": "3305300002", "Name": "\\ud800"}', "a.jsonl")

    assert (report["new"], [each["line"] for each in report["rejects"]]) == (1, [2, 3, 4])


def test_the_encoding_is_told_by_the_first_lines_that_show_it(platform, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 16)

    platform.load(("Name\n" + "\n" * 40 + "Peña 1\n").encode("cp1252"))
    mixed = "Name\nØst 1\n".encode() + b"\n" * 40 + "Peña 1\n".encode("cp1252")

    assert platform.rows()[0]["WELL_NAME"] == "Peña 1"
    assert "changes its encoding" in platform.load(mixed, source="s")["refused"]


def sparse():
    with Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "API")
        sheet.write("XFD1048576", "stray")
    return file.getvalue()


REFUSED = {
    "more than 250 times": lambda _: gzip.compress(b"API\n3305300001\n" + b"\n" * 40_000_000),
    "cannot be read": lambda _: gzip.compress(CLEAN)[:-12],
    "line 4: is longer": lambda _: CLEAN + b"x" * text.MAX_LINE_CHARACTERS,
    "as an Excel workbook": lambda _: workbook(wells=[HEADER])[:-30],
    "spans more than": lambda _: sparse(),
    "as Parquet": lambda _: b"PAR1\x15\x00 broken",
    "more than 5,000,000 rows": lambda folder: parquet(folder, "SELECT '3305300001' API FROM range(5000001)"),
    "more than 2,000 columns": lambda _: json.dumps(dict.fromkeys(range(2001), 1)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_past_the_limits_or_broken_is_refused_with_nothing_loaded(platform, tmp_path, cause):
    assert cause in platform.load(REFUSED[cause](tmp_path))["refused"]
    assert (platform.published["record-changes"], platform.services.source_registry.all()) == ([], {})


def test_rows_before_the_limit_is_met_are_not_loaded(platform, monkeypatch):
    monkeypatch.setattr(scanner, "MAX_ROWS", 1)

    assert "rows; split it" in platform.load(CLEAN)["refused"]
    assert platform.golden() == []


def test_an_id_on_too_many_rows_rejects_those_rows_alone(platform, monkeypatch):
    monkeypatch.setattr(partitioner, "MAX_REPEATS", 2)

    report = platform.load("API,Name\n" + "3305300001,A\n" * 4 + "3305300002,B\n" * 2)

    assert (report["rejected"], report["new"], report["repeats"]) == (4, 1, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accent_at_the_end_of_a_large_file_is_read_as_written(tmp_path, encoding):
    lines = ["Name\n", *["A" * 999 + "\n"] * 9000, "Peña 1\n"]
    (file := tmp_path / "large.csv").write_bytes("".join(lines).encode(encoding))

    assert [line for _, line in text.Text(file).lines()] == lines
