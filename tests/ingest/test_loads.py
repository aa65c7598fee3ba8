"""Loads over HTTP and from S3, in parts, on both backends."""

import csv
import io
import json
import os
import random
from contextlib import closing, suppress
from urllib.parse import parse_qs, unquote, urlsplit

import httpx
import psutil
import pytest

from onewell.core import external_sort
from onewell.ingest import partitioner
from onewell.worker import consume
from tests.support.interleaving import Killed, dying_after
from tests.support.platform import OPERATOR, Platform, raw

LOADS = "/api/wells/v1/loads"
WELLS = "API,Name\n3305300003,C\n3305300001,A\nbroken\n3305300002,B\n3305300001,\n"
OTHERS = ["data.others@main.onewell.local"]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(partitioner, "IDS_PER_MESSAGE", 1)
    monkeypatch.setattr(external_sort, "_RUN_BYTES", 500)


@pytest.fixture(params=["platform", "stack"])
def client(request):
    return request.getfixturevalue(request.param)


def name_in(url):
    return unquote(urlsplit(url).path).removeprefix("/files/").lstrip("/")


def sent(client, content, key=None, **file):
    answer = client.http("POST", LOADS, {"files": [{"name": "a.csv", "size": len(content), **file}]}, key)
    client.backend.files.put(name_in(answer.body["uploads"][0]["url"]), content.encode())
    return f"{LOADS}/{answer.body['id']}"


def run(client, load, key=None, **options):
    assert client.http("POST", f"{load}/start", options, key).status == 202
    client.settle()
    return client.http("GET", load, key=key).body


def test_a_file_is_checked_corrected_and_then_loaded_in_parts(client):
    load = sent(client, WELLS.replace("API", "Permit").replace("Name", "Title"), source="state")

    unknown = run(client, load, dryRun=True)
    checked = run(client, load, dryRun=True, columns={"API": "Permit"})
    assert (unknown["state"], unknown["files"][0]["headers"]) == ("checked", ["Permit", "Title"])
    assert (checked["files"][0]["unrecognised"], client.services.source_registry.all()) == (["Title"], {})

    done = run(client, load, columns={"API": "Permit", "WELL_NAME": "Title"})
    [file] = done["files"]
    assert (done["state"], done["rowsDone"], file["new"], file["repeats"], file["rejected"]) == ("done", 5, 3, 1, 1)
    assert [row["WELL_NAME"] for row in client.rows()] == ["A", "B", "C"]
    rejects = csv.DictReader(io.StringIO(client.backend.files.get(name_in(done["rejectsUrl"])).decode()))
    assert [(row["LINE"], row["ROW"]) for row in rejects] == [("4", "broken")]
    assert client.http("POST", f"{load}/start", {}).status == 409
    assert client.backend.files.names("loads") == []


def test_a_link_on_aws_is_for_one_size_and_an_hour(stack):
    [upload] = stack.http("POST", LOADS, {"files": [{"name": "a.csv", "size": 9}]}).body["uploads"]

    query = parse_qs(urlsplit(upload["url"]).query)
    assert upload["url"].startswith(stack.backend.environment["ONEWELL_UPLOAD_ORIGIN"] + "/loads/main/")
    assert (query["X-Amz-SignedHeaders"], query["X-Amz-Expires"]) == (["content-length;host"], ["3600"])


def test_a_file_that_was_never_sent_is_refused(client):
    id = client.http("POST", LOADS, {"files": [{"name": "a.csv", "size": 9}]}).body["id"]

    assert "there is no file" in run(client, f"{LOADS}/{id}")["files"][0]["refused"]


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("", {"files": [{"name": "a", "size": 3 * 1024**3}]}, "files[0].size: unpacked, the file is larger"),
        ("", {"files": [{"name": "a", "source": " "}]}, "files[0].source"),
        ("/x/start", {"columns": {"WEL_NAME": "a"}}, "did you mean 'WELL_NAME'"),
        ("/x/start", {"asOf": "soon"}, "asOf: not a date"),
    ],
)
def test_a_bad_request_names_its_field(platform, path, body, message):
    answer = platform.http("POST", LOADS + path, body)

    assert (answer.status, message in answer.body["message"]) == (400, True)


def test_a_load_is_seen_by_its_sender_and_admins_alone(platform):
    sender, other = platform.key("editor"), platform.key("editor")
    load = sent(platform, WELLS, sender)

    assert [platform.http("GET", load, key=key).status for key in (sender, None, other)] == [200, 200, 404]
    assert [len(platform.http("GET", LOADS, key=key).body["results"]) for key in (sender, None, other)] == [1, 1, 0]
    assert platform.http("POST", f"{load}/start", {}, other).status == 404


def test_an_editor_loads_only_what_they_own(platform):
    platform.apply({"source": "secret", "acl": {"viewers": OTHERS, "owners": OTHERS}})
    platform.put({**raw("w1", name="A"), "acl": {"viewers": OTHERS, "owners": OTHERS}})
    key = platform.key("editor")

    wells = run(platform, sent(platform, WELLS, key, source="secret"), key)
    records = run(platform, sent(platform, json.dumps(raw("w1", name="B")), key), key)

    assert "no group that owns the source 'secret'" in wells["files"][0]["refused"]
    assert "no group that owns" in records["files"][0]["rejects"][0]["reason"]


def test_a_server_shares_a_long_load_with_other_processes_and_takes_them_along_when_it_stops(onewell):
    rows = (f"33053{number:05},LEASE {number}\n" for number in range(1, 3501))
    onewell.write("many.csv", "".join(["API,Name\n", *rows]))
    earlier = set(psutil.Process().children(recursive=True))
    with onewell.serving() as url:
        key = onewell("key", "create", "--role", "editor").strip()

        assert "3,500 new" in onewell("load", "many.csv", ONEWELL_URL=url, ONEWELL_KEY=key)
        started = set(psutil.Process().children(recursive=True)) - earlier

    assert len(started) == min(os.cpu_count(), 3)
    assert not any(process.is_running() for process in started)
    assert len(onewell("export").splitlines()) == 3501


def test_the_command_sends_files_to_a_server_and_fetches_the_rejects(onewell):
    onewell.write("a b+c.csv", WELLS)
    with onewell.serving() as url:
        key = onewell("key", "create", "--role", "editor").strip()
        remote = {"ONEWELL_URL": url, "ONEWELL_KEY": key, "ONEWELL_DATA": "unused"}

        assert "dry run" in onewell("load", "a b+c.csv", "--dry-run", status=1, **remote)
        assert "3 new" in onewell("load", "a b+c.csv", "--rejects", "bad.csv", status=1, **remote)
        assert "broken" in (onewell.folder / "bad.csv").read_text()

        files = {"files": [{"name": "a.csv", "size": 3}]}
        link = httpx.post(url + LOADS, json=files, headers={"Authorization": f"Bearer {key}"}).json()["uploads"][0][
            "url"
        ]
        tries = [(link, b"four"), (link.replace("upload-0", "upload-1"), b"abc"), (link.partition("?")[0], b"abc")]
        assert [httpx.put(url + each, content=content).status_code for each, content in tries] == [403] * 3
        assert (httpx.put(url + link, content=b"abc").status_code, httpx.get(url + link).status_code) == (200, 403)


def test_a_drop_is_one_load_however_often_s3_tells_of_it(stack):
    event = stack.drop("main/state a+b/Øst 100%.csv", WELLS.encode())
    stack.deliver(event)
    stack.drop("a/b/c/d.csv", WELLS.encode())
    stack.settle()

    misplaced, load = stack.http("GET", LOADS).body["results"]
    assert (load["files"][0]["file"], load["files"][0]["sources"]) == ("Øst 100%.csv", ["state a+b"])
    assert "the key must be" in misplaced["files"][0]["refused"]
    assert len(stack.golden()) == 3


@pytest.mark.parametrize("seed", range(12))
def test_messages_repeated_shuffled_and_killed_at_any_call_end_the_same(tmp_path, seed):
    chance = random.Random(seed)
    with closing(Platform(tmp_path / "data")) as platform:
        platform.load("API,Name\n3305300001,old\n3305300009,gone\n", source="s")
        (tmp_path / "a.csv").write_text(WELLS.replace("broken\n", ""))
        loads = platform.services.loads(OPERATOR)
        id = loads.from_paths([(tmp_path / "a.csv", "s")], {"replace": True})

        waiting, handled = [], []
        while platform.embedded.queues.drain(lambda *message: waiting.append(message)) or waiting:
            message = waiting.pop(chance.randrange(len(waiting)))
            with suppress(Killed):
                consume(dying_after(platform.backend, chance.randrange(40)), *message)
            handled.append(message)
            for each in (message, *chance.choices(handled, k=chance.random() < 0.2)):
                consume(platform.backend, *each)

        progress = loads.progress(id)
        assert [row["WELL_NAME"] for row in platform.rows()] == ["A", "B", "C"]
        assert (progress["state"], progress["files"][0]["accepted"], len(platform.golden("Wellbore"))) == ("done", 4, 3)


def test_a_well_in_several_files_of_a_load_is_mastered_once(platform, tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / name).write_text(f"API,Name\n3305300002,{name} 2\n3305300001,{name} 1\n")
    monkeypatch.setattr(partitioner, "IDS_PER_MESSAGE", 3)

    platform.services.loads(OPERATOR).from_paths([(tmp_path / name, name) for name in "abc"], {})
    platform.settle()

    assert [(len(each["ancestry"]["parents"]), "modifyTime" in each) for each in platform.golden()] == [(3, False)] * 2


def test_the_same_file_twice_is_one_load_of_its_dataset(platform):
    for content in (WELLS, WELLS, "API\n3305300009\n"):
        platform.load(content, source="s")

    today = platform.backend.clock().date()
    assert platform.http("GET", f"/api/dataset/v1/delivery/s.WELLS.HEADERS:{today}").body["actual"] == {"*": 5}
