"""No value or header crashes our own parsers: each gives a result, or raises `Invalid`."""

import random
from contextlib import suppress
from datetime import UTC, date

import orjson
import pytest

from onewell.core.errors import Invalid
from onewell.wells.api_numbers import read_api_number
from onewell.wells.coordinates import parse_coordinate
from onewell.wells.dates import Century, is_date, parse_date, parse_instant, proven_order, short_year
from onewell.wells.headers import matches
from onewell.wells.identifiers import canadian_uwi
from onewell.wells.lengths import parse_length
from onewell.wells.normalisation import normalise
from onewell.wells.recognition.table import Choices, recognise
from onewell.wells.row_identifiers import no_warning
from onewell.wells.rows import parse_value
from onewell.wells.source_document import Source

VALUES = [
    *("42-501-20130-03-00", "3305390001", "049-90001-R1", "5-1-90003", "3.500300026E+09", "190001", "512,337,509"),
    *("100/16-09-010-09W1/00", "00/A-082-C/094-P-07/0", "34/10-A-44", "ADK-GT-01-S1", "Aster 1H", "Acme Oil LLC"),
    *("47.81", "-103.1", "35° 30' 36''N", "119:30:36,5 W", "47.8, -103.1", "POINT (-103.1 47.8)", "353036N", "5300000"),
    *("2020-03-24T23:30:00-08:00", "3/24/85", "24-Mar-2020", "43914", "480470400000", "1/26/2011 12:30:00 AM"),
    *("9.450,5", "1500 m", "(5)", "0", "NAD27", "EPSG:26913", "NAD83 UTM 13", "5017", "ND", "Dunn", "N", "W", "m", ""),
]
HEADERS = [
    *("API", "API14", "UWI", "API_County", "API_Seq", "Well Name", "Well No", "Lease", "Operator", "Status", "State"),
    *("County", "Country", "Lat", "Long", "Lat_Deg", "Lat_Min", "X", "Y", "BH Lat", "BH Long", "Lat83", "Location"),
    *("Datum", "UTM Zone", "TD", "TVD (m)", "Units", "Spud", "Township", "Address", "id", "Total_De_1", ""),
]
PIECES = [
    *"0123456789-./,:;+ eEWNS°'\"()#_\\\n\x00²٣\uff11ßİ\u2212",
    "00",
    "999999999999",
    "1e999",
    "nan",
    "Feb",
    "9" * 5000,
]


def mutated(chance, seeds):
    text = chance.choice(seeds)
    for _ in range(chance.choice([0, 1, 1, 2, 5])):
        at = chance.randint(0, len(text))
        text = text[:at] + chance.choice(["", chance.choice(PIECES)]) + text[at + chance.randint(0, 2) :]
    return text


def test_any_text_is_a_value_in_its_standard_form_or_is_refused():
    chance = random.Random(1)
    place = {"STATE": "CO", "COUNTY": "Adams", "SURFACE_LATITUDE": 39.8, "SURFACE_LONGITUDE": -103.9}
    for _ in range(6000):
        text = mutated(chance, VALUES)
        with suppress(Invalid):
            api = read_api_number(text, chance.choice([place, {}]))
            assert (api.isascii(), api.isdigit(), len(api) in (10, 12, 14)) == (True, True, True), text
        assert len(canadian_uwi(text) or "x" * 16) == 16, text
        with suppress(Invalid):
            assert abs(parse_coordinate(text, chance.choice(["latitude", "longitude"]))) < float("inf"), text
        with suppress(Invalid):
            assert abs(parse_length(text, chance.choice([".", ",", "both", None]))[0]) < float("inf"), text
        with suppress(Invalid):
            day = parse_date(text, proven_order(text), Century.of([short_year(text) or 0], 2026))
            assert (1800 <= date.fromisoformat(day).year < 2200, is_date(text)) == (True, True), text
        with suppress(Invalid):
            assert parse_instant(text, None, UTC).tzinfo is UTC


def test_any_header_matches_each_column_at_most_once():
    chance = random.Random(2)
    for _ in range(2000):
        columns = [each.column for each in matches(mutated(chance, HEADERS) + mutated(chance, ["", *HEADERS]))]
        assert len(columns) == len(set(columns))


@pytest.mark.parametrize("seed", range(3))
def test_any_table_gets_a_layout_whose_rows_can_be_stored_or_is_refused(seed):
    chance, source = random.Random(seed), Source({"source": "s"}, "main")
    for _ in range(100):
        headers = [mutated(chance, HEADERS) if chance.random() < 0.1 else each for each in chance.sample(HEADERS, 12)]
        kinds = [chance.sample(VALUES, chance.randint(1, 2)) for _ in headers]
        rows = [[mutated(chance, kind) for kind in kinds] for _ in range(chance.randint(0, 4))]
        try:
            layout, report = recognise(headers, rows, Choices({}))
        except Invalid:
            continue
        assert len(report) == len(headers)
        for row in rows:
            parsed = {"DATASOURCE": "s", **layout.constants}
            for column in (column for column in layout.columns if layout.text(column, row)):
                with suppress(Invalid):
                    parsed[column] = parse_value(column, layout.text(column, row))
            columns = orjson.loads(orjson.dumps(normalise(parsed, source, no_warning)))["columns"]
            assert abs(columns.get("SURFACE_LATITUDE", 0)) <= 90
