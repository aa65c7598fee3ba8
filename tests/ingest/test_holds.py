"""A load that would take much from a source's wells is held, by every way in."""

import json

import pytest

from onewell.ingest import partitioner
from tests.ingest.lists import as_csv, master_ids, wells
from tests.ingest.test_loads import LOADS, run, sent
from tests.support.platform import header_row, table

WHOLE = wells(40)
LOST_DIGITS = [{**row, "API": "3.30531E+13"} for row in WHOLE]
SLIPS = {
    "cut off": (as_csv(WHOLE[:3]), {"replace": True}, "would delete 37"),
    "lost digits": (as_csv(LOST_DIGITS), {}, "take the API number or UWI from 40"),
    "lost digits, replacing": (as_csv(LOST_DIGITS), {"replace": True}, "would take the API number or UWI from 40"),
    "lost digits and other names": (
        as_csv([{**row, "Name": f"X{row['Name']}", "Lat": "48.9"} for row in LOST_DIGITS]),
        {},
        "take the API number or UWI from 40",
    ),
    "no API column": (as_csv(WHOLE, without=["API"]), {}, "take the API number or UWI from 40"),
    "no positions": (as_csv(WHOLE, without=["Lat", "Long"]), {}, "blank SURFACE_LATITUDE in 40"),
    "positions of zero": (as_csv([{**row, "Lat": "0"} for row in WHOLE]), {}, "blank SURFACE_LATITUDE in 40"),
}


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(partitioner, "IDS_PER_MESSAGE", 15)


def load(client, content, **options):
    return run(client, sent(client, content, source="state"), **options)


def alerts(client):
    found = client.http("GET", "/api/dataset/v1/alert").body
    return [(each["status"], each["message"]) for each in found if each["kind"] == "held"]


@pytest.mark.parametrize(("content", "options", "effect"), SLIPS.values(), ids=SLIPS)
def test_a_slip_is_held_with_its_numbers_and_stores_nothing(platform, content, options, effect):
    load(platform, as_csv(WHOLE))
    before, changes = platform.golden(), len(platform.published["record-changes"])

    held = load(platform, content, **options)

    [hold] = held["holds"]
    assert (held["state"], hold["source"], hold["wells"]) == ("held", "state", 40)
    assert effect in hold["message"]
    assert (platform.golden(), len(platform.published["record-changes"])) == (before, changes)
    assert load(platform, as_csv(wells(1, 41)), asOf="2020-01-01")["files"][0]["new"] == 1


@pytest.mark.parametrize(
    ("stored", "dropped", "state"), [(20, 10, "done"), (20, 11, "held"), (110, 11, "done"), (109, 11, "held")]
)
def test_a_loss_is_too_much_above_ten_wells_and_a_tenth(platform, stored, dropped, state):
    load(platform, as_csv(wells(stored)))

    assert load(platform, as_csv(wells(stored - dropped)), replace=True)["state"] == state


def test_other_wells_under_the_same_row_numbers_are_held_but_renamed_or_moved_ones_are_not(platform):
    def numbered(name, latitude):
        return "id,Name,Lat,Long\n" + "".join(f"{n},{name} {n},{latitude},-103.{n}\n" for n in range(1, 13))

    assert [load(platform, numbered(*each))["state"] for each in (("A", 47.5), ("B", 47.5), ("B", 47.6))] == [
        "done"
    ] * 3
    [hold] = load(platform, numbered("C", 48.5))["holds"]

    assert (hold["identifiersLost"], hold["blanked"]) == (12, {})
    assert hold["message"].endswith("would overwrite 12 with other wells that have the same ids")


def test_the_tenth_is_of_the_sources_live_wells_and_not_of_the_file(platform):
    load(platform, as_csv(wells(130)))
    assert load(platform, as_csv(wells(12), without=["Operator"]))["state"] == "done"

    load(platform, as_csv(wells(30)), replace=True, confirm=True)
    assert load(platform, as_csv(wells(12), without=["Operator"]))["state"] == "held"


def test_a_held_load_goes_ahead_once_approved_and_keeps_its_golden_ids(platform):
    load(platform, as_csv(WHOLE))
    before = master_ids(platform)
    held = load(platform, as_csv(LOST_DIGITS[:25]), replace=True)

    assert platform.http("POST", f"{LOADS}/{held['id']}/approve").status == 202
    platform.settle()

    done = platform.http("GET", f"{LOADS}/{held['id']}").body
    assert (done["state"], done["files"][0]["updated"], done["files"][0]["deleted"]) == ("done", 25, 15)
    assert master_ids(platform) == {row["Name"]: before[row["Name"]] for row in WHOLE[:25]}
    assert platform.http("POST", f"{LOADS}/{held['id']}/discard").status == 409
    assert platform.backend.files.names("loads") == []


def test_a_discarded_load_cannot_be_approved_and_only_its_sender_decides(platform):
    load(platform, as_csv(WHOLE))
    url = f"{LOADS}/{load(platform, as_csv(WHOLE[:1]), replace=True)['id']}"

    assert platform.http("POST", f"{url}/approve", key=platform.key("editor")).status == 404
    assert platform.http("POST", f"{url}/discard").body["state"] == "discarded"
    platform.settle()

    assert platform.http("POST", f"{url}/approve").status == 409
    assert (len(platform.golden()), platform.backend.files.names("loads")) == (40, [])


def test_explicit_deletes_and_stale_rows_are_no_loss_but_blanked_well_headers_are(platform):
    def rows(at, **columns):
        return table(*(header_row(str(number), at=at, **columns) for number in range(20)))

    load(platform, rows("2024-02-01", WELL_NAME="A", FIELD="F"))

    assert load(platform, rows("2024-01-01", WELL_NAME="A"))["state"] == "done"
    assert load(platform, rows("2024-03-01", WELL_NAME="A"))["holds"][0]["blanked"] == {"FIELD": 20}
    assert load(platform, rows("2024-03-01", deleted="true"))["files"][0]["deleted"] == 20


def test_a_dropped_file_waits_for_approval_under_an_alert(stack):
    stack.drop("state/a.csv", ("API,Field\n" + "".join(f"{row['API']},F\n" for row in WHOLE[:11])).encode())
    stack.settle()
    stack.drop("state/b.csv", as_csv(WHOLE[:11], without=["Name", "Operator", "Lat", "Long"]).encode())
    stack.settle()
    held = stack.http("GET", LOADS).body["results"][0]

    [(status, message)] = alerts(stack)
    assert (held["state"], status) == ("held", "open")
    assert all(part in message for part in ("state/b.csv", held["id"], "blank FIELD in 11"))
    assert all("FIELD" in row for row in stack.rows())

    stack.http("POST", f"{LOADS}/{held['id']}/approve")
    stack.settle()
    assert [status for status, _ in alerts(stack)] == ["closed"]
    assert not any("FIELD" in row for row in stack.rows())


def test_the_command_says_what_would_happen_and_goes_ahead_with_yes(onewell):
    onewell("load", onewell.write("state.csv", as_csv(WHOLE)))
    cut = ("load", onewell.write("cut.csv", as_csv(WHOLE[:2])), "--source", "state", "--replace")

    assert "would be held" in onewell(*cut, "--dry-run")
    said = onewell(*cut, status=2)
    assert "Of the 40 wells of the source 'state', this load would delete 38." in said
    assert "--yes" in said
    assert len(onewell("export").splitlines()) == 41
    assert json.loads(onewell(*cut, "--yes", "--json"))["files"][0]["deleted"] == 38


def test_a_dry_run_foretells_the_report_of_the_load(platform):
    load(platform, as_csv(WHOLE[:8]))
    changed = [{**WHOLE[0], "Lat": "north"}, {**WHOLE[1], "API": "33053"}, *WHOLE[2:5], *wells(2, 50)]
    urls = [
        sent(platform, as_csv(changed) + extra, source="state")
        for extra in ("3305300070,too,many,fields,in,this,row\n", "")
    ]
    fields = ("rows", "new", "updated", "unchanged", "deleted", "rejected", "rejects", "warnings")

    for url in urls:
        before = platform.golden()
        foretold = run(platform, url, dryRun=True, replace=True)["files"][0]
        assert platform.golden() == before
        done = run(platform, url, replace=True)["files"][0]

        assert {name: foretold[name] for name in fields} == {name: done[name] for name in fields}
        assert done["warnings"]
    assert done["deleted"] == 3
