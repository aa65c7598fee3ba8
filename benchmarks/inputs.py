"""Generated wells from three sources, of about 40 fields and 1.5 KB each, and the configuration that masters them."""

import csv
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import orjson

from onewell.osdu.acl import default_acl
from onewell.osdu.records import default_legal

SOURCES = ("corporate", "regulator", "vendor")
"""Most trusted first."""
RAW_KIND, WKS_KIND = "bench:source:well:1.0.0", "osdu:wks:master-data--Well:1.0.0"
TEXTS = [f"Remark{number}" for number in range(12)]
NUMBERS = [f"Measure{number}" for number in range(16)]
DATES = [f"Date{number}" for number in range(4)]
FIELDS = ["Source", "FacilityID", "UWI", "FacilityName", "Operator", "Status", "Latitude", "Longitude"]
FIELDS += [*TEXTS, *NUMBERS, *DATES]

_FAMILY = "osdu:wks:master-data--Well:1.*.*"
_COPIES = [{"type": "COPY", "sourceProperty": f"data.{name}", "targetProperty": f"data.{name}"} for name in FIELDS]
MAPPING = {
    "sourceSchemaKind": "bench:source:well:1.*.*",
    "targetSchemaKind": _FAMILY,
    "mappings": [{"identifier": "every field", "operations": _COPIES}],
}
_BY_UWI = [{"priority": 1, "matchKeys": [{"matchKey": "data.UWI"}]}]
MATCH_RULES = [{"kind": _FAMILY, "source": source, "matchRules": _BY_UWI} for source in SOURCES]
MERGE_RULES = {"kind": _FAMILY, "mergeRules": [{"attribute": "data.*", "rules": [{"priorities": list(SOURCES)}]}]}

_COLUMNS = {
    "Source": "DATASOURCE",
    "FacilityID": "CHOSEN_ID",
    "UWI": "API10",
    "FacilityName": "WELL_NAME",
    "Operator": "CURRENT_OPERATOR",
    "Status": "STATUS",
    "Latitude": "SURFACE_LATITUDE",
    "Longitude": "SURFACE_LONGITUDE",
    **{name: f"CUSTOM_STRING_{number}" for number, name in enumerate(TEXTS)},
    **{name: f"CUSTOM_NUMBER_{number}" for number, name in enumerate(NUMBERS)},
    **dict(zip(DATES, ("SPUD_DATE", "PERMIT_DATE", "COMPLETION_END_DATE", "FIRST_PROD_DATE"), strict=True)),
}


def well_data(count: int, source: str) -> Iterator[dict]:
    """One source's third of `count` records. It has five wells in six, in an order of its own, and leaves gaps."""
    chance, place = random.Random(source), SOURCES.index(source)
    words = [_word(random.Random(number)) for number in range(5000)]
    numbers = [number for number in range(count * 2 // 5) if number % 6 != place]
    chance.shuffle(numbers)
    for number in numbers:
        well = random.Random(number)
        data = {
            "Source": source,
            "FacilityID": f"{source[0].upper()}{number:07}",
            "UWI": f"42{number % 250 * 2 + 1:03}{number // 250 + 1:05}",
            "FacilityName": f"{well.choice(words)} {well.choice(words)} {well.randint(1, 40)}-{well.randint(1, 36)}H",
            "Operator": f"{words[well.randrange(300)]} ENERGY",
            "Status": chance.choice(["Active", "Inactive", "Abandoned"]),
            "Latitude": round(well.uniform(28, 36) + chance.uniform(0, 0.0003), 6),
            "Longitude": round(well.uniform(-104, -95) + chance.uniform(0, 0.0003), 6),
        }
        data |= {name: " ".join(chance.choices(words, k=6)) for name in TEXTS if chance.random() < 0.9}
        data |= {name: round(chance.uniform(1000, 20000), 2) for name in NUMBERS if chance.random() < 0.9}
        data |= {
            name: str(date(1990, 1, 1) + timedelta(chance.randrange(12000))) for name in DATES if chance.random() < 0.9
        }
        yield data


def record(data: dict, kind: str = RAW_KIND) -> dict:
    id = f"main:{kind.split(':')[2]}:{data['FacilityID']}"
    return {"id": id, "kind": kind, "acl": default_acl("main"), "legal": default_legal("main"), "data": data}


def write_records(file: Path, count: int, kind: str = RAW_KIND) -> Path:
    versioned = {} if kind == RAW_KIND else {"version": 1}
    with file.open("wb") as out:
        for source in SOURCES:
            out.writelines(orjson.dumps(record(data, kind) | versioned) + b"\n" for data in well_data(count, source))
    return file


def write_rows(file: Path, count: int) -> Path:
    """The same wells as one `WELL_HEADERS` file."""
    with file.open("w", newline="") as text:
        writer = csv.writer(text)
        writer.writerow([*_COLUMNS.values(), "PROJECT_NAME", "__RECORD_SOURCE", "__UPDATED_AT", "__SOFT_DELETE"])
        for source in SOURCES:
            rows = well_data(count, source)
            writer.writerows([*map(data.get, _COLUMNS), "", source, "2026-01-01", "false"] for data in rows)
    return file


def write_configuration(file: Path) -> Path:
    file.write_bytes(orjson.dumps([MAPPING, *MATCH_RULES, MERGE_RULES]))
    return file


def _word(chance: random.Random) -> str:
    return "".join(chance.choice("BCDFGHKLMNPRSTVW") + chance.choice("AEIOU") for _ in range(chance.randint(2, 4)))
