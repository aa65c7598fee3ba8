"""Invented wells, as three sources that disagree would deliver them."""

import csv
import json
import random
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from onewell.core.json import Json

_LEASES = (
    "ANTELOPE",
    "BLUESTEM",
    "CURLEW",
    "DRY FORK",
    "EAGLE BUTTE",
    "FLAXTON",
    "GROUSE",
    "JUNIPER",
    "KESTREL",
    "PRAIRIE",
)
_SUFFIXES = ("", " FEDERAL", " STATE", " UNIT")
_OPERATORS = ("Example Basin Oil", "Sample Ridge Energy", "Specimen Resources")
_COUNTIES = {"053": "MCKENZIE", "061": "MOUNTRAIL", "105": "WILLIAMS"}
_INSIDE = [((47.4, 47.95), (-104.0, -103.15)), ((48.0, 48.52), (-102.55, -102.02)), ((48.2, 48.6), (-104.0, -102.9))]
"""For each of those counties, latitudes and longitudes that lie within it."""
CASES = 4
"""The rows for a steward to judge. Half are near misses, which stay wells of their own."""

MERGE_RULES: Json = {
    "kind": "osdu:wks:master-data--Well:1.*.*",
    "mergeRules": [
        {"attribute": "data.SpatialLocation", "rules": [{"priorities": ["regulator", "company"]}]},
        {"attribute": "data.FacilityStates[*]", "rules": [{"priorities": ["regulator", "company"]}]},
        {"attribute": "data.*", "rules": [{"priorities": ["company", "regulator", "vendor"]}]},
    ],
}


class _Well(NamedTuple):
    api: str
    lease: str
    number: str
    operator: str
    latitude: float
    longitude: float
    spud: date
    depth: int


def write_samples(folder: Path, count: int, seed: int = 1, *, with_cases: bool = False) -> list[Path]:
    """Write the three sources' files and `merge-rules.json`, and return the paths of the three."""
    rng = random.Random(seed)
    wells = [_invent_well(number, rng) for number in range(count)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "merge-rules.json").write_text(json.dumps(MERGE_RULES, indent=2) + "\n")
    return [
        _write_csv(folder / "company.csv", _company_rows(wells)),
        _write_csv(folder / "regulator.csv", _regulator_rows(wells)),
        _write_csv(folder / "vendor.csv", chain(_vendor_rows(wells, rng), _doubtful_rows(wells) if with_cases else ())),
    ]


def _invent_well(number: int, rng: random.Random) -> _Well:
    """Invent a well. API numbers count down from 99999, far above those that North Dakota has issued."""
    county = list(_COUNTIES)[number % 3] if number < 99_999 else f"{number // 99_999 * 2 + 105:03}"
    return _Well(
        f"33{county}{99_999 - number % 99_999:05}",
        rng.choice(_LEASES) + rng.choice(_SUFFIXES),
        f"{rng.randint(1, 44)}-{rng.randint(1, 36)}H",
        rng.choice(_OPERATORS),
        rng.uniform(*_INSIDE[number % 3][0]),
        rng.uniform(*_INSIDE[number % 3][1]),
        date(2008, 1, 1) + timedelta(rng.randrange(6000)),
        rng.randrange(14_000, 21_000),
    )


def _company_rows(wells: list[_Well]) -> Iterator[Json]:
    """Yield `WELL_HEADERS` rows, which lack every tenth well and have a sidetrack for every eighth."""
    for number, well in enumerate(wells):
        for sidetrack in range(0 if number % 10 == 9 else 2 if number % 8 == 7 else 1):
            yield {
                "CHOSEN_ID": f"W-{number + 1:04}" + "-ST1" * sidetrack,
                "DATASOURCE": "company",
                "PROJECT_NAME": "",
                "API14": f"{well.api}{sidetrack:02}00",
                "WELL_NAME": f"{well.lease.title()} {well.number}" + " ST1" * sidetrack,
                "CURRENT_OPERATOR": well.operator,
                "STATUS": "Producing",
                "SURFACE_LATITUDE": round(well.latitude, 3),
                "SURFACE_LONGITUDE": round(well.longitude, 3),
                "PAD_NAME": f"{well.lease.title()} Pad",
                "__RECORD_SOURCE": "well master",
                "__UPDATED_AT": "2026-06-01 08:00:00",
                "__SOFT_DELETE": "false",
            }


def _regulator_rows(wells: list[_Well]) -> Iterator[Json]:
    for number, well in enumerate(wells):
        yield {
            "API No": f"{well.api[:2]}-{well.api[2:5]}-{well.api[5:]}",
            "Well Name": f"{well.lease} {well.number}",
            "Operator": f"{well.operator.upper()}, LLC",
            "County": _COUNTIES.get(well.api[2:5], ""),
            "Status": "SHUT IN" if number % 6 == 0 else "ACTIVE",
            "Spud Date": well.spud.isoformat(),
            "Latitude": round(well.latitude, 6),
            "Longitude": round(well.longitude, 6),
        }


def _vendor_rows(wells: list[_Well], rng: random.Random) -> Iterator[Json]:
    """Yield rows that lack every fourth well, put the number before the name, and have NAD27 positions."""
    for number, well in enumerate(wells):
        if number % 4 != 3:
            yield {
                "api": f"{well.api}0000",
                "name": f"#{well.number} {well.lease.replace('FEDERAL', 'FED')}",
                "company": rng.choice(_OPERATORS),
                "spud": f"{well.spud + timedelta(1):%d-%b-%Y}",
                "td": f"{well.depth:,}",
                "lat": round(well.latitude + rng.uniform(-0.0004, 0.0004), 5),
                "lon": round(well.longitude + rng.uniform(0, 0.0008), 5),
                "datum": "NAD27",
            }


def _doubtful_rows(wells: list[_Well]) -> Iterator[Json]:
    """Yield rows for wells that the vendor otherwise lacks: near misses, and then other wells under their numbers."""
    for number, well in enumerate(wells[3::4][:CASES]):
        is_near_miss = number < CASES // 2
        mistyped = well.number.replace("-", "7-")
        yield {
            "api": "" if is_near_miss else f"{well.api}0000",
            "name": f"#{mistyped} {well.lease}" if is_near_miss else f"#{number} MEADOWLARK",
            "company": well.operator if is_near_miss else "Placeholder Petroleum",
            "spud": "" if is_near_miss else "12-Mar-1974",
            "td": "",
            "lat": round(well.latitude + (0.0002 if is_near_miss else 0.09), 5),
            "lon": round(well.longitude, 5),
            "datum": "NAD27",
        }


def _write_csv(file: Path, rows: Iterable[Json]) -> Path:
    with file.open("w", newline="", encoding="utf-8") as out:
        writer = csv.writer(out)
        for number, row in enumerate(rows):
            writer.writerows([row, row.values()] if number == 0 else [row.values()])
    return file
