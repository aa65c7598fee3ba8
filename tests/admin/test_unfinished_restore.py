"""Nothing takes half a restore for the whole data."""

from contextlib import closing
from datetime import UTC, datetime

import httpx
import pytest

from onewell.admin.archive import Archive
from onewell.admin.backup import restore
from onewell.backends.sqlite.embedded import Embedded
from onewell.backends.sqlite.installation import folder_installation
from onewell.core.errors import Unavailable
from onewell.ingest.drops import start_dropped
from onewell.storage.restore_marker import write_marker
from onewell.worker import report_queued_load
from tests.admin.test_backup import interrupt_at

UNFINISHED = "finish it by running `onewell restore` again"


@pytest.fixture
def backup(onewell):
    onewell("load", onewell.write("state.csv", "API,Well Name\n3305300001,Curlew 1\n"), ONEWELL_DATA="original")
    onewell("backup", "b.gz", ONEWELL_DATA="original")
    return Archive(onewell.folder / "b.gz")


def interrupt_restore(onewell, backup):
    with folder_installation(onewell.folder / ".onewell") as installation, pytest.raises(Unavailable):
        restore(installation, backup, interrupt_at("Copying", 1))


def test_every_command_says_how_to_finish_a_restore_and_that_finishes_it(onewell, backup):
    interrupt_restore(onewell, backup)

    for command in ("verify", "backup c.gz", "dead-letters", "export", "load state.csv", "cases", "serve --port 0"):
        assert UNFINISHED in onewell(*command.split(), status=2)
    assert UNFINISHED in onewell("key", "list")

    onewell("restore", "b.gz")
    assert onewell("export") == onewell("export", ONEWELL_DATA="original")


def test_a_server_that_was_running_already_refuses_until_the_restore_is_finished(onewell, backup):
    headers = {"Authorization": f"Bearer {onewell('key', 'create', '--role', 'viewer').strip()}"}
    with onewell.serving() as url:
        interrupt_restore(onewell, backup)
        during = httpx.get(f"{url}/api/wells/v1/export", headers=headers)
        onewell("restore", "b.gz")
        after = httpx.get(f"{url}/api/wells/v1/export", headers=headers)

    assert (during.status_code, UNFINISHED in during.json()["message"]) == (503, True)
    assert len(after.json()["results"]) == 1


def test_a_folder_that_a_restore_only_created_has_no_data(onewell):
    with closing(Embedded(onewell.folder / ".onewell")):
        pass

    for command in ("verify", "backup c.gz", "export"):
        assert "there is no data" in onewell(*command.split(), status=2)


def test_a_dropped_file_and_a_reported_load_wait_for_the_end_of_a_restore(cloud):
    stack, backend = cloud.client, cloud.installation.backend
    write_marker(backend, {"id": "a", "taken": "2026-01-01"})
    dropped = stack.s3.put_object(
        Bucket=stack.ref["LandingBucket"], Key="a.csv", Body=b"API,Well Name\n3305300001,Curlew 1\n"
    )
    start_dropped(backend, "a.csv", dropped["VersionId"], 34, datetime.now(UTC))

    stack.settle(failures=True)
    with pytest.raises(Unavailable, match=UNFINISHED):
        report_queued_load(backend, "{}", "1", datetime.now(UTC))
    assert stack.golden() == []

    write_marker(backend, None)
    cloud.installation.dead_letters.redrive()
    stack.settle()
    assert len(stack.golden()) == 1
