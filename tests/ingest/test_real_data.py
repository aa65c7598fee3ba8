"""Public well lists and the OSDU schemas, which are read in place and are not part of the repository."""

import csv
import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from referencing import Registry, Resource

from onewell.wells.columns import OPTIONAL
from tests.support.platform import Platform, header_row, table

STATES = {
    "North Dakota": {"nd-well-index-2017": "APINo", "nd-production-2025-01": "API_WELLNO", "nd-usgs-cores": "API Num"},
    "Oklahoma": {"ok-uic-volumes-2011": "API", "ok-injection-wells-2017": "API#"},
}
COUNTIES = ("33089", "33001", "35003", "35009", "35011", "35015")


@pytest.fixture(scope="module")
def validate(real_data):
    schemas = {file.stem: json.loads(file.read_text()) for file in (real_data / "osdu" / "schemas").glob("*/*.json")}
    registry = Registry().with_resources((each["$id"], Resource.from_contents(each)) for each in schemas.values())

    def check(record):
        _, _, entity, version = record["kind"].split(":")
        schema = schemas[f"{entity.removeprefix('master-data--')}.{version}"]
        Draft7Validator(schema, registry=registry, format_checker=Draft7Validator.FORMAT_CHECKER).validate(record)

    return check


@pytest.mark.parametrize("files", STATES.values(), ids=STATES)
def test_some_real_counties_give_one_well_for_each_api_number_in_either_order(real_data, tmp_path, validate, files):
    contents, numbers = {}, set()
    for name, column in files.items():
        header, *lines = (real_data / "wells" / "raw" / f"{name}.csv").read_text().splitlines(keepends=True)
        pairs = zip(lines, csv.DictReader([header, *lines]), strict=True)
        kept = {line: row[column][:10] for line, row in pairs if row[column].startswith(COUNTIES)}
        contents[name] = header + "".join(kept)
        numbers.update(kept.values())

    results = []
    for folder, order in (("forward", list(files)), ("reverse", list(files)[::-1])):
        with closing(Platform(tmp_path / folder)) as platform:
            assert [platform.load(contents[name], source=name)["rejected"] for name in order] == [0] * len(order)
            results.append((platform.rows(), platform.rows("Wellbore")))
            golden = platform.golden()[:40] + platform.golden("Wellbore")[:40]

    wells, wellbores = results[0]
    assert sorted(each["API10"] for each in wells) == sorted(numbers)
    assert len(wellbores) == len(wells) > 100
    assert results[0] == results[1]
    for record in golden:
        validate(record)


def test_a_row_with_every_column_gives_valid_osdu_records(platform, validate):
    samples = {"text": "x", "date": "2020-01-01", "number": "48.5", "boolean": "yes"}
    columns = {name: "-103" if "LONGITUDE" in name else samples[type] for name, type in OPTIONAL.items()}
    columns |= {
        "API14": "33053000010100",
        "UWI": "100160901009W100",
        "DATUM": "NAD27",
        "STATUS": "A",
        "HOLE_DIRECTION": "H",
    }

    platform.load(table(header_row(**columns, project="Study")))

    for entity in ("Well", "Wellbore", "Organisation", "Field", "Basin"):
        assert platform.golden(entity)
        for record in platform.golden(entity):
            validate(record)
    assert platform.rows()[0].keys() >= OPTIONAL.keys() - {"API", "DATUM"}


def test_the_norwegian_example_masters_two_snapshots(real_data, platform, validate):
    example = Path(__file__).parents[2] / "examples" / "norway"
    platform.apply(
        json.loads((example / "mapping.json").read_text()), *json.loads((example / "rules.json").read_text())
    )

    loaded = 0
    for file in sorted((real_data / "osdu" / "npd").glob("wellbore_exploration_*.csv")):
        command = [sys.executable, example / "to_records.py", f"sodir-{file.stem[-10:-6]}", file]
        loaded += platform.load(subprocess.check_output(command), "records.jsonl")["new"]

    golden = platform.golden("Wellbore")
    assert (loaded, len(golden), {each["data"]["Source"] for each in golden}) == (4061, 2066, {"sodir-2023"})
    validate(golden[0])
