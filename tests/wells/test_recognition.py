"""Headers that no publisher's layout has are known by their words, and the values overrule them."""

import pytest

from onewell.wells.dates import parse_date
from onewell.wells.identifiers import canadian_uwi
from onewell.wells.recognition.table import Choices, recognise
from onewell.wells.rows import parse_value

DAY, COMPANY = "2011-03-24", "Teasel Oil LLC"


def layout_of(headers, *rows):
    return recognise(headers, rows, Choices({}))[0]


@pytest.mark.parametrize(
    ("header", "value", "column"),
    [
        ("ABDdate", DAY, "PLUG_DATE"),
        ("COMPLEDATE", DAY, "COMPLETION_END_DATE"),
        ("Date Drilled", DAY, "SPUD_DATE"),
        ("Expected Spud Date", DAY, None),
        ("Spud Notice Date", DAY, None),
        ("Well Type (Simple)", "Oil", "WELL_TYPE"),
        ("Total Depth Reported", "7500", "MEASURED_DEPTH"),
        ("Ground Level (ft asl)", "4811", "GROUND_ELEVATION"),
        ("Corporate Well Name", "Aster 12-3H", "WELL_NAME"),
        ("Lease and Well No", "Aster 12-3H", "WELL_NAME"),
        ("Lease and Well No", "G01234", "LEASE_NUMBER"),
        ("CO_NAME", "Weld", "COUNTY"),
        ("CO_NAME", COMPANY, "CURRENT_OPERATOR"),
        ("TownshipSection", "29", "SECTION"),
        ("TownshipSection", "14N-29", None),
        ("Surety", COMPANY, None),
        ("Operator Status", "Active", None),
        ("Operating Status", "Active", "STATUS"),
        ("ProjName", "Teasel Bond Claim", None),
        ("Proj", "NAD27", "DATUM"),
    ],
)
def test_a_header_is_read_by_its_words_and_its_values(header, value, column):
    layout = layout_of(["API", header], ["0512390001", value])

    assert layout.recognised == {"API": "API"} | ({column: header} if column else {})


def test_a_status_in_words_comes_before_its_letter():
    layout = layout_of(["API", "WellStatus", "WellStatusDescription"], ["0512390001", "P", "Plugged"])

    assert layout.recognised["STATUS"] == "WellStatusDescription"


def test_a_datum_may_be_only_its_year():
    rows = [["Aster 1", "35.1", "-119.1", "27"], ["Aster 2", "35.2", "-119.2", "83"], ["Aster 3", "35.3", "-119.3", ""]]

    layout = layout_of(["Name", "Lat", "Long", "DatumCode"], *rows)

    assert [layout.text("DATUM", row) for row in rows] == ["NAD27", "NAD83", ""]


def test_a_serial_number_is_the_id_though_some_wells_have_two_rows():
    rows = [[serial, "32.9", "-93.1"] for serial in ("4392", "4393", "4393", "4401")]

    assert layout_of(["WELL_SERIAL_NUM", "Lat", "Long"], *rows).id_column == 0


@pytest.mark.parametrize(("step", "position"), [(4, (32.75, -101.2)), (7, (324500, -1011200))])
def test_packed_degrees_are_told_from_metres_by_their_seconds(step, position):
    rows = [[f"Aster {n}", str(324500 + step * n), str(-1011200 - step * n)] for n in range(14)]

    layout = layout_of(["Name", "Latitude", "Longitude"], *rows)

    columns = ("SURFACE_LATITUDE", "SURFACE_LONGITUDE")
    assert tuple(parse_value(column, layout.text(column, rows[0])) for column in columns) == position


@pytest.mark.parametrize(
    "text",
    ["1300924800000", "1300942800000.0", "1300888800000", "1300890600000", "1300968000000"],
    ids=["Greenwich", "Louisiana, as a float", "Queensland", "Darwin", "noon"],
)
def test_a_map_servers_midnight_is_its_local_day(text):
    assert parse_date(text, None) == DAY


@pytest.mark.parametrize(
    ("id", "is_name"), [("MW 01", True), ("Aster-2H", True), ("840420001", False), ("W10442", False)]
)
def test_a_well_id_that_is_like_a_name_names_wells_that_have_no_other(id, is_name):
    layout = layout_of(["well_id", "Lat", "Long"], [id, "-0.212", "36.053"])

    assert (layout.id_column, "WELL_NAME" in layout.columns) == (0, is_name)


@pytest.mark.parametrize("text", ["100.10.36.099.20W5.00", "100_10_36_99_20_W5_0"])
def test_a_uwi_may_have_the_dots_or_underscores_of_a_file_name(text):
    assert canadian_uwi(text) == "100103609920W500"


@pytest.mark.parametrize(
    ("header", "value", "column"),
    [
        ("Company of Responsible Person", "Sorrel Drilling Ltd", None),
        ("WORKFLOWSTATUS", "Completed", None),
        ("QC Status", "Active", None),
        ("Accumulation Name", "Aster", "FIELD"),
        ("GROUNDSURFACEELEVATION", "4811", "GROUND_ELEVATION"),
        ("Total Depth (m b. KB)", "2500", "MEASURED_DEPTH"),
        ("depth_drilled_ft_bgl", "300", "MEASURED_DEPTH"),
        ("Depth below ground level (ft)", "300", "MEASURED_DEPTH"),
        ("Water depth below ground level (ft)", "30", None),
        ("Construction Start Date", DAY, "SPUD_DATE"),
        ("Pad Construction Start Date", DAY, None),
        ("FAC_NAME", "Aster 3", "WELL_NAME"),
        ("station_nm", "Aster 3", "WELL_NAME"),
        ("Dir/Hor", "H", "HOLE_DIRECTION"),
        ("Legal Section", "12", "SECTION"),
    ],
)
def test_a_header_beside_an_api_number_is_read_only_if_it_is_about_the_well(header, value, column):
    layout = layout_of(["API", header], ["0512390001", value])

    assert [name for name, at in layout.columns.items() if at == 1] == ([column] if column else [])


@pytest.mark.parametrize(
    ("header", "values", "is_name"),
    [
        ("col_2", ["4-12 ASTER", "9-1H TEASEL", "11-3 SORREL A"], True),
        ("Benämning", ["Åsby-1", "Teasel-2", "Sorrel-1A"], True),
        ("col_2", ["Block 12", "Block 13", "Block 14"], False),
        ("col_2", ["12 Aster Road", "340 Teasel St", "9 Sorrel Lane"], False),
        ("Rig", ["Aster 12", "Teasel 4", "Sorrel 101"], False),
    ],
)
def test_names_are_found_by_their_values_under_a_header_that_says_nothing(header, values, is_name):
    layout = layout_of(["API", header], *([f"051239000{at}", value] for at, value in enumerate(values, 1)))

    assert ("WELL_NAME" in layout.columns) == is_name


def test_a_drilled_depth_takes_the_unit_of_its_own_unit_column():
    assert layout_of(["API", "DRILL_TD", "DRILL_TD_UOM"], ["0512390001", "2500", "M"]).units == {"MEASURED_DEPTH": 2}
