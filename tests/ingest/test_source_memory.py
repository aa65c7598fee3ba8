"""A source is known by its name in any case, remembers how its files are read, and orders its lists by date."""

import io
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
import xlsxwriter

from onewell.core.errors import Invalid
from onewell.ingest.file_names import parse_file_name
from onewell.worker import consume
from tests.ingest.lists import as_csv, wells
from tests.support.platform import header_row, table

RESTRICTED = {"viewers": ["data.vendor@main.onewell.local"], "owners": ["data.vendor@main.onewell.local"]}


def named(*names):
    return "API,Name\n" + "".join(f"33053{number:05},{name}\n" for number, name in enumerate(names, 1) if name)


def names(platform):
    return [row["WELL_NAME"] for row in platform.rows()]


def workbook(**sheets):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        for name, text in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(text.splitlines()):
                sheet.write_row(number, 0, line.split(","))
    return content.getvalue()


@pytest.mark.parametrize(
    ("file", "source", "date"),
    [
        ("vendor_2024-01-05.csv", "vendor", "2024-01-05 00:00"),
        ("20240105 vendor.csv", "vendor", "2024-01-05 00:00"),
        ("vendor_20240105_1430.csv", "vendor", "2024-01-05 14:30"),
        ("vendor-20240105143000.csv", "vendor", "2024-01-05 14:30"),
        ("vendor_2024.1.5_all.csv", "vendor_all", "2024-01-05 00:00"),
        ("Vendor Jan 2024.xlsx", "Vendor", "2024-01-01 00:00"),
        ("vendor 5 January 2024 (2).csv", "vendor", "2024-01-05 00:00"),
        ("vendor (2024-02).csv", "vendor", "2024-02-01 00:00"),
        ("vendor_01-25-2024.csv", "vendor", "2024-01-25 00:00"),
        ("vendor_01-05-2024.csv", "vendor", None),
        ("vendor_2024Q4.csv", "vendor", "2024-10-01 00:00"),
        ("Q2 2024 vendor.csv", "vendor", "2024-04-01 00:00"),
        ("vendor_Dec26.csv", "vendor", None),
        ("vendor (2).csv", "vendor", None),
        ("vendor - Copy (3).csv", "vendor", None),
        ("Copy of vendor.csv", "vendor", None),
        ("2024-01-05.csv", "wells", "2024-01-05 00:00"),
        ("vendor_202412.csv", "vendor", "2024-12-01 00:00"),
        ("vendor_12-2024.csv", "vendor", "2024-12-01 00:00"),
        ("vendor_December_5th_2024.csv", "vendor", "2024-12-05 00:00"),
        ("vendor_2024-12-05T10-00-07.123Z.csv", "vendor", "2024-12-05 10:00"),
        ("vendor 2024-12-05 at 10.30.15.csv", "vendor", "2024-12-05 10:30"),
        ("vendor (1)_2024-12-05.csv", "vendor", "2024-12-05 00:00"),
        ("vendor_2024-01-01_to_2024-01-31.csv", "vendor", "2024-01-31 00:00"),
        ("vendor05Jan2024.csv", "vendor", "2024-01-05 00:00"),
        ("district8_Dec2024.csv", "district8", "2024-12-01 00:00"),
        ("vendor_2024-12_2.csv", "vendor_2", "2024-12-01 00:00"),
        ("Block 16-2 2024.csv", "Block-16-2-2024", None),
        ("district_08_2024.csv", "district_08_2024", None),
        ("permits_2019.csv", "permits_2019", None),
        ("permits_2019-20.csv", "permits_2019-20", None),
        ("lease_3305320011.csv", "lease_3305320011", None),
        ("photocopy.csv", "photocopy", None),
        ("lamar 2024.csv", "lamar-2024", None),
    ],
)
def test_a_date_or_copy_mark_comes_off_a_files_name(file, source, date):
    parsed = parse_file_name(file)

    assert (parsed.source, parsed.date and f"{parsed.date:%Y-%m-%d %H:%M}") == (source, date)


@pytest.mark.parametrize("days", list(permutations(["01", "02", "03"])))
def test_dated_files_are_one_source_and_the_latest_wins(platform, days):
    for day in days:
        platform.load(named(f"day {day}"), name=f"Feed_2024-01-{day}.csv" if day == "02" else f"feed_2024-01-{day}.csv")

    assert (names(platform), len(platform.services.source_registry.all())) == (["day 03"], 1)


def test_dated_files_in_one_command_are_versions_of_one_list(onewell):
    files = [onewell.write("f_2024-02-01.csv", named("new")), onewell.write("f_2024-01-01.csv", named("old", "gone"))]

    onewell("load", *files, "--replace")

    assert [",new," in line for line in onewell("export").splitlines()] == [False, True]


@pytest.mark.parametrize(
    "how", [{"source": "Vendor"}, {"source": " VENDOR"}, {"name": "vendor_2024-01-05.csv"}, {"name": "Vendor (2).csv"}]
)
def test_another_spelling_of_a_restricted_source_stays_restricted(platform, how):
    platform.apply({"source": "vendor", "acl": RESTRICTED})

    assert platform.load(named("A"), **how)["sources"] == ["vendor"]
    assert platform.golden()[0]["acl"] == RESTRICTED


def test_a_file_named_like_a_restricted_source_does_not_make_an_open_one(platform):
    platform.apply({"source": "vendor", "acl": RESTRICTED})

    assert "--source vendor" in platform.load(named("A"), name="vendor_final.csv")["refused"]
    assert platform.load(named("A"), name="vendors.csv")["new"] == 1


@pytest.mark.parametrize(
    "how",
    [{"name": "vendor2024.csv"}, {"name": "VendorWells.csv"}, {"name": "acme_2024-02-01.csv"}, {"source": "vendr"}],
)
def test_a_forgotten_or_mistyped_source_does_not_open_a_restricted_list(platform, how):
    platform.apply({"source": "vendor", "acl": RESTRICTED})
    platform.load(named("A"), name="Acme_2024-01-01.csv", source="vendor")

    assert "'vendor'" in platform.load(named("A"), **how)["refused"]
    assert list(platform.services.source_registry.all()) == ["vendor"]


def test_the_next_file_of_a_restricted_source_with_a_date_in_its_name_does_not_make_an_open_one(platform):
    platform.apply({"source": "vendor_2024-01-01", "acl": RESTRICTED})

    assert "--source vendor_2024-01-01" in platform.load(named("A"), name="vendor_2024-02-01.csv")["refused"]


def test_a_mended_file_updates_its_source_and_an_unrelated_one_is_refused(platform):
    rows = wells(200)
    platform.load(as_csv(rows))
    mended = [{**rows[0], "Operator": "Mended"}, *rows[1:190], *wells(30, 500)]
    numbered = [{"id": number, "Name": f"A {number}"} for number in range(50)]
    platform.load(as_csv(numbered), name="ids.csv")

    assert platform.load(as_csv(mended), name="Wells (2).csv")["updated"] == 1
    assert "other content" in platform.load(as_csv(wells(200, 1000)))["refused"]
    assert "other content" in platform.load(as_csv(rows, without=["Lat", "Long", "Operator"]))["refused"]
    assert "refused" in platform.load(as_csv([{**row, "Name": f"B {row['id']}"} for row in numbered]), name="ids.csv")


def test_a_source_remembers_its_columns_sheet_and_date_order_and_says_so(platform):
    def month(name):
        rows = f"Ref,Called,Spud\nP1,{name},3/4/2020\n"
        return workbook(Current=rows, Old=rows.replace("P1", "P0"))

    platform.apply({"source": "erp", "depthUnit": "m"})
    chosen = {"columns": {"CHOSEN_ID": "Ref", "WELL_NAME": "Called"}, "sheet": "Current"}
    first = platform.load(month("A"), source="erp", date_order="DMY", **chosen)
    later = [platform.load(month(name), source="ERP") for name in "BC"]

    assert "remembered" not in first
    assert [(each["remembered"], each["depthUnit"]) for each in later] == [
        ({**chosen, "dateOrder": "DMY"}, "metres")
    ] * 2
    assert [(row["CHOSEN_ID"], row["WELL_NAME"], row["SPUD_DATE"]) for row in platform.rows()] == [
        ("P1", "C", "2020-04-03")
    ]


def test_a_memory_gives_way_to_the_file_to_options_and_to_a_later_document(platform):
    def load(spud, header="A,B", **options):
        report = platform.load(f"API,{header},Spud\n3305300001,a,b,{spud}\n", source="s", **options)
        return platform.rows()[0].get("FIELD"), platform.rows()[0]["SPUD_DATE"], len(report["warnings"])

    assert load("25/1/2020", columns={"FIELD": "A"}) == ("a", "2020-01-25", 0)
    assert load("2/1/2020") == ("a", "2020-01-02", 0)
    assert load("1/25/2020") == ("a", "2020-01-25", 1)
    assert load("2/1/2020", "Field,C") == ("a", "2020-02-01", 1)
    platform.apply({"source": "s", "columns": {"FIELD": "B"}})
    assert load("2020-01-01")[0] == "b"
    assert [load("2020-01-01", **options)[0] for options in ({"columns": {"FIELD": "A"}}, {})] == ["a", "a"]


def test_a_remembered_sheet_that_has_been_renamed_is_looked_for_again(platform):
    platform.load(workbook(January=named("A"), Old=named("B")), source="s", sheet="January")

    report = platform.load(workbook(February=named("C")), source="s")

    assert (names(platform), [each["reason"] for each in report["warnings"]]) == (
        ["C"],
        ["the remembered sheet 'January' is not in this file"],
    )


def test_a_date_in_a_name_that_could_be_read_in_two_ways_is_not_guessed(platform):
    report = platform.load(named("A"), name="vendor_01-05-2024.csv")

    assert ("asOf" in report, "--as-of" in report["warnings"][0]["reason"]) == (False, True)


def test_a_dry_run_is_not_remembered(platform):
    platform.load("API,A\n3305300001,a\n", source="s")
    platform.load("API,A\n3305300001,a\n", source="s", columns={"FIELD": "A"}, dry_run=True)

    assert platform.load("API,A\n3305300001,a\n", source="s")["unchanged"] == 1


def test_a_date_in_the_future_is_refused_before_anything_is_stored(platform):
    later = datetime.now(UTC) + timedelta(days=2)

    with pytest.raises(Invalid, match="in the future"):
        platform.load(named("A"), as_of=later)
    assert "in the future" in platform.load(named("A"), name=f"a_{later:%Y-%m-%d}.csv")["refused"]
    assert (platform.golden(), platform.services.source_registry.all()) == ([], {})


def test_a_well_headers_row_from_the_future_does_not_freeze_its_well(platform):
    platform.load(table(header_row(at="2099-01-01", WELL_NAME="typo")))
    platform.load(table(header_row(at="2024-01-01", WELL_NAME="mended")))

    assert names(platform) == ["mended"]


@pytest.mark.parametrize("order", ["AB", "BA"])
def test_of_two_lists_of_one_date_the_later_load_wins(platform, order):
    platform.load(named(order[0], "", "dropped"), source="s", as_of="2024-01-01", replace=True)
    platform.load(named(order[0]), source="s", as_of="2024-01-01", replace=True)

    report = platform.load(named(order[1], "", "back"), source="s", as_of="2024-01-01", replace=True)

    assert (names(platform), report["warnings"]) == ([order[1], "back"], [])


def test_todays_dated_list_replaces_an_undated_one_of_earlier_today(platform):
    platform.load(named("undated"), source="s")
    day = platform.services.source_registry.get("s")["loadedAt"][:10]

    assert platform.load(named("dated"), source="s", as_of=day)["updated"] == 1


def test_a_load_of_stale_rows_alone_is_no_success_and_no_delivery(onewell):
    onewell("load", onewell.write("a_2024-02-01.csv", named("new")))
    before = onewell("deliveries", "--json")

    said = onewell("load", onewell.write("a_2024-01-01.csv", named("old", "")), status=1)

    assert "Every row is older" in said
    assert onewell("deliveries", "--json") == before


MONTHS = {"01": named("jan", "dropped", "returns"), "02": named("feb"), "03": named("mar", "", "returns")}


@pytest.mark.parametrize("months", [*permutations(MONTHS), ("02", "01")])
def test_whole_lists_end_the_same_in_any_order(platform, months):
    for month in months:
        platform.load(MONTHS[month], source="s", as_of=f"2024-{month}-01", replace=True)

    assert names(platform) == (["mar", "returns"] if "03" in months else ["feb"])


def test_an_older_list_that_is_being_stored_while_a_whole_one_ends_revives_nothing(platform, monkeypatch):
    from onewell.records.repository import Repository

    update, waiting = Repository.update, []

    def finishing_february_first(records, ids, decide):
        if waiting and any(":well-header:" in id for id in ids):
            consume(platform.backend, *waiting.pop())
        return update(records, ids, decide)

    def all_but_finishing(*message):
        waiting.append(message) if b'"finish"' in message[1] else consume(platform.backend, *message)

    platform.load(MONTHS["02"], source="s", as_of="2024-02-01", replace=True, settle=False)
    platform.embedded.queues.drain(all_but_finishing)
    assert len(waiting) == 1
    monkeypatch.setattr(Repository, "update", finishing_february_first)
    platform.load(MONTHS["01"], source="s", as_of="2024-01-01")

    assert (waiting, names(platform)) == ([], ["feb"])
