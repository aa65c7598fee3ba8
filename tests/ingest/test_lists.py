"""Plain well lists."""

from datetime import UTC, datetime

import pytest

CLEAN = """API,Well Name,Spud Date,TD,Lat,Long
0512337509,Peña 1,2020-03-24,7500.5,40.25,-104.5
3305300001,B 2,2020-03-04,12000,48.5,-103.25
"""
SAVED_OTHERWISE = {
    "byte-order mark and CRLF": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "a title and blank rows": "Wells, by county\n\n" + CLEAN.replace("\n33", "\n,,,,,\n\n33"),
    "other header spellings": CLEAN.replace("API,Well Name", " api_no ,WELLNAME"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "month first": CLEAN.replace("2020-03-24", "3/24/2020").replace("2020-03-04", "3/4/2020"),
    "day first": CLEAN.replace("2020-03-24", "24.03.2020").replace("2020-03-04", "04.03.2020"),
    "thousands separators": CLEAN.replace("7500.5", '"7,500.5"').replace("12000", '"12,000"'),
    "API numbers as floats": CLEAN.replace("0512337509", "512337509.0"),
    "API numbers with thousands separators": CLEAN.replace("0512337509", '"512,337,509"'),
    "a spreadsheet's day numbers": CLEAN.replace("2020-03-24", "43914").replace("2020-03-04", "43894.0"),
    "an accountant's negatives": CLEAN.replace("-104.5", "(104.5)").replace("-103.25", "103.25-"),
    "the header again": CLEAN.replace("\n33", "\n" + CLEAN.splitlines()[0] + "\n33"),
}


@pytest.mark.parametrize("content", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_a_file_as_people_save_it_reads_like_a_clean_one(platform, content):
    assert platform.load(CLEAN, source="s")["new"] == 2

    report = platform.load(content, source="s")

    assert (report["unchanged"], report["rejected"]) == (2, 0)
    assert [each for each in report["warnings"] if "passed over" not in each["reason"]] == []


def test_a_broken_row_costs_only_itself(platform):
    report = platform.load(
        'API,Name\n3305300001,"never closed\n3305300002,B\n3305300003,C,extra\n'
        '"3305300004","STATE "A" 1"\n3305300005,"two\nlines"\n'
    )

    assert [each["line"] for each in report["rejects"]] == [2, 4]
    assert [each["WELL_NAME"] for each in platform.rows()] == ["B", 'STATE "A" 1', "two\nlines"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "--column"),
        (b"Name,name\nA,B\n", "could both be WELL_NAME"),
        (b"PK\x03\x04", "Excel"),
        (b"\x81\x8d\xff", "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused_with_the_cause(platform, content, cause):
    assert cause in platform.load(content)["refused"]


def test_the_summary_says_what_was_recognised_and_options_override_it(platform):
    report = platform.load(
        "Permit,Lease,Company,Operator,Remark\n7,A,no,yes,x\n", columns={"chosen_id": "permit", "WELL_NAME": "Lease"}
    )

    assert report["recognised"] == {"CHOSEN_ID": "Permit", "WELL_NAME": "Lease", "CURRENT_OPERATOR": "Operator"}
    assert report["unrecognised"] == ["Company", "Remark"]
    assert platform.rows() == [
        {
            "CHOSEN_ID": "7",
            "DATASOURCE": "wells",
            "WELL_NAME": "A",
            "CURRENT_OPERATOR": "yes",
            "STANDARD_OPERATOR": "yes",
        }
    ]


def test_a_rows_id_is_its_api_number_or_uwi_then_its_id_then_its_hash(platform):
    report = platform.load("id,UWI,Name\n1,33-053-00001,A\n2,100/16-09-010-09W1/0,B\n3,3.10E+13,C\n,,D\n")

    ids = {each["WELL_NAME"]: each["CHOSEN_ID"] for each in platform.rows()}
    assert (ids["A"], ids["B"], ids["C"], len(ids["D"])) == ("3305300001", "100160901009W100", "3", 32)
    assert [each["line"] for each in report["warnings"]] == [4, 4, 5]


def test_canadian_wells_match_on_their_uwi(platform):
    platform.load("UWI\n100/16-09-010-09W1/00\n100/16-09-010-09W1/02\n", source="a")
    platform.load("UWI\n100160901009W100\n", source="b")

    assert sorted(len(each["ancestry"]["parents"]) for each in platform.golden("Wellbore")) == [1, 2]


@pytest.mark.parametrize("reverse", [False, True])
def test_repeated_rows_are_one_record_with_a_position_from_one_row(platform, reverse):
    rows = ["3305300001,Full,Acme,DUNN,,48.1,", "3305300001,Thin,,,,47.5,-103.5", "3305300001,,,,A,0,0"]

    report = platform.load("API,Name,Operator,County,Status,Lat,Long\n" + "\n".join(rows[::-1] if reverse else rows))

    [well] = platform.rows()
    assert (report["new"], report["repeats"]) == (1, 2)
    assert [well[name] for name in ("WELL_NAME", "STATUS", "SURFACE_LATITUDE", "SURFACE_LONGITUDE")] == [
        "Full",
        "A",
        47.5,
        -103.5,
    ]


def test_a_name_made_from_the_file_never_overwrites_other_content(platform):
    platform.load("API,Name\n3305300001,A\n3305300002,B\n")

    assert platform.load("API,Name\n3305300002,B\n3305300001,A\n")["unchanged"] == 2
    assert "--source wells" in platform.load("API,Name\n3305300001,other\n")["refused"]
    assert platform.load("API,Name\n3305300001,other\n", source="wells")["updated"] == 1


def test_replace_deletes_only_that_sources_missing_wells_and_only_after_a_clean_file(platform):
    platform.load("API\n3305300001\n3305300002\n", source="s")
    platform.load("API\n3305300003\n", source="other")

    assert platform.load("API\n3305300001\n3305300002,broken\n", source="s", replace=True)["deleted"] == 0
    assert platform.load("API\n", source="s", replace=True)["deleted"] == 0
    assert platform.load("API\n3305300001\n", source="s", replace=True)["deleted"] == 1
    assert [each["API10"] for each in platform.rows()] == ["3305300001", "3305300003"]


def test_as_of_orders_the_versions_of_a_list(platform):
    platform.load("API,Name\n3305300001,new\n", source="s", as_of=datetime(2024, 1, 1, tzinfo=UTC))

    assert platform.load("API,Name\n3305300001,old\n", source="s", as_of=datetime(2020, 1, 1, tzinfo=UTC))["stale"] == 1


def test_an_unknown_column_can_prove_the_order_of_dates(platform):
    unproven = platform.load("API,Spud\n3305300001,3/4/2020\n", source="a")
    platform.load("API,Spud,Filed\n3305300001,3/4/2020,27/4/2020\n", source="b")

    assert "--date-order" in unproven["warnings"][0]["reason"]
    assert platform.rows()[0]["SPUD_DATE"] == "2020-04-03"


def test_a_datum_column_sets_each_rows_crs(platform):
    report = platform.load(
        "API,Lat,Long,Projection\n3305300001,48,-103,NAD27\n3305300002,48,-103,WGS84\n3305300003,48,-103,local\n"
    )

    longitudes = [each.get("SURFACE_LONGITUDE") for each in platform.rows()]
    assert longitudes == [pytest.approx(-103.00045, abs=0.0002), -103, None]
    assert [each["column"] for each in report["warnings"]] == ["Projection"]


@pytest.mark.parametrize("name", ["\u22121", "兰甭窘黎", "Ã©", "Øst €"])
def test_valid_utf8_is_never_taken_for_another_encoding(platform, name):
    platform.load(f"Name\n{name}\n")

    assert platform.rows()[0]["WELL_NAME"] == name


def test_a_row_of_units_or_totals_is_not_a_well(platform):
    report = platform.load("API,Name,TD\n,,ft\n3305300001,A,100\nTotal,,100\n")

    assert ([each["line"] for each in report["rejects"]], len(platform.golden())) == ([2], 1)
    assert "line 4 was passed over as a total" in str(report["warnings"])


def test_a_placeholder_in_the_id_column_folds_no_rows_together(platform):
    assert platform.load("id,name\nN/A,C 1\nN/A,D 1\n")["new"] == 2


def test_a_well_takes_its_values_from_the_original_hole(platform):
    platform.load("API,Name\n" + "".join(f"3305300001{number:02}00,A 1 ST{number}\n" for number in range(6)))

    assert platform.rows()[0]["WELL_NAME"] == "A 1 ST0"


def test_one_sources_name_does_not_get_anothers_number(platform):
    platform.load("API,Name\n3305300001,SMITH 1H\n3305300002,BROWN\n", source="a")
    platform.load("API,Name,Number\n3305300001,JONES,7\n3305300002,BROWN,2\n", source="b")

    assert [(each["WELL_NAME"], each.get("WELL_NUMBER")) for each in platform.rows()] == [
        ("SMITH 1H", None),
        ("BROWN", "2"),
    ]
