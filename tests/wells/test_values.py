from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from onewell.core.errors import Invalid
from onewell.wells.dates import parse_date, parse_instant
from onewell.wells.identifiers import api_number, canadian_uwi
from onewell.wells.normalisation import full_name
from onewell.wells.numbers import parse_number
from onewell.wells.positions import check_degrees, check_given


@pytest.mark.parametrize(
    ("text", "state", "digits"),
    [
        ("42-501-20130-03-00", None, "42501201300300"),
        ("42 501 20130", None, "4250120130"),
        ("5001095820000", None, "05001095820000"),
        ("512337509", None, "0512337509"),
        ("3500300026.0", None, "3500300026"),
        ("3,500,300,026", None, "3500300026"),
        ("3.500300026E+09", None, "3500300026"),
        ("013-20013", "PA", "3701320013"),
        ("013-20013", "pennsylvania", "3701320013"),
        ("608114001200", None, "608114001200"),
    ],
)
def test_api_numbers_are_normalised(text, state, digits):
    assert api_number(text, state) == digits


@pytest.mark.parametrize(
    "text",
    ["3.10E+13", "013-20013", "0000000000", "9912345678", "4250100000", "42501", "42A0120130", "100160901009W100"],
)
def test_what_is_no_api_number_is_refused(text):
    with pytest.raises(Invalid):
        api_number(text)


@pytest.mark.parametrize(
    "text", ["100/16-09-010-09W1/00", "100.16-09-010-09W1.00", "100/16-09-010-09w1/0", "100160901009W100"]
)
def test_canadian_uwis_are_normalised(text):
    assert canadian_uwi(text) == "100160901009W100"


@pytest.mark.parametrize(
    ("text", "zone", "instant"),
    [
        ("2024-01-05 10:00:00.000 -0800", UTC, "2024-01-05T18:00:00+00:00"),
        ("2024-01-05 10:00:00.000 Z", ZoneInfo("America/Chicago"), "2024-01-05T10:00:00+00:00"),
        ("2024-01-05 10:00:00.123456789", UTC, "2024-01-05T10:00:00.123456+00:00"),
        ("2024-01-05T10:00:00+05:30", UTC, "2024-01-05T04:30:00+00:00"),
        ("2024-07-05T10:00:00", ZoneInfo("America/Chicago"), "2024-07-05T15:00:00+00:00"),
        ("1/26/2011 12:30:00 AM", UTC, "2011-01-26T00:30:00+00:00"),
    ],
)
def test_timestamps_become_utc_instants(text, zone, instant):
    assert parse_instant(text, None, zone).isoformat() == instant


@pytest.mark.parametrize(
    "text",
    [
        "2020-03-24",
        "2020/3/24",
        "20200324",
        "3/24/2020",
        "24.03.2020",
        "24-Mar-2020",
        "March 24, 2020",
        "2020-03-24T23:30:00-08:00",
    ],
)
def test_dates_are_read_in_their_usual_spellings_and_never_shifted(text):
    assert parse_date(text, None) == "2020-03-24"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3/4/2020", "--date-order"),
        ("3/24/20", "century"),
        ("12/31/9999", "placeholder"),
        ("2021-02-29", "no such day"),
        ("2020", "not a date"),
    ],
)
def test_a_doubtful_date_is_not_guessed(text, cause):
    with pytest.raises(Invalid, match=cause):
        parse_date(text, None)


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("2,500", ".", 2500),
        ("2,500", ",", 2.5),
        ("2.500", ",", 2500),
        ("1.234,5", None, 1234.5),
        ("1,234,567", None, 1234567),
        ("12 500", None, 12500),
        ("\u22124,25", None, -4.25),
        ("1e3", None, 1000),
    ],
)
def test_numbers_take_either_decimal_mark(text, mark, number):
    assert parse_number(text, mark) == number


@pytest.mark.parametrize("text", ["2,500", "nan", "inf", "1e999", "1_000", "12 ft", "1,23,4"])
def test_a_doubtful_number_is_not_guessed(text):
    with pytest.raises(Invalid):
        parse_number(text, None)


@pytest.mark.parametrize(
    ("position", "cause", "mended"),
    [
        ((36.5, 98.2), "minus sign", (36.5, -98.2)),
        ((-98.2, 36.5), "swapped", (36.5, -98.2)),
        ((-79.9, 40.4), "swapped", (40.4, -79.9)),
        ((36.5, None), "only one", None),
        ((0, -98.2), "placeholder", None),
        ((365000, -98.2), "out of range", None),
    ],
)
def test_a_bad_position_is_named_and_mended_only_on_request(position, cause, mended):
    with pytest.raises(Invalid, match=cause):
        check_degrees(*check_given(*position), north_american=True, fix=mended is None)
    if mended:
        assert check_degrees(*position, north_american=True, fix=True) == mended


def test_a_positive_longitude_is_fine_in_norway_and_the_western_aleutians():
    assert check_degrees(58.4, 1.9, north_american=False, fix=False) == (58.4, 1.9)
    assert check_degrees(52.9, 173.2, north_american=True, fix=False) == (52.9, 173.2)


@pytest.mark.parametrize(
    ("name", "number", "full"),
    [("SMITH", "1", "SMITH 1"), ("SMITH #1h", "1H", "SMITH #1h"), ("SMITH 21", "1", "SMITH 21 1"), ("", "1", "1")],
)
def test_the_number_is_added_unless_the_name_ends_with_it(name, number, full):
    assert full_name(name, number) == full
