import gzip
import json
import os
import random
import time

import pytest

from onewell.admin.archive import Archive, ArchivedItem, decode_archived_item, encode_archived_item
from onewell.admin.backup import back_up, restore
from onewell.admin.installation import StoredItem
from onewell.core.errors import Conflict, Invalid, Unavailable, UnknownFormat
from onewell.sources.watermark import Watermark
from onewell.storage.documents import MAIN, Documents
from onewell.storage.restore_marker import require_whole
from tests.admin.sample import ignore_progress, wellbore
from tests.admin.test_verify import open_sample
from tests.support.platform import header_row, raw, record, table

DECISIONS = "/data-mastering/v1/decisions"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "wells.backup"


@pytest.fixture
def fresh(tmp_path):
    with open_sample(tmp_path / "fresh") as made:
        yield made


def restored(target, file):
    outcome = restore(target.installation, Archive(file), ignore_progress)
    assert outcome.standing.to_json() == []
    return outcome


def data(sample):
    return {
        key: row for key, row in sample.rows().items() if row.partition and not row.name.startswith(("load|", "loads"))
    }


def test_a_laptops_data_moves_to_a_stack_and_back_unchanged(folder, cloud, fresh, file, tmp_path):
    big = raw("big", kind="acme:corp:log:1.0.0", noise=os.urandom(500_000).hex())
    folder.fill().client.put(big)
    laptop_key, stack_key = folder.client.key(), cloud.client.key()
    back_up(folder.installation, file, ignore_progress)

    assert restored(cloud, file).mended.counts == {}
    assert (data(cloud), cloud.visible_state()) == (data(folder), folder.visible_state())
    assert cloud.client.http("GET", DECISIONS, key=stack_key).status == 200
    with pytest.raises(Exception, match="Unauthorized"):
        cloud.client.http("GET", DECISIONS, key=laptop_key)
    assert not any("event" in each["dynamodb"].get("NewImage", {}) for each in cloud.client.stream_records())

    back_up(cloud.installation, back := tmp_path / "back", ignore_progress)
    restored(fresh, back)
    assert data(fresh) == data(folder)
    assert fresh.client.services.records.live([big["id"]])[big["id"]]["data"] == big["data"]

    master = cloud.client.masters()["x y"]["id"]
    cloud.client.put(record("z", "Corp", FacilityID="x"))
    assert cloud.client.masters()["x y z"]["id"] == master


def test_work_that_was_still_queued_is_done_by_the_restore(folder, fresh, file):
    client = folder.fill().client
    client.put(raw("w2", name="Ula", id="8"), record("late", "Corp", FacilityID="x"), settle=False)
    client.apply(
        {"source": "a", "acl": {role: ["data.a@main.onewell.local"] for role in ("viewers", "owners")}}, settle=False
    )
    back_up(folder.installation._replace(settle=lambda: None), file, ignore_progress, incomplete=True)
    client.settle()

    assert restored(fresh, file).mended.counts

    def state(sample):
        return sample.client.rows(), sorted(str(each["acl"]) for each in sample.client.golden()), sample.client.groups()

    assert state(fresh) == state(folder)


@pytest.mark.parametrize("seed", range(8))
def test_a_backup_that_saw_each_item_at_another_moment_restores_to_a_consistent_whole(folder, fresh, file, seed):
    before, client, choose = folder.fill().rows(), folder.client, random.Random(seed).choice
    untouched = client.masters()["g2"]["id"]
    client.put(raw("w1", name="Ula", id="8"), raw("w2", name="Ula", id="8"), record("corp", "Corp", FacilityID="x"))
    client.load(table(header_row("2", "c", API10="3305300001", CURRENT_OPERATOR="OTHER")))
    client.decide("different", "corp", "y")
    client.delete("gov")
    after = folder.rows()

    class Torn:
        def scan(self):
            return filter(None, (choose([before, after]).get(key) for key in sorted(before.keys() | after.keys())))

    back_up(folder.installation._replace(table=Torn()), file, ignore_progress)

    assert restored(fresh, file).mended.counts
    assert fresh.client.masters()["g2"]["id"] == untouched


def test_a_folders_backup_is_of_one_moment(folder, file):
    before = data(folder.fill_records())
    late = [record("late", "Gov", FacilityID="9")]

    back_up(folder.installation, file, lambda *_: late and folder.client.put(late.pop()))

    assert {row.key: row for row, _ in Archive(file)} == before != data(folder)


def test_expiry_times_stay_and_what_has_expired_goes(folder, fresh, file, monkeypatch):
    now = int(time.time())
    soon, later = (StoredItem(("main|statuses-of|a", str(days)), expires=now + days * 86400) for days in (1, 3))
    folder.installation.table.fill([soon, later])
    back_up(folder.installation, file, ignore_progress)
    monkeypatch.setattr(time, "time", lambda: now + 2 * 86400)

    restored(fresh, file)

    assert list(fresh.rows().values()) == [later]


def test_a_restored_installation_reads_its_share_in_full(folder, fresh, file):
    Watermark(folder.client.services.context, "view").advance("2026-01-01T00:00:00+00:00", set())
    back_up(folder.installation, file, ignore_progress)

    restored(fresh, file)

    assert Watermark(fresh.client.services.context, "view").read() is None


def test_nothing_is_restored_over_data_or_backed_up_over_a_file(either, file):
    either.client.put(record("a", "Gov", FacilityID="1"))
    back_up(either.installation, file, ignore_progress)
    before = either.rows()

    with pytest.raises(Conflict, match="data here already"):
        restored(either, file)
    with pytest.raises(Invalid, match="already exists"):
        back_up(either.installation, file, ignore_progress)
    assert (either.rows(), file.stat().st_mode & 0o077) == (before, 0)


def interrupt_at(doing, count):
    calls = []

    def advance(what, _):
        calls.append(what)
        if calls.count(doing) == count:
            raise Unavailable("interrupted")

    return advance


@pytest.mark.parametrize("moment", [("Copying", 60), ("Checking", 1)])
def test_an_interrupted_restore_is_finished_by_running_it_again(either, fresh, file, tmp_path, moment):
    back_up(fresh.fill_records().installation, file, ignore_progress)
    back_up(fresh.installation, other := tmp_path / "other", ignore_progress)

    with pytest.raises(Unavailable):
        restore(either.installation, Archive(file), interrupt_at(*moment))
    for refused in (
        lambda: require_whole(either.installation.backend),
        lambda: restored(either, other),
        lambda: back_up(either.installation, tmp_path / "half", ignore_progress),
    ):
        with pytest.raises(Conflict, match="has not finished"):
            refused()
    for method, path in (("GET", "/api/wells/v1/export"), ("POST", "/api/wells/v1/apply")):
        answer = either.client.http(method, path, [])
        assert (answer.status, "`onewell restore` again" in answer.body["message"]) == (503, True)
    restored(either, file)

    require_whole(either.installation.backend)
    assert data(either) == data(fresh)


def test_the_marker_of_an_unfinished_restore_keeps_its_stored_form(folder, fresh, file):
    back_up(folder.fill_records().installation, file, ignore_progress)

    with pytest.raises(Unavailable):
        restore(fresh.installation, archive := Archive(file), interrupt_at("Checking", 1))

    marker = Documents(fresh.installation.backend, "").get("restore").value
    assert marker == {"id": archive.id, "taken": archive.taken, "copied": True}


@pytest.mark.parametrize(
    ("archived", "line"),
    [
        (ArchivedItem(StoredItem(("main|kinds", "a"))), b'["main|kinds","a",0,null,null,null]\n'),
        (
            ArchivedItem(StoredItem(("main|a", "."), body=b"\x01j1", revision=2, expires=3)),
            b'["main|a",".",2,3,"AWox",null]\n',
        ),
        (
            ArchivedItem(StoredItem(("main|a", "."), body=b"\x01fbodies/" + b"0" * 64 + b"/" + b"0" * 64), b"\x01j1"),
            b'["main|a",".",0,null,"AWZib2RpZXMv' + b"MDAw" * 21 + b"MC8w" + b"MDAw" * 21 + b'","AWox"]\n',
        ),
    ],
    ids=["index key", "item", "item with a file"],
)
def test_a_line_of_the_backup_keeps_its_stored_form(archived, line):
    assert (encode_archived_item(archived), decode_archived_item(json.loads(line))) == (line, archived)


def test_an_interrupted_backup_leaves_no_file(folder, file):
    with pytest.raises(Unavailable):
        back_up(folder.fill_records().installation, file, interrupt_at("Copying", 60))

    assert list(file.parent.glob("*backup*")) == []


def lines(change):
    return lambda content: gzip.compress(b"".join(change(gzip.decompress(content).splitlines(keepends=True))))


def with_row(*row):
    return lines(lambda old: [old[0], json.dumps(row).encode() + b"\n", *old[2:]])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: content[: len(content) // 2], "cut short"),
        (lambda content: content[:-3], "cut short"),
        (lines(lambda old: old[:-1]), "cut short"),
        (lines(lambda old: old[:3] + old[4:]), "damaged"),
        (lambda content: content[:-8] + bytes(8), "damaged"),
        (lambda content: content[:200] + bytes(9) + content[209:], "damaged"),
        (lambda content: content * 2, "damaged"),
        (lambda _: b"", "not a onewell backup"),
        (lambda _: b"API10,NAME\n", "not a onewell backup"),
        (with_row("main|a", ".", 1, None, "AWYuLi9vdXRzaWRl", "AA=="), "damaged"),  # names the file ../outside
        (with_row("main|a", "", 0, None, None, None), "damaged"),
        (lines(lambda old: [b'{"onewell": 2}\n']), "format 2.*upgrade onewell"),
        (lines(lambda old: [old[0].replace(b'"format":2', b'"format":3'), *old[1:]]), "format 3.*upgrade onewell"),
    ],
)
def test_a_damaged_or_newer_backup_is_refused_before_it_is_used(folder, file, spoil, message):
    folder.client.put(record("a", "Gov", FacilityID="1"))
    back_up(folder.installation, file, ignore_progress)
    file.write_bytes(spoil(file.read_bytes()))

    with pytest.raises((Invalid, UnknownFormat), match=message):
        Archive(file)


def test_data_of_a_newer_format_is_not_backed_up_under_an_older_one(folder, file):
    folder.installation.table.fill([StoredItem((f"main|record|{wellbore('a')}", MAIN), b"\x03j{}", 1)])

    with pytest.raises(UnknownFormat, match="upgrade onewell"):
        back_up(folder.installation, file, ignore_progress)


def test_an_item_whose_file_is_gone_is_named(folder, file):
    folder.client.put(raw("big", noise=os.urandom(500_000).hex()))
    folder.installation.backend.files.delete(folder.installation.backend.files.names("bodies"))

    assert back_up(folder.installation, file, ignore_progress).gaps == [
        "record|main:well:big is left out, as its file was purged meanwhile, or is lost"
    ]
