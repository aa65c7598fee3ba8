"""A backup holds all that was sent before it began, or says what it lacks."""

import boto3
import pytest
from typer.testing import CliRunner

from onewell.admin import unfinished_work
from onewell.admin.archive import Archive
from onewell.admin.backup import back_up, restore
from onewell.backends.aws.dynamodb_table import DynamoTable
from onewell.backends.sqlite import queues
from onewell.cli.main import app
from onewell.core.errors import Conflict
from tests.admin.sample import ignore_progress
from tests.admin.test_verify import open_sample
from tests.support.platform import record

WELLS = "API,Well Name\n3305300001,Curlew 1\n3305300002,Curlew 2\n"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "wells.backup"


def wells_in(file):
    with open_sample(file.with_name("restored")) as fresh:
        restore(fresh.installation, Archive(file), ignore_progress)
        return len(fresh.client.golden())


def without_workers(sample):
    return sample.installation._replace(settle=lambda: None)


def once_while_copying(action):
    actions = [action]
    return lambda doing, _: doing == "Copying" and actions and actions.pop()()


def test_a_folders_interrupted_load_is_finished_first(folder, file):
    folder.client.load(WELLS, settle=False)

    assert back_up(folder.installation, file, ignore_progress).gaps == []
    assert wells_in(file) == 2


def test_a_folders_dead_letters_are_tried_again_first(folder, file, monkeypatch):
    monkeypatch.setattr(queues, "_FIRST_DELAY_SECONDS", 0)
    folder.client.load(WELLS, settle=False)
    folder.client.embedded.queues.drain(lambda *_: 1 / 0)

    assert back_up(folder.installation, file, ignore_progress).gaps == []
    assert wells_in(file) == 2


def test_a_stacks_load_is_waited_for(cloud, file, monkeypatch):
    monkeypatch.setattr(unfinished_work, "_POLL_SECONDS", 0)
    cloud.client.load(WELLS, settle=False)

    def work_while_it_waits(doing, _):
        if "waited" in doing:
            cloud.client.settle()

    assert back_up(without_workers(cloud), file, work_while_it_waits, wait_seconds=600).gaps == []
    assert wells_in(file) == 2


def test_a_load_that_does_not_end_is_named_and_no_backup_is_made(either, file):
    either.client.load(WELLS, name="state.csv", settle=False)

    with pytest.raises(Conflict, match=r"the load \S+ of state.csv in main is still running.*--incomplete"):
        back_up(without_workers(either), file, ignore_progress)
    assert list(file.parent.glob("*backup*")) == []


@pytest.mark.parametrize(
    ("queue", "problem"),
    [
        ("DeliveriesQueue", "the deliveries queue has messages (1)"),
        ("JobsQueue", "the jobs queue has messages (1)"),
        ("JobsDeadLetters", "JobsDeadLetters has dead letters (1)"),
    ],
)
def test_a_backup_that_would_miss_a_message_is_made_only_on_request_and_remembers_it(cloud, file, queue, problem):
    cloud.client.put(record("a", "Gov", FacilityID="1"))
    cloud.client.sqs.send_message(QueueUrl=cloud.client.ref[queue], MessageBody="{}")

    with pytest.raises(Conflict) as refusal:
        back_up(without_workers(cloud), file, ignore_progress)
    made = CliRunner().invoke(app, ["backup", str(file), "--stack", "onewell", "--wait", "0", "--incomplete"])
    restored = CliRunner().invoke(app, ["restore", str(file)], env={"ONEWELL_DATA": str(file.with_name("restored"))})

    assert problem in str(refusal.value)
    assert [(each.exit_code, problem in each.stdout) for each in (made, restored)] == [(1, True)] * 2


def test_a_load_that_begins_during_a_backup_is_named(either, file):
    either.client.put(record("a", "Gov", FacilityID="1"))

    [gap] = back_up(either.installation, file, once_while_copying(lambda: either.client.load(WELLS))).gaps

    assert gap.endswith("of wells.csv in main began during the backup")


def test_a_delivery_that_changes_during_a_stacks_backup_is_named(cloud, file):
    def report(dataset, tenor):
        path = f"/api/dataset/v1/delivery/{dataset}:2024-03-04"
        assert cloud.client.http("POST", path, {"events": [{"relative": tenor, "VALUE": 1}]}).status == 200

    cloud.client.apply({"_id": "A.B", "calendar": "DAILY"}, {"_id": "A.B.OIL"}, {"_id": "A.B.GAS"})
    report("A.B.OIL", "M01")
    report("A.B.GAS", "M01")

    made = back_up(cloud.installation, file, once_while_copying(lambda: report("A.B.GAS", "M02")))

    assert made.gaps == ["the delivery A.B.GAS:2024-03-04 changed during the backup"]


def test_a_table_from_point_in_time_recovery_can_be_backed_up(cloud, file):
    cloud.client.load(WELLS)
    dynamodb = boto3.client("dynamodb")
    live = dynamodb.describe_table(TableName=cloud.client.ref["TableName"])["Table"]
    shape = {name: live[name] for name in ("KeySchema", "AttributeDefinitions")}
    dynamodb.create_table(TableName="recovered", BillingMode="PAY_PER_REQUEST", **shape)
    DynamoTable(dynamodb, "recovered").fill(cloud.installation.table.scan())
    cloud.client.load(WELLS + "3305300003,A Mistake\n")

    made = CliRunner().invoke(app, ["backup", str(file), "--stack", "onewell", "--table", "recovered"])

    assert (made.exit_code, wells_in(file)) == (0, 2)
