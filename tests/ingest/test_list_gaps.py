"""A list's placeholders and blanks."""

import pytest


def column(platform, name):
    return [row.get(name) for row in sorted(platform.rows(), key=lambda row: row["API10"])]


def listed(header, *rows):
    return f"API,{header}\n" + "".join(f"330539000{number},{row}\n" for number, row in enumerate(rows, 1))


def test_words_for_no_value_give_none(platform):
    words = ["No Data Available", "Undetermined", "NOT_REPORTED", "Not  Recorded", "Data not available", "None Given"]
    platform.load(listed("Field", "No Name Creek", *words))

    assert column(platform, "FIELD") == ["No Name Creek", *[None] * len(words)]


@pytest.mark.parametrize(
    ("cells", "elevations"), [(["2150", "0", "0.0"], [2150, None, None]), (["3", "0", "-2"], [3, 0, -2])]
)
def test_an_elevation_of_zero_is_kept_only_among_wells_near_sea_level(platform, cells, elevations):
    platform.load(listed("Ground Elevation", *cells))

    assert column(platform, "GROUND_ELEVATION") == elevations


@pytest.mark.parametrize(
    ("header", "rows", "depths"),
    [
        ("Driller TD,Logger TD", ["7500,7504", "8000,", ",9000"], [7500, 8000, 9000]),
        ("Driller TD,Logger TD", ["7500,7504", "8000,NA", "NA,9000"], [7500, 8000, 9000]),
        ("Total Depth,Depth", ["7500,3000", "8000,", ",2000"], [7500, 8000, None]),
        ("Total Depth,Depth", ["7500,", "8000,", ",2000"], [7500, 8000, None]),
    ],
)
def test_a_blank_is_filled_only_from_a_column_that_is_seen_to_agree(platform, header, rows, depths):
    platform.load(listed(header, *rows))

    assert column(platform, "MEASURED_DEPTH") == depths


def test_a_placeholder_among_numbers_or_dates_is_no_fault(platform):
    report = platform.load(listed("TD,Spud", "7500,2020-03-24", "NA,Unknown", "deep,2020-03-25"))

    assert [(each["column"], each["value"]) for each in report["warnings"]] == [("TD", "deep")]


@pytest.mark.parametrize(
    ("names", "wells"),
    [
        (("Aster 1A", "Aster 1B"), 2),
        (("Well #1A", "Well #1B"), 2),
        (("Well 1", "Well 2"), 2),
        (("Aster 1", "Aster 1H"), 1),
    ],
)
def test_rows_of_one_id_are_two_wells_if_their_numbers_differ(platform, names, wells):
    assert platform.load("ID,Name\n" + "".join(f"7,{name}\n" for name in names))["new"] == wells


def test_a_longer_api_number_is_found_under_any_header(platform):
    platform.load("Reference,API10,Twin\nAPI:33053900010100,3305390001,33053900020000\n")

    assert column(platform, "API14") == ["33053900010100"]
