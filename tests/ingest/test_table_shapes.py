"""The header is found by its shape, and only the table's own rows are read."""

import csv
import io

import pytest

from onewell.ingest.readers.table import UnclearTable
from tests.support.files import read, workbook

KNOWN, ODD = "API,Well Name,Operator,TD\n", "Govt Ref,Hole Title,Run By,How Far\n"
FIRST, SECOND = "2508390001,Sedge 1,Example Oil,9000\n", "2508390002,Sedge 2,Example Oil,9100\n"
WELLS = [FIRST.strip().split(","), SECOND.strip().split(",")]
TITLES = {
    "a line": "Well register\n",
    "a line with commas": "Wells, by county, of 2020\n\n",
    "padded by a spreadsheet": "Well register,,,\n,,,\nPrinted,2020-01-05,,\n",
    "labels and values": "Operator:,Example Oil\nCounty:,Richland\nStatus:,Active\n",
    "comments": "# wells\n" * 60,
    "an open quote": '"Well register\n',
    "a separator hint": "sep=,\n",
    "names of groups": "Identity,,Drilling,\n",
}
FOOTERS = {
    "a count": "2 rows selected.\n",
    "a count in brackets": "\n(2 rows affected)\n",
    "a padded note": ",,,\nSource: the state's survey,,,\n",
    "a sentence": "These figures are given as they were reported to us, without any warranty\n",
    "words apart": "\nConfidential\n",
    "a rule": "----,----,----,----\n",
    "an end mark": "\x1a",
    "a narrower table": "\nTops\nFormation,Top\nBakken,8000\nMadison,7000\n",
    "a table as wide": "\nAPI,Well Name,Formation,Top\n2508390009,Sedge 9,Bakken,8000\n",
    "an unfamiliar table": "\nRig,Crew,Shift,Boss\nR1,Blue,Night,Ann\n",
    "a table with no gap": "API,Well Name,Formation,Top\n2508390009,Sedge 9,Bakken,8000\n",
}


def as_sheet(text):
    return workbook(wells=[next(csv.reader([line]), []) for line in text.split("\n")])


@pytest.mark.parametrize("saved", [str, as_sheet])
@pytest.mark.parametrize("header", [KNOWN, ODD])
@pytest.mark.parametrize("title", TITLES.values(), ids=TITLES)
def test_the_header_is_found_under_a_title(title, header, saved):
    table = read(saved(title + header + FIRST + SECOND))

    assert (table.header, table.rows, table.faults) == (header.strip().split(","), WELLS, [])
    assert table.preview["headerLine"] == title.count("\n") + 1
    assert "passed over as a title" in table.remarks


@pytest.mark.parametrize("saved", [str, as_sheet])
@pytest.mark.parametrize("footer", FOOTERS.values(), ids=FOOTERS)
def test_what_follows_the_table_is_passed_over_and_named(footer, saved):
    table = read(saved(KNOWN + FIRST + SECOND + footer))

    assert (table.rows, table.faults) == (WELLS, [])
    assert "passed over" in table.remarks


@pytest.mark.parametrize("between", ["\ufeff" + KNOWN, KNOWN.upper(), "\nPage 1 of 2\nRegister\n" + KNOWN])
def test_a_repeated_header_is_no_well(between):
    table = read("Register\n" + KNOWN + FIRST + between + SECOND)

    assert (table.rows, table.faults) == (WELLS, [])
    assert "a repeat of the header" in table.remarks


def test_the_table_goes_on_where_its_header_follows_another_table():
    table = read(KNOWN + FIRST + FOOTERS["a table as wide"] + KNOWN + SECOND)

    assert table.rows == WELLS
    assert "2 rows from line 4 to 5 were passed over as another table" in table.remarks


@pytest.mark.parametrize(
    "row",
    [
        ",Total 1,,",
        ",Page 2,,",
        ",100 Wells Ranch,,",
        ",#1 Smith,,",
        "pending,Oil Well,Acme Company,unknown",
        ",Notes,Source,",
    ],
)
@pytest.mark.parametrize("after", ["", SECOND])
def test_a_well_with_few_values_or_none_in_figures_is_still_a_row(row, after):
    table = read(f"{KNOWN}{FIRST}\n{row}\n{after}")

    assert (len(table.rows), table.remarks) == (2 + bool(after), "")


@pytest.mark.parametrize("end", ["25083", "P10", "2508390003,Sed", "2508390003,Sedge 3,Exam"])
def test_a_last_row_that_is_cut_short_is_rejected_and_no_footer(end):
    assert read(KNOWN + FIRST + SECOND + end).faults == [4]
    assert read("Well Name,API,TD\nSedge 1,2508390001,9000\nSedge 2").faults == [3]


def test_stray_quotes_cost_only_the_row_that_opens_them():
    table = read(KNOWN + '2508390003,"Big 3,Acme,1\n' + FIRST + '2508390004,Hawk 7",Acme,2\n' + SECOND)

    assert (table.faults, [row[1] for row in table.rows]) == ([2], ["Sedge 1", 'Hawk 7"', "Sedge 2"])


def test_values_and_names_may_span_lines():
    rows = [["API", "Well\nName", "Address", "TD"], WELLS[0], ["2508390003", "C", "1 Main St, 4\nSidney, MT, US", "1"]]
    csv.writer(file := io.StringIO()).writerows(rows)

    table = read(file.getvalue())

    assert [table.header, *table.rows] == rows


def test_a_name_that_is_repeated_takes_that_of_its_group():
    table = read(",Surface,,Bottom,\nAPI,Lat,Long,Lat,Long\n2508390001,47.1,-104.1,47.2,-104.2\n")

    assert table.header == ["API", "Surface Lat", "Surface Long", "Bottom Lat", "Bottom Long"]


@pytest.mark.parametrize("saved", [str, as_sheet])
def test_the_first_well_of_a_file_with_no_header_is_not_taken_for_one(saved):
    table = read(saved(FIRST + SECOND))

    assert (table.header, table.rows, table.preview["headerLine"]) == ([""] * 4, WELLS, 0)


@pytest.mark.parametrize(
    "content", ["00/10-36-099-20W5/0\n200A082C094P0700\n", "2508390001,Oil Well,Company,N/A\n" + SECOND]
)
def test_an_identifier_is_never_a_header(content):
    table = read(content)

    assert (len(table.rows), "no header row was found" in table.remarks) == (2, True)


@pytest.mark.parametrize("saved", [str, as_sheet])
@pytest.mark.parametrize("captions", ["County,Operator\n", "Richland County,Montana\nOperator,Example Oil\n"])
def test_a_caption_between_the_wells_does_not_end_the_table(captions, saved):
    rows = read(saved(f"{KNOWN}{FIRST}{FIRST}\n{captions}{SECOND}")).rows

    assert rows[-1] == WELLS[1]


def test_rows_may_all_end_with_a_separator_that_the_header_lacks():
    table = read(KNOWN + (FIRST + SECOND).replace("\n", ",\n"))

    assert ([row[:4] for row in table.rows], table.faults) == (WELLS, [])


def test_a_table_of_words_and_one_with_years_for_names_keep_their_headers():
    assert read("Hole,Run By\nSedge,Acme\nOil Well,Company\n").header == ["Hole", "Run By"]
    assert read("Wells\nAPI\n2508390001\n").header == ["API"]
    assert read("Output\nRef,2019,2020,2021\n2508390001,5,6,7\n").header == ["Ref", "2019", "2020", "2021"]


def test_decimal_commas_are_not_taken_for_the_separator():
    assert read("Hull;Nord;Øst\nA;58,1;2,5\nB;58,2;2,6\n").rows == [["A", "58,1", "2,5"], ["B", "58,2", "2,6"]]


@pytest.mark.parametrize("saved", [str, as_sheet])
def test_the_user_may_choose_the_header_row_from_the_first_lines(saved):
    content = saved(KNOWN + FIRST + "\n" + ODD + SECOND)

    table = read(content, header_line=4)

    assert (table.header[0], table.rows) == ("Govt Ref", WELLS[1:])
    assert [(each["line"], each["cells"][1]) for each in table.preview["firstLines"]][1:3] == [
        (2, "Sedge 1"),
        (4, "Hole Title"),
    ]
    with pytest.raises(UnclearTable, match="line 3 is blank") as refusal:
        read(content, header_line=3)
    assert len(refusal.value.preview["firstLines"]) == 4
