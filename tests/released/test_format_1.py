"""Data written by commit 5e626e3 opens whole, and work goes on from it.

The files in `format_1/` are never written again: if a test here fails, users' data would fail too. The tests use only
the command and the HTTP API, and set the clock, so that nothing expires or falls late unless they say so.
"""

import json
import sqlite3
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.metadata import entry_points

import pytest

from tests.released.answers import FORMAT_1, answer, clock_at, differences, read_json, serving, without_chance
from tests.released.changed import without_changes
from tests.released.clock.sitecustomize import shift
from tests.released.upgraded import as_released

RELEASED = read_json("answers.json.xz")
TOPICS, NAMED, FILES = RELEASED["topics"], RELEASED["named"], RELEASED["files"]
BACKUP = FORMAT_1 / "backup.gz"

MASTERING, WELLS, DATASETS = "/data-mastering/v1", "/api/wells/v1", "/api/dataset/v1"
RECORDS = "/api/storage/v2/records"

# The release hid a well from outsiders once a restricted source named it. They now get it without that source.
SHARED_WELL = "main:master-data--Well:wke-2cf9c961c1a2c51d9a0fa85910e4b3f1"
SHARED_WELLBORE = "main:master-data--Wellbore:wke-e89e17f75a6868521cb1b3ddacc3d787"
NOW_SHOWN = [
    {"method": "GET", "path": path, "caller": "outsider"}
    for path in (f"{WELLS}/export?entity=Well", f"{RECORDS}/{SHARED_WELL}", f"{RECORDS}/{SHARED_WELLBORE}")
]


@pytest.fixture(autouse=True)
def set_clock(monkeypatch):
    def to(moment):
        for name, value in clock_at(moment).items():
            monkeypatch.setenv(name, value)

    monkeypatch.setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
    to(RELEASED["askedAt"])
    return to


def unpack(name, onewell):
    with tarfile.open(FORMAT_1 / name) as archive:
        archive.extractall(onewell.folder, filter="data")


def assert_answered(ask, answers):
    def reply_to(question, then):
        def read_version(id, version):
            asker = {name: question[name] for name in ("caller", "partition") if name in question}
            return ask({"method": "GET", "path": f"{RECORDS}/{id}/{version}", **asker}).get("body")

        return without_changes(then, as_released(then, ask(question), read_version))

    wrong = [
        f"{each['question']}: {difference}"
        for each in answers
        for difference in differences(each["answer"], reply_to(each["question"], each["answer"]))
    ]
    assert not wrong, "\n".join([f"{len(wrong)} differences, such as:", *wrong[:20]])


def about(*topics):
    return [each for topic in topics for each in TOPICS[topic] if each["question"] not in NOW_SHOWN]


def all_but(*topics):
    return about(*(topic for topic in TOPICS if topic not in topics))


def assert_sound(onewell):
    assert json.loads(onewell("verify", "--json"))["faults"] == []


def start_load(http, name, text, source=None, **options):
    files = [{"name": name, "size": len(text.encode()), "source": source}]
    made = http("POST", f"{WELLS}/loads", {"files": files})
    http.upload(made["uploads"][0]["url"], text)
    http("POST", f"{WELLS}/loads/{made['id']}/start", options)


def wells(http):
    """The company's rows of the export, by API number or else by name."""
    rows = http.ask({"method": "GET", "path": f"{WELLS}/export?format=csv"})["body"]["text"]
    return {row["API10"] or row["WELL_NAME"]: row for row in rows if not row["PROJECT_NAME"]}


@pytest.fixture
def http(onewell):
    unpack("folder.tar.xz", onewell)
    with serving(onewell, RELEASED["keys"]) as server:
        yield server


@pytest.fixture
def settle(onewell):
    """Any command finishes the queued work."""
    return lambda: onewell("cases")


def test_a_released_folder_gives_the_same_answers_to_the_same_keys(onewell, http):
    assert_answered(http.ask, all_but())
    assert_sound(onewell)

    then, now = (text.splitlines() for text in (RELEASED["keyList"], onewell("key", "list")))
    assert all(set(old.split()) <= set(new.split()) for old, new in zip(then, now, strict=True))


def test_an_upgrade_that_was_only_queued_is_finished_by_the_next_command_and_is_then_over(onewell):
    unpack("folder.tar.xz", onewell)
    onewell("key", "list")

    with closing(sqlite3.connect(onewell.folder / ".onewell/onewell.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
    with onewell.start("export") as upgrading:
        exported, progress = upgrading.communicate()

    assert "Upgrading main" in progress
    assert_sound(onewell)
    assert "up to date" in onewell("upgrade")
    assert onewell("export") == exported


def test_an_outsider_gains_the_well_that_a_restricted_source_shares_and_nothing_of_that_source(http):
    [then] = (each["answer"]["body"]["results"] for each in TOPICS["access"] if each["question"] == NOW_SHOWN[0])

    export, well, wellbore = (http.ask(question)["body"] for question in NOW_SHOWN)

    def read_version(id, version):
        return http("GET", f"{RECORDS}/{id}/{version}", caller="outsider")

    others = as_released(then, [each for each in export["results"] if each != well], read_version)
    assert list(differences(then, without_changes(then, others))) == []
    assert well in export["results"]
    for record in (well, wellbore):
        assert (record["data"]["Source"], len(record["ancestry"]["parents"])) == ("state", 1)
        assert not any(trace in json.dumps(record).lower() for trace in ("partner", "hollow", "19999"))


def test_a_released_backup_gives_the_same_answers_in_a_new_folder(onewell):
    def new_key(name):
        return name, onewell("key", "create", *RELEASED["keyOptions"][name]).strip()

    onewell("restore", BACKUP)  # It ends by verifying, and fails if that finds anything.

    with ThreadPoolExecutor() as pool:
        keys = dict(pool.map(new_key, ("admin", "insider", "outsider")))
    with serving(onewell, {**keys, "revoked": RELEASED["keys"]["revoked"]}) as http:
        assert_answered(http.ask, all_but("loads"))


def test_a_released_backup_gives_the_same_answers_on_a_stack(request, stack, monkeypatch, capsys):
    def onewell(*arguments):
        """In this process, where the stack is."""
        monkeypatch.setattr(sys, "argv", ["onewell", *map(str, arguments), "--stack", "onewell"])
        with pytest.raises(SystemExit) as stopped:
            entry_points(group="console_scripts")["onewell"].load()()
        assert not stopped.value.code, capsys.readouterr()
        return capsys.readouterr().out

    def ask(question):
        return answer(*stack.http(question["method"], question["path"], question.get("body"), key)[:2])

    request.addfinalizer(shift(int(clock_at(RELEASED["askedAt"])["CLOCK_SHIFT_SECONDS"])))
    onewell("restore", BACKUP)
    key = onewell("key", "create", *RELEASED["keyOptions"]["admin"]).strip()

    assert_answered(ask, [TOPICS["exports"][0], *about("large records", "stewardship", "settings")])


def test_only_loads_jobs_and_statuses_are_gone_from_a_released_folder_years_later(onewell, set_clock):
    set_clock("2036-12-02T13:00Z")
    unpack("folder.tar.xz", onewell)
    onewell("deliveries")

    with serving(onewell, RELEASED["keys"]) as http:
        assert_answered(http.ask, all_but("loads", "jobs and statuses", "open deliveries"))
        assert http("GET", f"{WELLS}/loads")["results"] == []
        assert http("GET", f"{DATASETS}/delivery/ACME.GAS.TTF:2026-12-02")["status"] == "missing"


def test_sending_a_released_folder_the_same_things_again_changes_nothing(http, settle):
    applied = http("POST", f"{WELLS}/apply", RELEASED["documents"])["results"]
    events = [{"relative": tenor, "PRICE": price} for tenor, price in (("M01", 0), ("M02", 47.9), ("Q01", 45))]
    http("POST", f"{DATASETS}/delivery/ACME.GAS.NBP:2026-12-01", {"id": "run-1", "events": events})
    start_load(http, "state.csv", FILES["state.csv"], "state", asOf="2026-12-01", replace=True)
    start_load(http, "vendor.csv", FILES["vendor.csv"], "vendor", asOf="2026-11-15")
    start_load(http, "headers.csv", FILES["headers.csv"])
    # These rows are older than those stored, and one of them has since been deleted.
    start_load(http, "headers-november.csv", FILES["headers-november.csv"])
    settle()

    assert not any(each["changed"] for each in applied)
    assert [each["state"] for each in http("GET", f"{WELLS}/loads")["results"][:4]] == ["done"] * 4
    assert_answered(http.ask, about("exports", "records", "versions", "stewardship", "datasets"))


def test_work_goes_on_in_a_released_folder(onewell, http, settle):
    before = wells(http)
    juniper = f"{RECORDS}/versions/{before['3305399991']['MASTER_ID']}"
    versions = http("GET", juniper)["versions"]

    changed = FILES["state.csv"].replace("JUNIPER STATE 1,", "JUNIPER STATE 1R,")
    onewell("load", onewell.write("state.csv", changed), "--source", "state")
    well = wells(http)["3305399991"]
    assert (well["MASTER_ID"], well["WELL_NAME"], well["SPUD_DATE"]) == (
        before["3305399991"]["MASTER_ID"],
        "JUNIPER STATE 1R",
        "1984-07-01",
    )
    assert http("GET", juniper)["versions"][:-1] == versions

    for decision in ("override", "same", "different"):
        http("DELETE", f"{MASTERING}/decisions/{NAMED[decision]}", caller="insider")
    awaited = {**http("GET", f"{RECORDS}/main:wellbore:orphan"), "id": "main:wellbore:awaited", "data": {"number": "7"}}
    http("PUT", RECORDS, [{name: awaited[name] for name in ("id", "kind", "acl", "legal", "data")}])
    http("POST", f"{WELLS}/loads/{NAMED['waiting load']}/start", {}, caller="insider")
    settle()

    after = wells(http)
    assert after["3305399991"]["SPUD_DATE"] == "1984-06-23"
    assert (after.keys() - before.keys(), before.keys() - after.keys()) == ({"Old Bjørnstad 7"}, {"#4-9H Curlew"})
    bores = {each["data"].get("FacilityID"): each for each in http("GET", f"{WELLS}/export?entity=Wellbore")["results"]}
    assert bores["9"]["data"]["KickOffWellbore"].rstrip(":") == bores["7"]["id"]
    assert http("GET", f"{WELLS}/loads/{NAMED['waiting load']}")["state"] == "done"

    correction = {"id": "run-4", "events": [{"relative": "M01", "PRICE": 49}]}
    delivery = f"{DATASETS}/delivery/ACME.GAS.NBP:2026-12-02"
    assert http("GET", delivery)["qualityStatus"] == "warning"
    assert http("POST", delivery, correction)["qualityStatus"] == "valid"
    assert_sound(onewell)


def test_work_that_the_release_left_queued_is_finished(onewell, settle):
    left = read_json("interrupted.json.xz")
    unpack("interrupted.tar.xz", onewell)
    for each in left["answers"]:  # The upgrade changes the same wells as these jobs, and either may come first.
        if "/jobs/" in each["question"]["path"]:
            each["answer"].get("body", {}).pop("mastersChanged", None)
        if each["question"].get("partition") == "killed-mastering" and "/export" in each["question"]["path"]:
            # A golden record that the release made in two steps may now be made in one, and so never be modified.
            for record in each["answer"]["body"]["results"]:
                record.pop("modifyUser", None)

    settle()

    with serving(onewell, left["keys"]) as http:
        assert_answered(lambda question: without_chance(http.ask(question)), left["answers"])
    onewell("dead-letters")
    assert_sound(onewell)


def test_an_answer_may_gain_fields_but_lose_or_change_nothing():
    then = {"wells": [{"id": "a", "live": True}]}

    assert not list(differences(then, {"wells": [{"id": "a", "live": True, "new": 1}], "count": 1}))
    for wells in ([], then["wells"] * 2, [{"id": "a"}], [{"id": "b", "live": True}], [{"id": "a", "live": 1}], None):
        assert list(differences(then, {"wells": wells}))
