"""`sam deploy`, and then the stack as its users meet it."""

import csv
import gzip
import io
import json
from datetime import UTC, datetime, timedelta

import boto3
import httpx
import pytest

from tests.ingest.test_formats import parquet, workbook
from tests.mapping.definitions import constant, copy, definition
from tests.ministack.conftest import STACK, eventually
from tests.support.command import Command
from tests.support.platform import match_rules, merge_rules, raw, record


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    return Command(tmp_path_factory.mktemp("user"))


@pytest.fixture(scope="module")
def remote(deployment, command):
    key = command("key", "create", "--role", "admin", "--stack", STACK).strip()
    return {"ONEWELL_URL": deployment.url, "ONEWELL_KEY": key}


@pytest.fixture
def api(deployment, remote):
    headers = {"Authorization": f"Bearer {remote['ONEWELL_KEY']}", "data-partition-id": "main"}
    with httpx.Client(base_url=deployment.url, headers=headers, timeout=60) as client:
        yield (
            lambda method, path, body=None, **more: (
                client.request(method, path, json=body, **more).raise_for_status().json()
            )
        )


def wells(command, remote, prefix):
    rows = csv.DictReader(io.StringIO(command("export", **remote)))
    return sorted(row["WELL_NAME"] for row in rows if row["WELL_NAME"].startswith(prefix))


def test_only_the_health_check_and_the_console_answer_without_a_key(deployment):
    def status(path, **headers):
        return httpx.get(deployment.url + path, headers=headers, timeout=60).status_code

    assert (status("/health"), status("/")) == (200, 200)
    assert status("/api/wells/v1/export") == status("/api/dataset/v1/info", Authorization="Bearer wrong") == 401


def test_rules_and_records_sent_over_http_give_a_golden_record_and_statuses(deployment, api):
    heard = deployment.subscribe("StatusTopicArn")
    mapping = definition(
        copy("key", "FacilityID"), copy("name", "FacilityName"), constant("acme", "Source"), entity="Wellbore"
    )
    api("PUT", "/api/mapping/v1/mappings", mapping)
    for source in ("acme", "gov"):
        api("PUT", "/data-mastering/v1/match-rules", match_rules(source, ["FacilityID"]))
    api("PUT", "/data-mastering/v1/merge-rules", merge_rules(("data.*", ["acme", "gov"])))

    records = [raw("r1", key="7", name="ACME'S"), record("g1", "gov", FacilityID="7", FacilityName="GOV'S")]
    api("PUT", "/api/storage/v2/records", records, headers={"correlation-id": "journey"})

    def merged():
        golden = api("GET", "/api/wells/v1/export?entity=Wellbore")["results"]
        return [each["data"]["FacilityName"] for each in golden if len(each["ancestry"]["parents"]) == 2]

    def stages():
        statuses = (each["properties"] for notice in heard() for each in json.loads(notice["Message"]))
        return {each["stage"] for each in statuses if (each["correlationId"], each["status"]) == ("journey", "SUCCESS")}

    assert eventually(merged) == ["ACME'S"]
    eventually(lambda: stages() == {"STORAGE_SYNC", "WKS_SYNC", "WKE_SYNC"})


def test_a_file_copied_to_s3_gives_golden_wells_and_a_report(deployment, command, remote):
    s3, text = boto3.client("s3"), b"API,Name\n3305300001,DROPPED 1\n3305300002,DROPPED 2\n"

    s3.put_object(Bucket=deployment.outputs["LandingBucketName"], Key="state/well list.csv", Body=text)

    reports = {"Bucket": deployment.outputs["DataBucketName"], "Prefix": "reports/dropped/state/well list.csv/"}
    eventually(lambda: s3.list_objects_v2(**reports).get("Contents"))
    assert wells(command, remote, "DROPPED") == ["DROPPED 1", "DROPPED 2"]


def test_the_load_command_sends_its_file_through_a_signed_link(command, remote):
    file = command.write("vendor.csv", "API,Name\n3305300011,SENT 1\n3305300012,SENT 2\nbroken\n")

    command("load", file, "--rejects", "rejects.csv", status=1, **remote)

    assert wells(command, remote, "SENT") == ["SENT 1", "SENT 2"]
    assert "broken" in (command.folder / "rejects.csv").read_text()


def test_the_planners_layer_reads_workbooks_and_packed_parquet(command, remote):
    book, packed = command.folder / "book.xlsx", command.folder / "packed.parquet.gz"
    book.write_bytes(workbook(wells=[["API", "Name"], ["3305300021", "READ 1"]]))
    packed.write_bytes(gzip.compress(parquet(command.folder, "SELECT '3305300022' AS API, 'READ 2' AS Name")))

    command("load", book, packed, **remote)

    assert wells(command, remote, "READ") == ["READ 1", "READ 2"]


def test_a_report_of_a_late_load_sent_to_sqs_raises_an_alert(deployment, api):
    notices, mail = deployment.subscribe("DatasetsTopicArn"), deployment.subscribe("AlertsTopicArn")
    today = datetime.now(UTC).date()
    weekday = today - timedelta(today.weekday() + 5)
    api("POST", "/api/dataset/v1/feed", {"_id": "ACME.GAS", "late": "12:00"})
    api("POST", "/api/dataset/v1/info", {"_id": "ACME.GAS.NBP", "expected": {"*": 2}})

    report = {"dsid": "ACME.GAS.NBP", "ondate": str(weekday), "tenors": ["M01"]}
    deployment.sqs.send_message(QueueUrl=deployment.outputs["DeliveriesQueueUrl"], MessageBody=json.dumps(report))

    eventually(lambda: [each for each in mail() if f"ACME.GAS.NBP for {weekday} was due" in each["Message"]])
    eventually(lambda: [each for each in notices() if json.loads(each["Message"])["action"] == "late"])
    assert api("GET", f"/api/dataset/v1/delivery/ACME.GAS.NBP:{weekday}")["actual"]["*"] == 1


def test_the_schedule_notices_that_nothing_has_come(api):
    due = datetime.now(UTC) + timedelta(seconds=20)
    zone = f"Etc/GMT{due.hour - 12:+}"  # where it is about noon, so that the day does not end meanwhile
    feed = {"_id": "ACME.OIL", "late": f"12:{due:%M}", "timezone": zone, "calendar": "DAILY"}
    api("POST", "/api/dataset/v1/feed", feed)
    api("POST", "/api/dataset/v1/info", {"_id": "ACME.OIL.BRENT"})

    def alerts():
        return [each["kind"] for each in api("GET", "/api/dataset/v1/alert") if each["dsid"] == "ACME.OIL.BRENT"]

    assert alerts() == []
    assert eventually(alerts, seconds=240) == ["late"]


def test_the_operators_commands_find_the_stack_sound(command, deployment):
    assert json.loads(command("dead-letters", "--stack", STACK, "--json"))["queues"] == []
    command("verify", "--stack", STACK)
