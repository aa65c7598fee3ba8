"""The share, through the real connector and fakesnow's server on loopback."""

import json
import os
import socket
import subprocess
import uuid
from datetime import UTC, datetime

import boto3
import pytest
import snowflake.connector
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from onewell.backends.snowflake import SnowflakeShare
from onewell.core.errors import Invalid, Unavailable
from onewell.ingest import share_sync
from onewell.lambdas import runtime
from onewell.sources.watermark import Watermark
from onewell.worker import consume
from tests.ingest.test_holds import alerts
from tests.ingest.test_loads import LOADS
from tests.support.template import ROOT, functions, module_of, sample_event

_FAKESNOW = [ROOT / ".tools/fakesnow/bin/python", "-I", ROOT / "tests/support/fakesnow_server.py"]

KEY = rsa.generate_private_key(65537, 2048).private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"phrase")
)


@pytest.fixture(scope="module")
def server():
    if not _FAKESNOW[0].exists():
        pytest.fail("fakesnow is not installed; run `make .tools/fakesnow/installed`")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = subprocess.Popen([*_FAKESNOW, str(listener.fileno())], pass_fds=[listener.fileno()])
        host, port = listener.getsockname()
    with process:
        yield {"account": "fakesnow", "user": "fake", "host": host, "port": port, "protocol": "http"}
        process.kill()


class View:
    def __init__(self, connection, server):
        self.run = connection.cursor().execute
        database = f"DB_{uuid.uuid4().hex}"
        for statement in (f"CREATE DATABASE {database}", f"CREATE SCHEMA {database}.S", f"USE SCHEMA {database}.S"):
            self.run(statement)
        self.settings = {name: server[name] for name in ("account", "user", "port", "protocol")}
        self.settings |= {"host": "127.0.0.1", "view": f"{database}.S.WELL_HEADERS"}
        self.settings |= {"privateKey": KEY.decode(), "passphrase": "phrase"}

    def create(self, time="TIMESTAMP_TZ"):
        self.run(f"""CREATE OR REPLACE TABLE T (CHOSEN_ID TEXT, DATASOURCE TEXT, PROJECT_NAME TEXT, WELL_NAME TEXT,
            MEASURED_DEPTH NUMBER(10, 3), SPUD_DATE DATE,
            __RECORD_SOURCE TEXT, __UPDATED_AT {time}, __SOFT_DELETE BOOLEAN)""")
        self.run("CREATE OR REPLACE VIEW WELL_HEADERS AS SELECT * FROM T")

    def put(self, id, name, at, project=None, deleted=False):
        self.run("DELETE FROM T WHERE CHOSEN_ID = %s", [id])
        self.run(
            "INSERT INTO T VALUES (%s, 'internal', %s, %s, 750.125, '2020-03-04', 'acme', %s, %s)",
            [id, project, name, at, deleted],
        )


@pytest.fixture
def view(server):
    with snowflake.connector.connect(
        **server, password="snow", login_timeout=30, enable_server_session_keep_alive_auto_detection=False
    ) as connection:
        made = View(connection, server)
        made.create()
        yield made


@pytest.fixture
def sync(platform, view):
    def run(full=False, settle=True, **settings):
        platform.embedded.share_file.write_text(json.dumps({**view.settings, **settings}))
        load = platform.http("POST", f"/api/wells/v1/sync?full={full}").body
        if settle:
            platform.settle()
        return platform.http("GET", f"/api/wells/v1/loads/{load['id']}").body

    return run


def names(client):
    return sorted(row["WELL_NAME"] for row in client.rows())


def watermark(platform):
    return Watermark(platform.services.context, platform.backend.share().name).read()


def test_the_first_run_reads_all_and_later_ones_look_back_from_the_watermark(platform, view, sync):
    view.put("1", "OLD", "2024-01-01 00:00:00+00:00")
    view.put("2", "B", "2024-01-10 00:00:00+00:00")
    view.put("3", "NO PROJECT", "2024-01-20 00:00:00+00:00", project="")
    view.put("4", "FUTURE", "2999-01-01 00:00:00+00:00")

    first = sync()
    assert (first["full"], first["files"][0]["new"], first["files"][0]["rejects"][0]["column"]) == (
        True,
        3,
        "PROJECT_NAME",
    )
    assert watermark(platform) == datetime(2024, 1, 10, tzinfo=UTC)
    assert (platform.rows()[0]["MEASURED_DEPTH"], platform.rows()[0]["SPUD_DATE"]) == (750.125, "2020-03-04")

    view.put("5", "LATE", "2024-01-09 12:00:00+00:00")
    view.put("6", "TOO LATE", "2024-01-05 00:00:00+00:00")
    view.put("2", None, "2024-01-11 00:00:00+00:00", deleted=True)
    view.run("DELETE FROM T WHERE CHOSEN_ID = '1'")
    assert (sync()["full"], names(platform)) == (False, ["FUTURE", "LATE", "OLD"])

    platform.load("CHOSEN_ID,Name\n9,FROM A FILE\n", source="internal")
    full = sync(full=True)
    assert names(platform) == ["FROM A FILE", "FUTURE", "LATE", "OLD", "TOO LATE"]
    assert platform.backend.files.get(full["vanishedFile"]).split()[1:] == [b"internal,1,"]


def test_a_large_view_is_read_in_slices_and_the_watermark_waits_for_the_last(platform, view, sync, monkeypatch):
    monkeypatch.setattr(share_sync, "SLICE_ROWS", 3)
    for number in range(10):
        view.put(str(number), f"W{number}", f"2024-01-1{number} 00:00:00+00:00")
    sync(settle=False)

    slices = []
    platform.embedded.queues.drain(
        lambda *message: (
            slices.append(message) if b'"step":"slice"' in message[1] else consume(platform.backend, *message)
        )
    )
    assert len(slices) == 4
    for message in slices:
        assert watermark(platform) is None
        consume(platform.backend, *message)
        platform.settle()

    assert (len(names(platform)), watermark(platform)) == (10, datetime(2024, 1, 19, tzinfo=UTC))
    assert sync(full=True)["files"][0]["unchanged"] == 10


def test_rows_read_again_through_the_look_back_are_not_delivered_again(platform, view, sync):
    view.put("1", "A", "2024-01-01 00:00:00+00:00")

    assert [sync()["files"][0]["accepted"] for _ in range(2)] == [1, 1]
    today = platform.backend.clock().date()
    assert platform.http("GET", f"/api/dataset/v1/delivery/internal.WELLS.HEADERS:{today}").body["actual"] == {"*": 1}


def test_runs_that_overlap_end_as_one_would(platform, view, sync):
    view.put("1", "A", "2024-01-01 00:00:00+00:00")
    sync(settle=False)
    held = []
    platform.embedded.queues.drain(
        lambda *message: held.append(message) if message[0] == "jobs" else consume(platform.backend, *message)
    )

    view.put("1", "NEWER", "2024-02-01 00:00:00+00:00")
    sync()
    consume(platform.backend, *held[0])
    platform.settle()

    assert (names(platform), watermark(platform)) == (["NEWER"], datetime(2024, 2, 1, tzinfo=UTC))


@pytest.fixture
def held(view, sync):
    """A sync that would blank the names of all eleven wells."""
    for number in range(11):
        view.put(str(number), f"W{number}", "2024-01-01 00:00:00+00:00")
    sync()
    view.run("UPDATE T SET WELL_NAME = NULL, __UPDATED_AT = '2024-02-01 00:00:00+00:00'")
    return sync()


def named_wells(platform):
    return sum("WELL_NAME" in row for row in platform.rows())


def test_a_held_sync_raises_an_alert_and_moves_nothing_until_it_is_approved(platform, held):
    [(status, message)] = alerts(platform)
    assert (held["state"], held["holds"][0]["blanked"], status) == ("held", {"WELL_NAME": 11}, "open")
    assert held["id"] in message
    assert (named_wells(platform), watermark(platform)) == (11, datetime(2024, 1, 1, tzinfo=UTC))

    platform.http("POST", f"{LOADS}/{held['id']}/approve")
    platform.settle()

    assert (named_wells(platform), watermark(platform)) == (0, datetime(2024, 2, 1, tzinfo=UTC))
    assert [status for status, _ in alerts(platform)] == ["closed"]


def test_the_schedule_skips_its_turn_while_a_sync_is_held(platform, held):
    share_sync.start_scheduled(platform.backend, "2024-02-01T01:00:00Z")
    platform.settle()

    assert [each["state"] for each in platform.http("GET", LOADS).body["results"]] == ["held", "done"]


def test_a_new_sync_discards_a_held_one(platform, view, sync, held):
    view.run("UPDATE T SET WELL_NAME = 'MENDED'")

    assert sync()["files"][0]["updated"] == 11
    assert platform.http("GET", f"{LOADS}/{held['id']}").body["state"] == "discarded"
    assert platform.http("POST", f"{LOADS}/{held['id']}/approve").status == 409
    assert (names(platform), [status for status, _ in alerts(platform)]) == (["MENDED"] * 11, ["closed"])


@pytest.mark.parametrize("type", ["TIMESTAMP_NTZ", "TEXT"])
def test_times_without_an_offset_are_in_the_sources_zone(platform, view, sync, type):
    platform.apply({"source": "internal", "timezone": "America/Chicago"})
    view.create(type)
    view.put("1", "A", "2024-01-01 12:00:00")
    sync()
    view.put("2", "B", "2024-01-01 12:00:01")

    sync(lookbackHours=0)

    assert (names(platform), watermark(platform)) == (["A", "B"], datetime(2024, 1, 1, 18, 0, 1, tzinfo=UTC))


def test_a_view_that_is_wrong_fails_with_the_cause_and_moves_nothing(platform, view, sync):
    view.put("1", "A", "2024-01-01 00:00:00+00:00")
    view.run("CREATE OR REPLACE VIEW WELL_HEADERS AS SELECT * EXCLUDE (PROJECT_NAME) FROM T")

    assert "needs PROJECT_NAME" in sync()["files"][0]["refused"]
    assert (names(platform), watermark(platform)) == ([], None)
    assert "Snowflake refused" in sync(view=view.settings["view"] + "X")["error"]
    assert "for the partition main" in sync(partition="other")["error"]


def test_a_share_that_stays_out_of_reach_fails_its_run_and_leaves_no_dead_letter(platform, sync, monkeypatch):
    def unreachable(*_):
        raise Unavailable("Snowflake cannot be read: timed out")

    monkeypatch.setattr(SnowflakeShare, "count", unreachable)
    id = sync(settle=False)["id"]
    platform.embedded.queues.drain(lambda *message: consume(platform.backend, *message))

    assert "timed out" in platform.http("GET", f"/api/wells/v1/loads/{id}").body["error"]
    assert platform.embedded.queues.dead_letters() == 0


def test_the_connector_is_told_not_to_probe_for_its_platform_before_it_connects(view, monkeypatch):
    def connect(**_):
        raise snowflake.connector.Error(f"probing is off: {os.environ['SNOWFLAKE_DISABLE_PLATFORM_DETECTION']}")

    monkeypatch.setattr(snowflake.connector, "connect", connect)
    monkeypatch.setattr(os, "environ", {})

    with pytest.raises(Unavailable, match="probing is off: true"):
        SnowflakeShare(json.dumps(view.settings)).count(None)


@pytest.mark.parametrize(
    ("wrong", "at"),
    [
        ({"view": "A.B.C; DROP TABLE T"}, "view"),
        ({"passphrase": "guess"}, "privateKey"),
        ({"protocol": "http", "host": "example.invalid"}, "protocol"),
        ({"password": "x"}, "password"),
    ],
)
def test_wrong_settings_are_refused_without_showing_the_key(wrong, at):
    settings = {"account": "a", "user": "u", "view": "A.B.C", "privateKey": KEY.decode(), "passphrase": "phrase"}

    with pytest.raises(Invalid) as refusal:
        SnowflakeShare(json.dumps(settings | wrong))

    assert (refusal.value.at, "PRIVATE" in str(refusal.value)) == (f"snowflake.{at}", False)


def test_the_command_is_off_until_configured_and_then_remembers(onewell, view):
    view.put("1", "A", "2024-01-01 00:00:00+00:00")
    onewell.write("key.p8", view.settings.pop("privateKey"))
    onewell.write("share.json", json.dumps({**view.settings, "privateKeyFile": "key.p8"}))

    assert "no Snowflake share is configured" in onewell("sync", status=2)
    assert "1 new" in onewell("sync", "share.json")
    assert "1 unchanged" in onewell("sync")


def test_on_aws_the_key_is_a_secret_and_a_repeated_tick_is_one_run(view, stack, monkeypatch):
    view.put("1", "A", "2024-01-01 00:00:00+00:00")
    handler, tick = module_of(functions()["SyncFunction"]).handler, sample_event("schedule-sync")
    handler(tick, None)
    assert stack.stream_records() == []

    secret = boto3.client("secretsmanager").create_secret(Name="share", SecretString=json.dumps(view.settings))
    monkeypatch.setenv("ONEWELL_SNOWFLAKE_SECRET", secret["ARN"])
    stack.ref["SnowflakeSecretArn"] = secret["ARN"]
    runtime.backend.cache_clear()
    for event in (tick, {"scheduledTime": "2026-06-01T09:00:00Z"}):
        handler(event, None)
    stack.settle()
    handler(tick, None)

    assert (names(stack), len(stack.http("GET", "/api/wells/v1/loads").body["results"])) == (["A"], 1)
