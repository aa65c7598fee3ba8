"""A row keeps its record, golden id and decisions when its id changes, and never takes another well's."""

import pytest

from tests.ingest.lists import as_csv, master_ids, wells
from tests.support.platform import header_row, table

UNNUMBERED = [{**row, "API": "", "Reported": "January"} for row in wells(30)]


def names(platform):
    return sorted(row.get("WELL_NAME", "") for row in platform.rows())


def override(platform, name):
    [well] = [each for each in platform.golden() if each["data"]["FacilityName"] == name]
    record = well["ancestry"]["parents"][0].rpartition(":")[0]
    body = {
        "type": "override",
        "recordIds": [record],
        "reason": "checked",
        "attribute": "data.ExtensionProperties.FIELD",
        "value": "MINE",
    }
    assert platform.http("POST", "/data-mastering/v1/decisions", body).status == 201
    platform.settle()


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("without", [[], ["Lat", "Long"], ["Name"]])
def test_rows_without_ids_survive_a_changed_cell(platform, replace, without):
    platform.load(as_csv(UNNUMBERED, without), source="s")
    before = sorted(each["id"] for each in platform.golden()), platform.rows()
    february = as_csv([{**row, "Reported": "February"} for row in UNNUMBERED], without)

    changed, again = (platform.load(february, source="s", replace=replace) for _ in range(2))

    assert (changed["updated"], changed["new"], changed["deleted"], again["unchanged"]) == (30, 0, 0, 30)
    assert (sorted(each["id"] for each in platform.golden()), platform.rows()) == before


@pytest.mark.parametrize("bad", ["3305", "", "n/a", "3.30531E+13", "3305399999"])
def test_a_mended_api_number_keeps_the_well_and_its_decisions(platform, bad):
    good = wells(5)
    platform.load(as_csv([{**good[0], "API": bad}, *good[1:]]), source="s")
    override(platform, "LEASE 1H")
    before = master_ids(platform)

    mended, again = (platform.load(as_csv(good), source="s") for _ in range(2))

    assert (mended["updated"], mended["new"], again["unchanged"], again["warnings"]) == (1, 0, 5, [])
    assert master_ids(platform) == before
    [row] = [each for each in platform.rows() if each["WELL_NAME"] == "LEASE 1H"]
    assert (row["CHOSEN_ID"], row["API10"], row["FIELD"]) == ("3305300001", "3305300001", "MINE")


def test_one_mended_row_finds_its_well_in_a_large_source(platform):
    good = wells(300)
    platform.load(as_csv([{**good[0], "API": "33"}, *good[1:]]), source="s")
    platform.load(as_csv(good[:1], without=["API"]), source="other")

    assert platform.load(as_csv(good[:1]), source="s")["updated"] == 1
    assert platform.load(as_csv([{**good[0], "Name": "RENAMED"}]), source="s")["updated"] == 1
    assert platform.load(table(header_row("3305300001", "s", at="2099-01-01", deleted="true")))["deleted"] == 1
    assert [row["DATASOURCE"] for row in platform.rows() if row["SURFACE_LATITUDE"] == 47.501] == ["other"]


def test_the_well_whose_number_was_borrowed_gets_a_record_of_its_own(platform):
    good = wells(5)
    platform.load(as_csv([{**good[0], "API": "3305300009"}, *good[1:]]), source="s")
    platform.load(as_csv(good), source="s")
    before = master_ids(platform)

    reports = [platform.load(as_csv([*good, *wells(1, 9)]), source="s", replace=True) for _ in range(2)]

    assert [(each["new"], each["unchanged"], each["deleted"]) for each in reports] == [(1, 5, 0), (0, 6, 0)]
    assert master_ids(platform).items() > before.items()


@pytest.mark.parametrize(
    "change", [{"Name": "RENAMED 1"}, {"Lat": "48.9"}, {"Operator": "Buyer", "County": "", "Field": "G"}]
)
def test_in_a_whole_list_a_row_without_id_may_change_its_name_position_or_most_values(platform, change):
    rows = [{**row, "County": "McKenzie", "Field": "F"} for row in UNNUMBERED]
    platform.load(as_csv(rows), source="s")

    report = platform.load(as_csv([{**rows[0], **change}, *rows[1:]]), source="s")

    assert (report["updated"], report["new"]) == (1, 0)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Name,Lat,Long\nSTATE 1,47.5,-103.5\n", "Name,Lat,Long\nSTATE 1,47.9,-103.1\n"),
        ("Name,County\nSTATE 1,Dunn\n", "Name,County\nSTATE 1,Stark\n"),
        ("Name,Operator\nSTATE 1,Alpha\n", "Name,Operator\nSTATE 1,Beta\n"),
        ("Name,Lat,Long\nPAD 1H,47.5,-103.5\n", "Name,Lat,Long\nPAD 2H,47.5,-103.5\n"),
        ("id,Name,Lat,Long\n1,A,47.5,-103.5\n", "id,Name,Lat,Long\n2,A,47.5,-103.5\n"),
        ("API,Name,Lat,Long\n3305300001,A,47.5,-103.5\n", "API,Name,Lat,Long\n3305300002,A,47.5,-103.5\n"),
        ("API,Name\n33053000010000,A\n", "API,Name\n33053000010100,A\n"),
    ],
)
def test_another_well_in_a_later_file_never_overwrites_one_like_it(platform, first, second):
    platform.load(first, source="s")

    assert platform.load(second, source="s")["new"] == 1


@pytest.mark.parametrize("id", ["123", "123.0"])
def test_an_id_that_a_spreadsheet_took_for_a_number_is_the_same_id(platform, id):
    platform.load("id,Name,Lat,Long\n00123,A,47.5,-103.5\n", source="s")
    before = master_ids(platform)

    report = platform.load(f"id,Name,Lat,Long\n{id},A,47.5,-103.5\n", source="s")

    assert (report["new"], master_ids(platform)) == (0, before)


def test_a_stored_row_that_the_list_still_has_is_not_taken_by_its_twin(platform):
    platform.load("Name,Note\nSTATE 1,a\n", source="s")

    assert platform.load("Name,Note\nSTATE 1,a\nSTATE 1,b\n", source="s")["new"] == 1


def test_twins_each_keep_the_record_that_is_most_like_them(platform):
    def twins(month):
        return "Name,Lat,Long,TD,Reported\n" + "".join(f"A,47.5,-103.5,{td},{month}\n" for td in range(9000, 9005))

    platform.load(twins("January"), source="s")
    before = platform.rows()
    platform.load(twins("February"), source="s")

    assert platform.rows() == before


@pytest.mark.parametrize("kept", [0, 5], ids=["alone", "among most of the source's wells"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"Name": "DRINKARD UNIT"}, {"Name": "DRINKARD UNIT", "Lat": "47.403"}),
        ({"Name": "1"}, {"Name": "1", "Lat": "47.403"}),
        ({"Name": "PAD 1H"}, {"Name": "PAD 2H"}),
        ({"Name": "UNIT 61-1"}, {"Name": "UNIT 6-11"}),
        ({"Name": "BINGER UNIT", "API": "3305300101"}, {"Name": "BINGER UNIT", "API": "3305300102"}),
    ],
)
def test_a_neighbour_on_the_same_lease_is_a_new_well(platform, kept, first, second):
    same = {"API": "", "Lat": "47.4", "Long": "-103.4", "Operator": "Acme", "County": "McKenzie", "Field": "F"}
    others = [{**same, **row} for row in wells(kept)]
    platform.load(as_csv([{**same, **first}, *others]), source="s")

    report = platform.load(as_csv([{**same, **second}, *others]), source="s")

    assert (report["new"], report["updated"]) == (1, 0)


def test_rows_that_differ_only_in_a_column_that_is_not_recognised_keep_their_own_records(platform):
    def slots(month):
        rows = "".join(f"UNIT,47.5,-103.5,{slot},{month}\n" for slot in "abcdef")
        platform.load(f"Name,Lat,Long,Xyz,Reported\n{rows}", source="s")
        stored = platform.services.stored_rows
        return {head.record["id"]: head.record["data"]["delivered"][0]["Xyz"] for head in stored.read(stored.ids("s"))}

    assert slots("January") == slots("February")
