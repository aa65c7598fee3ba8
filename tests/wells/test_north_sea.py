import csv

import pytest

from onewell.wells.north_sea import dutch_name, norwegian_name


def contributors(platform, entity):
    return sorted(len(each["ancestry"]["parents"]) for each in platform.golden(entity))


@pytest.mark.parametrize(
    ("text", "wellbore"),
    [
        ("NO_6608_10-F-2_H", "NO 6608/10-F-2 H"),
        ("6608/10-F-2 H", "NO 6608/10-F-2 H"),
        ("no 31/2-e-5by3h", "NO 31/2-E-5 BY 3 H"),
        ("1/12-1", "NO 1/12-1"),
        ("11/2-1 T2", "NO 11/2-1 T 2"),
        ("211/18-1", None),
        ("12-1H", None),
    ],
)
def test_a_norwegian_name_has_one_form(text, wellbore):
    assert getattr(norwegian_name(text), "wellbore", None) == wellbore


def test_a_dutch_sidetrack_belongs_to_its_well():
    assert dutch_name("Naaldwijk-GT-02-SIDETRACK1") == ("NL NAALDWIJK-GT-02", "S1")
    assert dutch_name("NLW-GT-2-S1") == ("NL NLW-GT-02", "S1")


def test_norwegian_wellbores_share_a_well_and_neighbours_on_a_platform_do_not(platform):
    names = ["2/7-A-4", "2/7-A-4 A", "2/7-A-14"]
    platform.load(
        "NPDID,Name,Lat,Long\n" + "".join(f"{n},{name},56.37,3.26\n" for n, name in enumerate(names, 1)), source="a"
    )
    platform.load("Name\nNO_2_7-A-4_A\n", source="b")
    platform.load("NPDID\n3\n", source="c")

    assert (contributors(platform, "Well"), contributors(platform, "Wellbore")) == ([2, 3], [1, 2, 2])


def test_a_british_well_is_not_the_norwegian_one_of_its_name(platform):
    platform.load("Name,Lat,Long\n16/7-1,58.4,2.1\n", source="norway")
    platform.load("Name,Lat,Long\n16/7-1,58.7,1.3\n", source="by position")
    platform.load("Name,Country\n16/7-1,UK\n", source="by country")

    assert contributors(platform, "Well") == [1, 2]


def test_dutch_boreholes_match_by_name_code_or_number_and_never_across_schemes(platform):
    nlog = "Boorgatnaam,Boorgatcode,UWI\nNAALDWIJK-GT-02,NLW-GT-02,5898\nNAALDWIJK-GT-02-SIDETRACK1,NLW-GT-02-S1,5899\n"

    assert platform.load(nlog, source="a")["warnings"] == []
    platform.load("Name,Country\nNLW-GT-02-S1,NL\n", source="b")
    platform.load("NPDID\n5899\n", source="c")

    assert (contributors(platform, "Well"), contributors(platform, "Wellbore")) == ([1, 3], [1, 1, 2])


def test_real_norwegian_names_give_the_wells_that_the_directorate_names(real_data):
    with (real_data / "osdu" / "npd" / "wellbore_exploration_2023-07-05.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))

    found = [
        norwegian_name(row["wlbWellboreName"], (float(row["wlbNsDecDeg"]), float(row["wlbEwDesDeg"]))) for row in rows
    ]

    assert [each.well for each in found] == [f"NO {row['wlbWell']}" for row in rows]
    assert len(set(found)) == len(rows)


def test_a_projected_position_is_converted_and_one_in_degrees_is_not_taken_for_it(platform):
    platform.apply({"source": "s", "crs": "EPSG:32631"})

    report = platform.load("Name,Northing,Easting\nA,6317385.9,500000\nB,57,3\nC,500000,6317385.9\n", source="s")

    [located] = [row for row in platform.rows() if "SURFACE_LATITUDE" in row]
    assert (located["SURFACE_LATITUDE"], located["SURFACE_LONGITUDE"]) == pytest.approx((57, 3), abs=1e-5)
    assert [each["rows"] for each in report["warnings"] if "lies outside" in each["reason"]] == [2]


def test_a_british_name_is_not_made_into_a_norwegian_id(platform):
    platform.load("Name,Lat,Long\n1/04- 1,60.96,-0.30\n2/7-A-4,56.37,3.26\n")

    assert sorted(row["CHOSEN_ID"].startswith("NO ") for row in platform.rows()) == [False, True]
