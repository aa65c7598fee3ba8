import csv
import io
import json
import time
from contextlib import closing
from pathlib import Path

import httpx

from onewell.backends.sqlite.embedded import Embedded
from onewell.cli.demo.sample_wells import write_samples
from onewell.wells.counties import county_by_code
from tests.support.platform import merge_rules, raw, record

EXAMPLES = Path(__file__).parents[2] / "examples"


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_demo_shows_lineage_and_keeps_out_of_real_data(onewell):
    shown = onewell("demo")

    assert "became 200 golden wells with 220 wellbores" in shown
    assert "data.SpatialLocation: regulator > company" in shown
    assert "the demo's is .onewell-demo" in onewell("export", status=2)
    wells = rows(onewell("export", ONEWELL_DATA=".onewell-demo"))
    assert len(wells) == 200
    for well in (each for each in wells if each["API10"]):
        county = county_by_code(well["API10"][:5])
        assert county.name == well["COUNTY"]
        assert county.distance_km(float(well["SURFACE_LATITUDE"]), float(well["SURFACE_LONGITUDE"])) == 0
    cases = json.loads(onewell("cases", "--json", ONEWELL_DATA=".onewell-demo"))
    assert sorted(each["type"] for each in cases) == ["possible", "possible", "suspect", "suspect"]


def test_two_files_in_and_one_row_a_well_out(onewell):
    onewell("load", EXAMPLES / "state.csv", EXAMPLES / "vendor.csv")
    onewell("apply", EXAMPLES / "prefer-vendor.json", EXAMPLES / "vendor-source.json")

    wells = rows(onewell("export"))
    crosswalk = rows(onewell("export", "--crosswalk"))
    features = json.loads(onewell("export", "--format", "geojson"))["features"]
    records = [json.loads(line) for line in onewell("export", "--format", "jsonl").splitlines()]
    assert [(well["WELL_NAME"], well["CURRENT_OPERATOR"]) for well in wells] == [
        ("JUNIPER STATE 1", "SPECIMEN RESOURCES INC"),
        ("KESTREL FEDERAL 12-1H", "Sample Ridge Energy"),
        ("CURLEW 4-9H", "Example Basin Oil"),
    ]
    assert list(crosswalk[0]) == ["DATASOURCE", "CHOSEN_ID", "PROJECT_NAME", "MASTER_ID"]
    assert len(crosswalk) == 5
    ids = {well["MASTER_ID"] for well in wells}
    assert (
        ids
        == {row["MASTER_ID"] for row in crosswalk}
        == {each["id"] for each in features}
        == {each["id"] for each in records}
    )
    assert all(feature["geometry"]["coordinates"][0] < -100 for feature in features)


def test_explain_takes_an_id_an_api_number_or_a_name(onewell):
    onewell("load", EXAMPLES / "state.csv", EXAMPLES / "vendor.csv")
    id = rows(onewell("export"))[-1]["MASTER_ID"]

    for what in (id, "33-053-99999-00-00", "curlew 4-9h", "#4-9H Curlew", "curl"):
        assert json.loads(onewell("explain", what, "--json"))["results"][0]["masterId"] == id
    assert "vendor: #4-9H Curlew" in onewell("explain", "curlew", "4-9h")
    assert "no golden record" in onewell("explain", "nobody", status=2)


def test_the_exit_status_tells_rejected_rows_from_a_refused_file(onewell):
    onewell.write("a.csv", "API,Name\n3305300001,A\n=1+1,too,many\n")

    summary = json.loads(onewell("load", "a.csv", "--rejects", "bad.csv", "--json", status=1))
    refusal = onewell("load", "missing.csv", EXAMPLES / "state.csv", status=2)

    assert (summary["files"][0]["accepted"], summary["files"][0]["rejected"]) == (1, 1)
    assert [(row["LINE"], row["ROW"]) for row in rows((onewell.folder / "bad.csv").read_text())] == [
        ("3", "'=1+1,too,many")
    ]
    assert "missing.csv: refused" in refusal
    assert len(rows(onewell("export"))) == 4


def test_users_text_stays_text(onewell):
    onewell.write("a.csv", "API,Name,Operator,Lat,Long\n3305300001,=cmd(),[red]\x1b[2J,48,-103\n")
    onewell("load", "a.csv")

    [well] = rows(onewell("export"))
    assert (well["WELL_NAME"], well["SURFACE_LONGITUDE"]) == ("'=cmd()", "-103")
    assert "[red]\\x1b[2J" in onewell("explain", "3305300001")


def test_records_load_from_json_lines_once_and_a_bad_line_fails_alone(onewell):
    nameless = {**record("b", "B", FacilityID="1"), "id": None}
    lines = [
        json.dumps(record("a", "A", FacilityID="1")),
        "{",
        json.dumps({**raw("x"), "data": {}}),
        json.dumps(nameless),
    ]
    onewell.write("records.jsonl", "\n".join(lines))

    first, second = (json.loads(onewell("load", "records.jsonl", "--json", status=1))["files"][0] for _ in range(2))

    assert ([each["line"] for each in first["rejects"]], first["new"], second["unchanged"]) == ([2, 3], 2, 2)
    assert len(rows(onewell("export", "--entity", "wellbore"))) == 1


def test_apply_saves_nothing_if_one_document_is_bad(onewell):
    good = merge_rules(("data.*", ["a"]))
    onewell.write("rules.json", json.dumps([good, merge_rules(("data.*", []))]))

    assert "rules.json[1], mergeRules[0].rules[0].priorities: must not be empty" in onewell(
        "apply", "rules.json", status=2
    )
    assert onewell("apply", onewell.write("good.json", json.dumps(good))).endswith(": saved\n")
    assert onewell("apply", "good.json").endswith(": unchanged\n")


def test_commands_work_beside_a_server_and_through_it(onewell):
    with onewell.serving() as url:
        key = onewell("key", "create", "--role", "admin").removesuffix("\n")
        remote = {"ONEWELL_URL": url, "ONEWELL_KEY": key, "ONEWELL_DATA": "unused"}
        onewell("load", EXAMPLES / "state.csv", EXAMPLES / "vendor.csv")

        assert httpx.get(f"{url}/health").status_code == 200
        assert httpx.get(f"{url}/api/wells/v1/export").status_code == 401
        assert "applied to 10 records" in onewell("apply", EXAMPLES / "prefer-vendor.json", **remote)
        assert onewell("export", **remote) == onewell("export")
        assert onewell("export", "--crosswalk", **remote) == onewell("export", "--crosswalk")
        assert onewell("explain", "curlew", **remote) == onewell("explain", "curlew")
        assert "mergeRules: must not be empty" in onewell(
            "apply", onewell.write("bad.json", json.dumps(merge_rules())), status=2, **remote
        )
        onewell("key", "revoke", onewell("key", "list").split()[0])
        assert "send a valid key" in onewell("export", status=2, **remote)
    assert not (onewell.folder / "unused").exists()


def test_a_load_killed_in_mid_flight_is_finished_by_the_next_command(onewell):
    files = write_samples(onewell.folder / "in", count=1500)
    onewell("load", *files, ONEWELL_DATA="undisturbed")

    with closing(Embedded(onewell.folder / ".onewell")) as watcher, onewell.start("load", *files) as load:
        deadline = time.monotonic() + 60
        while watcher.queues.waiting().get("jobs") != 2:
            assert load.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.01)
        load.kill()
        load.communicate()
        assert watcher.queues.waiting()

    def values(**environment):
        return [
            {**row, **dict.fromkeys(["MASTER_ID", "CHOSEN_ID", "__UPDATED_AT", "__CREATED_AT"])}
            for row in rows(onewell("export", **environment))
        ]

    assert values() == values(ONEWELL_DATA="undisturbed")


def test_a_mapping_is_tried_and_then_a_records_journey_is_shown(onewell):
    mapping = EXAMPLES / "norway" / "mapping.json"
    data = {"source": "s", "wlbNpdidWellbore": "1", "wlbWellboreName": "1/2-1"}
    onewell.write("raw.json", json.dumps(raw("w1", kind="sodir:factpages:wellbore:1.0.0", **data)))
    onewell.write("schema.json", json.dumps({"properties": {"data": {"required": ["WellID"]}}}))

    assert (
        json.loads(onewell("map", mapping, "raw.json", "--schema", "schema.json", status=1))["data"]["FacilityName"]
        == "1/2-1"
    )
    assert not (onewell.folder / ".onewell").exists()

    onewell("apply", mapping)
    correlation_id = json.loads(onewell("load", "raw.json", "--json"))["correlationId"]
    journey = onewell("status", "main:well:w1")
    assert [line.split()[2] for line in journey.splitlines()] == ["STORAGE_SYNC", *["WKS_SYNC"] * 2, *["WKE_SYNC"] * 2]
    assert journey == onewell("status", correlation_id) == onewell("status", journey.splitlines()[-1].split()[4])


def test_the_files_of_one_source_are_one_list_in_either_order(onewell):
    files = [onewell.write("p1.csv", "api,name\n3305300001,A\n"), onewell.write("p2.csv", "api,td\n3305300001,900\n")]

    onewell("load", *files, "--source", "s")
    again = json.loads(onewell("load", *files[::-1], "--source", "s", "--json"))

    assert [(row["WELL_NAME"], row["MEASURED_DEPTH"]) for row in rows(onewell("export"))] == [("A", "900")]
    assert sum(file["unchanged"] for file in again["files"]) == 1
    assert "did you mean 's'?" in onewell("prefer", "S", status=2)


def test_prefer_refuses_a_mistyped_entity(onewell):
    onewell("load", onewell.write("state.csv", "API,Name\n3305300001,A\n"))

    assert "did you mean 'Well'" in onewell("prefer", "state", "--entity", "Wel", status=2)
    assert "master-data--Wellbore" in onewell("prefer", "state", "--entity", "WELLBORE")
