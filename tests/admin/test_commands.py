import csv
import io
import json
import resource
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import httpx
from typer.testing import CliRunner

from onewell.cli.demo.sample_wells import write_samples
from onewell.cli.main import app
from tests.support.platform import header_row, record, table


def wells(onewell, **environment):
    """Export the wells, without what depends on chance or the clock."""
    rows = csv.DictReader(io.StringIO(onewell("export", **environment)))
    return sorted([value for name, value in row.items() if ":wke-" not in value and name[:2] != "__"] for row in rows)


def test_an_operator_verifies_mends_backs_up_and_restores(onewell):
    assert "there is no data" in onewell("verify", status=2)
    onewell("load", onewell.write("a.csv", table(*(header_row(source=each, API10="3305300001") for each in "ab"))))
    with closing(sqlite3.connect(onewell.folder / ".onewell/onewell.db")) as connection, connection:
        connection.execute("DELETE FROM index_keys WHERE pk LIKE 'main|bucket|%'")

    assert "Keys missing from an index" in onewell("verify", status=1)
    assert [each["type"] for each in json.loads(onewell("verify", "--mend", "--json"))["mended"]] == ["index"]
    assert "Wrote" in onewell("backup", "b.gz")
    assert "data here already" in onewell("restore", "b.gz", status=2)
    assert "all is as the records and rules imply" in onewell("restore", "b.gz", ONEWELL_DATA="new")
    assert onewell("export", ONEWELL_DATA="new") == onewell("export")
    assert "no dead letters" in onewell("dead-letters", "--redrive")
    assert "--stack" in onewell("backup", "c.gz", status=2, ONEWELL_URL="http://127.0.0.1:9")


def test_a_load_that_fills_the_disk_says_so_and_is_finished_once_there_is_room(onewell):
    first, *others = write_samples(onewell.folder / "in", count=100)
    onewell("load", first, *others, ONEWELL_DATA="undisturbed")
    onewell("load", first)
    acknowledged = set(onewell("export", "--crosswalk").splitlines())
    room = (onewell.folder / ".onewell/onewell.db").stat().st_size + 100_000

    full = subprocess.run(
        [Path(sys.executable).with_name("onewell"), "load", *others],
        cwd=onewell.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        check=False,
    )

    assert (full.returncode, "make room on its disk" in full.stderr, "Traceback" in full.stderr) == (2, True, False)
    rows_now = {line.rpartition(",")[0] for line in onewell("export", "--crosswalk").splitlines()}
    assert rows_now >= {line.rpartition(",")[0] for line in acknowledged}
    onewell("load", *others)
    onewell("verify")
    assert wells(onewell) == wells(onewell, ONEWELL_DATA="undisturbed")


def test_kill_9_loses_no_record_that_the_server_acknowledged(onewell):
    key, acknowledged = onewell("key", "create", "--role", "editor").strip(), []

    def write(url):
        headers = {"Authorization": f"Bearer {key}", "data-partition-id": "main"}
        with suppress(httpx.TransportError), httpx.Client(headers=headers, trust_env=False) as client:
            for batch in count():
                sent = [record(f"{batch}-{n}", f"s{batch}", "Well", FacilityID=str(n)) for n in range(20)]
                acknowledged.extend(client.put(f"{url}/api/storage/v2/records", json=sent).json()["recordIds"])

    with onewell.start("serve", "--port", "0") as server:
        (writer := threading.Thread(target=write, args=server.stderr.readline().split()[-1:])).start()
        while len(acknowledged) < 200 and writer.is_alive():
            time.sleep(0.005)
        server.kill()
        writer.join()

    onewell("verify")
    golden = map(json.loads, onewell("export", "--format", "jsonl").splitlines())
    assert len(acknowledged) >= 200
    assert {id.rpartition(":")[0] for each in golden for id in each["ancestry"]["parents"]} >= set(acknowledged)


def test_the_commands_reach_a_stack_by_its_name(cloud, tmp_path):
    cloud.client.put(record("a", "Gov", FacilityID="1"))

    def run(*arguments):
        return CliRunner().invoke(app, [*arguments, "--stack", "onewell"], catch_exceptions=False)

    results = [run("verify"), run("backup", str(tmp_path / "b.gz"))]
    cloud.client.sqs.send_message(QueueUrl=cloud.client.ref["MasterDeadLetters"], MessageBody="{}")
    results += [run("dead-letters"), run("dead-letters", "--redrive")]

    statuses, shown = [each.exit_code for each in results], "".join(each.stdout for each in results)
    assert statuses == [0, 0, 1, 0]
    assert all(text in shown for text in ("Checked 2 records", "MasterDeadLetters: 1 dead letter", "Redrove 1 message"))
