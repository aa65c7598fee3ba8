"""A well list's values are read by what the whole file shows, and what would be a guess is left empty."""

import csv
import io

import pytest
import xlsxwriter


def read(platform, content, *columns, entity="Wellbore", **options):
    """Load a list, and return some columns of each golden record, with the report."""
    report = platform.load(content, source="s", **options)
    assert "refused" not in report
    rows = [tuple(row.get(column) for column in columns) for row in platform.rows(entity)]
    return sorted(rows, key=str), report


def why(report, header):
    return next(each["why"] for each in report["columns"] if each["header"] == header)


def reasons(report):
    return " ".join(each["reason"] for each in report["warnings"])


@pytest.mark.parametrize(
    ("content", "api"),
    [
        ("API,State,Name\n191234,CO,A 1", "0500191234"),
        ("API,Name\n5-1-1234,A 1", "0500101234"),
        ("API,Name\n047-017-91234,A 1", "4701791234"),
        ("API,State,Name\n049-91234-R1,Tennessee,A 1", "4104991234"),
        ("API,County,Name\n125-91234,Washington,A 1", "3712591234"),
        ("API,County,Lat,Long\n125-91234,Washington,40.1,-80.2", "3712591234"),
        ("API,County,Name\n32991234,Midland,A 1", "4232991234"),
        ("API,State,County,Name\n0179123400,WV,Doddridge,A 1", "4701791234"),
        ("API County,API Seq,Lat,Long\n123,1234,40.25,-104.5", "0512301234"),
        ("Filing,Name\n2508391234,A 1", "2508391234"),
        ("Filing,Name,Lat,Long\n2508391234,A 1,31.9,-102.1", None),
        ("Filing,Name\n1000100001,A 1", None),
        ("Parent API,Name\n2508391234,A 1", None),
        ("API,Name\n519091234,A 1", None),
        ("API,State,County,Name\n111-91234,NY,Somerset,A 1", None),
        ("API,State,Lat,Long\n111-91234,NY,39.9,-79.1", None),
        ("API,County,Lat,Long\n512391234,Weld,31.9,-102.1", "0512391234"),
        ("API,Address,City,State,Lat,Long\n111-91234,1 Elm Rd,Elm,NY,39.9,-79.1", "3711191234"),
    ],
)
def test_a_mended_api_number_must_name_the_wells_own_county(platform, content, api):
    assert read(platform, content, "API10")[0] == [(api,)]


def test_a_re_entry_is_a_record_of_its_own_and_the_same_well(platform):
    wells, report = read(platform, "API,Name\n41-049-91234,A 1\n41-049-91234-R1,A 1\n", "API10", entity="Well")

    assert (wells, report["new"]) == ([("4104991234",)], 2)


@pytest.mark.parametrize(
    "content",
    [
        "Name,Lat,Long\nA,35.51N,119.51W",
        "Name,Lat,Long\nA,35° 30' 36'',-119° 30' 36''",
        "Name,Lat,Long\nA,N 35 30.6,W 119 30.6",
        "Name,Lat,Long\nA,353036N,1193036W",
        'Name,Location\nA,"(35.51, -119.51)"',
        "Name,Shape\nA,POINT (-119.51 35.51)",
        "Name,Lat Deg,Lat Min,Lat Sec,NS,Lon Deg,Lon Min,Lon Sec,EW\nA,35,30,36,N,119,30,36,W",
        "Name,LAT_D,LAT_M,LAT_S,LON_D,LON_M,LON_S\nA,35,30,36,-119,30,36",
        "Name,Long Sec,Long Min,Long Deg,Lat Sec,Lat Min,Lat Deg\nA,36,30,-119,36,30,35",
        "Name,Lat Deg,Lat Min,Long Deg,Long Min,Lat,Long\nA,35,30.6,119,30.6,35.51,-119.51",
        "Name,Latitude,Longitude West\nA,35.51,119.51",
        "Name,Easting,Northing,Lat,Long\nA,272000,3932000,35.51,-119.51",
        "Name,Datum,Lat,Long\nA,4820,35.51,-119.51",
        "Name,Projection,Lat,Long\nA,Unknown,35.51,-119.51",
        "API,Lat,Long\n0402991234,35.51,119.51",
        "API,Lat,Long\n0402991234,-119.51,35.51",
        "Name,County,Lat,Long\nA,Kern,119.51,35.51",
    ],
)
def test_a_position_is_read_in_its_usual_forms(platform, content):
    assert read(platform, content, "SURFACE_LATITUDE", "SURFACE_LONGITUDE")[0] == [(35.51, -119.51)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("API,Lat,Long\n3305391234,35.51,119.51", "minus sign"),
        ("Name,Lat,Long,Datum\nA,58.1,1.9,NAD27", "lies outside"),
        ("Name,Lat,Long\nA,35.51E,119.51N", "hemisphere"),
        ("Name,Lat,Long\nA,35 71 00,-119 30 00", "minutes"),
    ],
)
def test_a_position_that_cannot_be_confirmed_is_left_empty(platform, content, cause):
    # The good rows show that the columns hold coordinates.
    good = content.splitlines()[1].split(",")
    other = ",".join(["3305391235", "47.8", "-103.1", *good[3:]])

    positions, report = read(platform, f"{content}\n{other}\n", "SURFACE_LATITUDE")

    assert positions.count((None,)) == 1
    assert cause in reasons(report)


@pytest.mark.parametrize(
    "content",
    [
        "Name,Datum,Lat (NAD27),Long (NAD27)\nA,WGS84,48,-103",
        "Name,Lat27,Long27\nA,48,-103",
        "Name,Datum,UTM Zone,Easting,Northing\nA,NAD27,13,649192.2,5318020.6",
    ],
)
def test_the_datum_comes_from_the_header_or_the_row(platform, content):
    [(longitude,)], _ = read(platform, content, "SURFACE_LONGITUDE")

    assert longitude == pytest.approx(-103.00045, abs=0.0002)


@pytest.mark.parametrize(
    ("content", "feet"),
    [
        ("Name,TD (m)\nA,3048", 10_000),
        ("Name,TOTAL DEPTH(mKB)\nA,3048", 10_000),
        ("Name,TD,Depth Units\nA,3048,m", 10_000),
        ("Name,TD\nA,3048 m", 10_000),
        ("API,TD\n,m\n3305391234,3048", 10_000),
        ("UWI,TD\n100/16-09-010-09W4/00,3048", 10_000),
        ("UWI,TD ft\n100/16-09-010-09W4/00,3048", 3048),
        ("Name,Country,TD\nA,Australia,3048", 10_000),
        ("Name,Lat,Long,TD\nA,-38.3,-68.5,3048", 10_000),
        ("Name,Lat,Long,TD\nA,48.9,-103.1,3048", 3048),
        ("Name,Lat,Long,TD\nA,49.1,-103.1,3048", 10_000),
        ("Name,TD\nA,3048", 3048),
        ("Name,Total Depth\nA,12345.000000", 12_345),
        ("Name,Lat,Long,TD\nA,57.7,0.9,3048", None),
        ("Name,Country,TD\nA,Canada,14000", None),
        ("Name,Proposed Depth\nA,3048", None),
        ("API,Formation,Depth\n3305391234,A,100\n3305391234,B,200\n3305391234,C,300", None),
    ],
)
def test_a_depth_is_in_the_unit_of_its_header_row_or_country(platform, content, feet):
    assert read(platform, content, "MEASURED_DEPTH")[0] == [(feet,)]


def test_a_source_documents_unit_comes_after_the_headers_and_before_the_countrys(platform):
    platform.apply({"source": "s", "depthUnit": "feet"})

    depths, _ = read(platform, "UWI,TD,Elevation m\n100/16-09-010-09W4/00,3048,304.8\n", "MEASURED_DEPTH", "ELEVATION")

    assert depths == [(3048, 1000)]


def test_a_source_documents_unit_settles_a_depth_that_would_be_a_guess(platform):
    platform.apply({"source": "s", "depthUnit": "metres"})

    assert read(platform, "Name,Lat,Long,TD\nA,57.7,0.9,3048\n", "MEASURED_DEPTH")[0] == [(10_000,)]


def test_each_measurement_keeps_its_own_unit_in_the_osdu_record(platform):
    platform.load("Name,TD (m),TVD (ft)\nA,3048,9000\n")

    [wellbore] = platform.golden("Wellbore")
    assert {item["name"]: item["propertyNames"] for item in wellbore["meta"]} == {
        "m": ["VerticalMeasurements[0].VerticalMeasurement"],
        "ft": ["VerticalMeasurements[1].VerticalMeasurement"],
    }


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        (["85", "20"], ["1985", None]),
        (["85", "99", "01", "12", "20"], ["1985", "1999", "2001", "2012", "2020"]),
        (["85", "45", "01", "12", "20"], ["1985", "1945", None, None, None]),
    ],
)
def test_a_two_digit_year_is_read_where_only_one_century_is_possible(platform, years, expected):
    rows = "".join(f"330539123{number},3/24/{year}\n" for number, year in enumerate(years))

    spuds, _ = read(platform, f"API,Spud\n{rows}", "API10", "SPUD_DATE")

    assert [spud for _, spud in spuds] == [year and f"{year}-03-24" for year in expected]


def test_a_workbooks_text_numbers_are_read_as_in_a_csv_file(platform):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([("Name", "TD", "Lat", "Long"), ("A", "20.415", 47.8, -103.1), ("B", "9.450,5")]):
            sheet.write_row(line, 0, row)

    assert read(platform, content.getvalue(), "MEASURED_DEPTH", name="a.xlsx")[0] == [(20415,), (9450.5,)]


def test_a_column_with_both_decimal_marks_has_no_guess(platform):
    depths, _ = read(platform, "Name;TD\nA;20.415\nB;9450,5\nC;9450.5\n", "MEASURED_DEPTH")

    assert depths == [(9450.5,), (9450.5,), (None,)]


@pytest.mark.parametrize(
    ("last", "rejected"),
    [(",Total,18100", 0), ("Grand Total,,18100", 0), (",Dunn County Total,18100", 0), ("9,Count: 2,", 1)],
)
def test_a_total_is_not_a_well_and_a_plain_one_is_no_reject(platform, last, rejected):
    names, report = read(platform, f"id,Name,TD\n1,Total Fee 1,9000\n2,Aster 2,9100\n{last}\n", "WELL_NAME")

    assert (names, report["rejected"]) == ([("Aster 2",), ("Total Fee 1",)], rejected)


@pytest.mark.parametrize("reverse", [False, True])
def test_rows_that_share_an_id_but_are_different_wells_are_not_folded(platform, reverse):
    rows = ["0,Cedar 3,35.1,-100.8,", "0,Dogwood 4,32.1,-99.8,", "0,CEDAR #3,,,Active"]
    content = "id,Name,Lat,Long,Status\n" + "\n".join(rows[::-1] if reverse else rows)

    wells, report = read(platform, content, "SURFACE_LATITUDE", "STATUS")

    assert (wells, report["repeats"]) == ([(32.1, None), (35.1, "Active")], 1)
    assert "different wells" in reasons(report)
    assert platform.load(content, source="s")["unchanged"] == 2


def test_serial_numbers_are_ids_and_no_part_of_a_name(platform):
    rows = "".join(f"{1000 + number},Lease {chr(65 + number)}\n" for number in range(20))

    wells, _ = read(platform, f"Well No,Well Name\n{rows}", "CHOSEN_ID", "WELL_NUMBER")

    assert wells[0] == ("1000", None)


def test_a_row_counter_is_no_part_of_a_name(platform):
    assert read(platform, "No.,Name\n7,Aster 1\n8,Sedge 4\n", "WELL_NUMBER")[0] == [(None,), (None,)]


def test_look_alike_characters_are_stored_as_the_plain_ones(platform):
    wells, _ = read(platform, "Name,TD\nPen\u0303a\u00a01,\uff19\uff10\uff10\n", "WELL_NAME", "MEASURED_DEPTH")

    assert wells == [("Peña 1", 900)]


def test_the_report_says_how_each_column_was_read_and_why(platform):
    _, report = read(platform, "Filing,Datum,Company,Operator,Remark\n3305391234,2150,Acme,Beta,\n")

    assert [(each["header"], each["readAs"], each["sample"]) for each in report["columns"]] == [
        ("Filing", ["API"], "3305391234"),
        ("Datum", [], "2150"),
        ("Company", [], "Acme"),
        ("Operator", ["CURRENT_OPERATOR"], "Beta"),
        ("Remark", [], None),
    ]
    assert why(report, "Filing") == "its values are API numbers"
    assert why(report, "Company") == "Operator is a better CURRENT_OPERATOR"
    assert "not coordinate systems" in why(report, "Datum")


def test_a_kept_column_is_merged_into_the_golden_record_and_exported_like_any_other(platform):
    platform.load("API,Cost Center,Remark\n3305391234,0042,x\n3305391235,,x\n", source="a", keep=["cost center"])
    platform.load("API,cost_center\n3305391235,77\n", source="b", keep=["cost_center"])

    page = csv.DictReader(io.StringIO(platform.http("GET", "/api/wells/v1/export?format=csv").body["text"]))
    for rows in (platform.rows(), page):
        assert sorted((each["API10"], each["COST_CENTER"], "REMARK" in each) for each in rows) == [
            ("3305391234", "0042", False),
            ("3305391235", "77", False),
        ]


@pytest.mark.parametrize(
    ("header", "cause"), [("Master ID", "MASTER_ID"), ("Costs", "no column"), ("County", "--column")]
)
def test_a_column_that_cannot_be_kept_refuses_the_file(platform, header, cause):
    assert cause in platform.load("API,Master ID,County\n3305391234,1,53\n", keep=[header])["refused"]


def test_a_subtotal_is_passed_over_but_a_well_of_the_operator_total_is_not(platform):
    content = "Operator,Name,Lat,Long,TD\nTotal,,58.1234,2.1234,\nDunn Total,,,,9000\nTotal,Aster 2,58.2,2.2,9100\n"

    rows, report = read(platform, content, "CURRENT_OPERATOR")

    assert (rows, report["rejected"]) == ([("Total",), ("Total",)], 0)
    assert "line 3 was passed over as a total" in reasons(report)


def test_words_for_no_value_cost_neither_their_column_nor_the_position(platform):
    blank = "".join(
        f"Aster {n},Not Available,(none),{'Unknown' if n % 2 else 'KB 32ft'},47.{n},-103.1\n" for n in range(2, 6)
    )
    content = f"Name,TD,Field,Datum,Lat,Long\nAster 1,9000,Elm,WGS84,47.1,-103.1\n{blank}"

    rows, _ = read(platform, content, "SURFACE_LATITUDE", "MEASURED_DEPTH", "FIELD")

    assert rows == [(47.1, 9000, "Elm"), *((latitude, None, None) for latitude in (47.2, 47.3, 47.4, 47.5))]
