"""Monitoring through the commands, the odsl SDK and the Lambda functions."""

import json
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

from onewell.cli.clients.local import LocalClient
from onewell.cli.demo.deliveries import show_deliveries
from tests.datasets.service import API
from tests.support.template import ROOT, functions, module_of, sample_event

EXAMPLES = ROOT / "examples"

# Importing the SDK builds a client of Microsoft's sign-in, which would call out, so a stand-in takes its place.
SDK_CALLS = """
import json, sys
from unittest.mock import MagicMock

sys.modules["msal"] = MagicMock()
sys.modules["msal"].SerializableTokenCache.return_value.has_state_changed = False
from odsl import sdk

odsl = sdk.ODSL()
odsl.url = sys.argv[1] + "/api/"
odsl.loginWithAPIKey("someone@example.com", sys.argv[2])
odsl.update("dataset/v1/feed", "private", {"_id": "A.B", "late": "23:00 EU1"})
for id in ("A.B.C", "A.B.D", "A.B.E"):
    odsl.update("dataset", "private", {"_id": id, "expected": {"*": 1}})
odsl.update("dataset/v1/delivery/A.B.C:2024-06-12", "private", {"tenors": ["M01"]})
odsl.loginWithToken(sys.argv[2])
print(json.dumps([
    [each["_id"] for each in odsl.list("dataset", "info", {"_id": ["A.B.C", "A.B.D"]})],
    len(odsl.list("dataset")),
    [each["dsid"] for each in odsl.list("dataset", "delivery/2024-06-12")],
    odsl.get("dataset", "info", "A.B.C")["expected"],
    odsl.get("dataset", "delivery", "A.B.C:2024-06-12")["status"],
    odsl.get("dataset", None, "2024-04-30", {"_function": "initialise"})["created"],
    odsl.function("dataset", "expected", "A.B.C")[0]["expected"],
    odsl.function("dataset", "lateness")["checked"],
    odsl.headers("dataset", "feed")["x-total-count"],
    odsl.get("dataset", "info", "A.B.X")[:9],
]))
"""


def test_the_odsl_sdk_works_against_the_server(onewell):
    key = onewell("key", "create", "--role", "admin").strip()

    with onewell.serving() as url:
        command = [sys.executable, "-c", SDK_CALLS, url, key]
        run = subprocess.run(command, cwd=onewell.folder, capture_output=True, text=True, timeout=60)

    assert run.returncode == 0, run.stderr
    *printed, results = run.stdout.splitlines()
    assert json.loads(results) == [
        ["A.B.C", "A.B.D"],
        3,
        ["A.B.C"],
        {"*": 1},
        "loaded",
        3,
        {"*": 1, "Month": 1},
        3,
        "1",
        '{"error":',
    ]
    assert printed[-1] == "ODSL error 404: the dataset A.B.X is not monitored"


def test_the_examples_apply_and_a_load_of_wells_shows_as_a_delivery(onewell):
    assert "dataset for ACME.GAS.NBP: saved" in onewell("apply", *sorted(EXAMPLES.glob("monitoring/[pw]*.json")))
    onewell("load", EXAMPLES / "state.csv", "--source", "state")

    [_, wells] = json.loads(onewell("deliveries", "--json"))

    assert (wells["dsid"], wells["status"], wells["actual"]) == ("state.WELLS.HEADERS", "loaded", {"*": 3})
    assert "3 of 3" in onewell("deliveries", wells["ondate"])
    assert "DATE" in onewell("deliveries", "soon", status=2)


def test_apply_extends_the_catalogue(onewell):
    listed = onewell.write("listed.json", '{"_id": "A.B.C", "source": "public", "expected": {"*": 7}}')

    assert "not in the catalogue" in onewell("apply", listed, status=2)
    onewell("apply", "--catalogue", listed)
    onewell("apply", onewell.write("ours.json", '{"_id": "A.B.C", "source": "public"}'))

    assert "0 of 7" in onewell("deliveries")


def test_the_example_load_completes_the_example_dataset(service):
    service.apply(*json.loads((EXAMPLES / "monitoring/prices.json").read_text()))

    delivery = service.report(**json.loads((EXAMPLES / "monitoring/load.json").read_text()))

    assert (delivery["status"], delivery["qualityStatus"]) == ("loaded", "valid")


def test_the_demo_has_late_short_and_corrected_deliveries_and_can_be_run_again(tmp_path, capsys):
    with closing(LocalClient(tmp_path, None)) as local:
        for _ in range(2):
            show_deliveries(local)
        lines = [line.split() for line in capsys.readouterr().out.splitlines() if line.startswith("DEMO.FIELD")]
        alerts = local.call("GET", f"{API}/alert", status="open")

    assert [(name, len(scores), corrections) for name, scores, _, corrections, _ in lines] == [
        ("DEMO.FIELD.GAS", 22, "1"),
        ("DEMO.FIELD.OIL", 22, "1"),
    ] * 2
    assert lines[1][1].count("4") == 19
    assert {alert["message"].rpartition(". ")[2] for alert in alerts} == {"Expected 24 total tenors, got 19"}


def handler(name):
    return module_of(functions()[f"{name}Function"]).handler


def test_on_aws_a_queued_load_is_timed_by_when_it_was_sent_and_a_bad_one_fails_alone(stack):
    stack.http("POST", f"{API}/feed", {"_id": "ACME.GAS", "late": "07:30"})
    stack.http("POST", f"{API}/info", {"_id": "ACME.GAS.NBP"})
    [good] = sample_event("sqs-deliveries")["Records"]
    bad = [{**good, "messageId": body, "body": body} for body in ("{", "[]", '{"dsid": "A.B.C"}')]

    reply = handler("Deliveries")({"Records": [good, *bad, good]}, None)

    assert reply == {"batchItemFailures": [{"itemIdentifier": each["messageId"]} for each in bad]}
    delivery = stack.http("GET", f"{API}/delivery/ACME.GAS.NBP%3A2026-06-01").body
    assert (delivery["timings"]["late_delta"], list(delivery["deliveries"])) == (30, ["run-41"])
    assert handler("Monitoring")(sample_event("sqs-monitoring"), None) == {"batchItemFailures": []}
    assert handler("DatasetsApi")(sample_event("api-datasets"), None)["statusCode"] == 200


def test_on_aws_the_schedule_raises_alerts_and_starts_loaders(stack):
    notices, mail = stack.subscribe("DatasetsTopic"), stack.subscribe("AlertsTopic")
    stack.http(
        "POST",
        f"{API}/feed",
        {
            "_id": "A.B",
            "late": "+12:00",
            "calendar": "DAILY",
            "smartFeed": True,
            "loaders": [{"id": "a", "process": "P"}],
        },
    )
    stack.http("POST", f"{API}/info", {"_id": "A.B.C"})
    stack.http("GET", f"{API}/2025-01-15?_function=initialise")

    for _ in range(2):
        handler("Schedule")(sample_event("schedule"), None)
    stack.settle()

    attributes = [
        [each["MessageAttributes"][name]["Value"] for name in ("service", "action", "id", "source")]
        for each in notices()
    ]
    assert sorted(attributes) == [
        ["alertrecord", "update", "DatasetAlert/A.B.C", "private"],
        ["dataset", "late", "A.B.C", "private"],
    ]
    assert [each["Subject"] for each in mail()] == ["[onewell] late alert: A.B.C for 2025-01-15"]
    [start] = map(json.loads, stack.receive_all(stack.ref["LoadersQueue"]))
    assert (start["process"], start["attempt"], start["ONDATE"]) == ("P", 1, str(datetime.now(UTC).date()))
