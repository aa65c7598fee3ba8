import shutil
from contextlib import closing, contextmanager

import pytest

from onewell.admin import partition_checks
from onewell.admin.installation import StoredItem
from onewell.backends.sqlite.installation import folder_installation
from onewell.core.errors import UnknownFormat
from onewell.mastering import component_reader
from onewell.storage.documents import MAIN, Put
from tests.admin.sample import SampleInstallation, wellbore
from tests.support.platform import ACL, Platform, record


@contextmanager
def open_sample(folder):
    with closing(Platform(folder)) as platform, folder_installation(folder) as installation:
        yield SampleInstallation(platform, installation)


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    with open_sample(folder := tmp_path_factory.mktemp("healthy")) as made:
        made.fill()
    return folder


@pytest.fixture
def sample(healthy, tmp_path):
    with open_sample(shutil.copytree(healthy, tmp_path / "copy")) as made:
        yield made


def losing(*starts):
    return lambda sample: sample.remove([row for row in sample.rows().values() if row.name.startswith(starts)])


def changing(start, change):
    """Make a damage that rewrites, with no event, the heads or match entries whose names have this start."""

    def damage(sample):
        documents = sample.client.services.context.documents
        names = [row.name for row in sample.rows().values() if row.name.startswith(start) and row.key[1] == MAIN]
        assert names
        for name in names:
            revision, value = documents.get(name)
            change(value)
            documents.put(Put(name, MAIN, value, revision))

    return damage


def putting(name, part, value):
    return lambda sample: sample.client.services.context.documents.put(Put(name, part, value))


def renamed(head):
    head[0]["data"]["FacilityName"] = "Wrong"


def an_extra_master(sample):
    documents = sample.client.services.context.documents
    head = documents.get(f"record|{sample.client.masters()['corp gov']['id']}").value
    head[0]["id"] = wellbore("wke-extra")
    documents.put(Put(f"record|{head[0]['id']}", MAIN, head))
    documents.index([(f"kind|{head[0]['kind']}|0", head[0]["id"])])


def a_wrong_membership(sample):
    other = sample.client.masters()["x y"]["id"]
    changing(f"entry|{wellbore('corp')}", lambda entry: entry.__setitem__(0, other))(sample)


GOLDEN = f"record|{wellbore('wke-')}"
MADE = "record|main:master-data--Well:"

DAMAGE = {
    "kinds": (losing("kinds"), "index"),
    "ids of a kind": (losing("kind|"), "index"),
    "words": (losing("word|"), "index"),
    "buckets": (losing("bucket|"), "index"),
    "followers": (losing("followers|"), "index"),
    "referrers": (losing("raw-referrers|"), "index"),
    "rows of a source": (losing("rows-of|"), "index"),
    "entries": (losing("entry|"), "entry"),
    "key values": (changing(f"entry|{wellbore('g')}", lambda entry: entry[12].clear()), "entry"),
    "membership": (a_wrong_membership, "master"),
    "masters": (losing(GOLDEN), "master"),
    "golden values": (changing(GOLDEN, renamed), "master"),
    "retired masters": (changing(GOLDEN, lambda head: head.__setitem__(1, True)), "master"),
    "extra master": (an_extra_master, "master"),
    "WKS records": (losing(MADE), "wks"),
    "WKS values": (changing(MADE, renamed), "wks"),
    "rows": (changing("record|main:well-header:", lambda head: head[0].update(acl={**ACL, "viewers": []})), "row"),
    "operators": (losing("record|main:master-data--Organisation:ACME"), "row"),
    "cases": (losing("cases"), "case"),
    "extra case": (putting("cases", wellbore("x"), {"family": "f", "reason": "held", "candidates": []}), "case"),
    "extra too-common marker": (putting("too-common", "bucket", {"family": "f"}), "master"),
    "list of decisions": (losing("decisions"), "decision"),
    "copies of decisions": (losing("decided|"), "decision"),
    "all that is derived but the masters": (losing("kind", "word|", "bucket|", "entry|", "cases", "decided|"), "index"),
}


def test_a_healthy_installation_has_no_faults_and_mending_writes_nothing(either):
    before = (either.fill() if isinstance(either.client, Platform) else either.fill_records()).rows()

    outcome = either.check(mend=True)

    assert (outcome.mended.counts, outcome.standing.counts, either.rows()) == ({}, {}, before)
    assert outcome.records == sum(row.name.startswith("record|") and row.key[1] == MAIN for row in before.values())


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_found_without_a_write_and_mended_with_the_same_master_ids(sample, name, monkeypatch):
    monkeypatch.setattr(partition_checks, "IDS_PER_MESSAGE", 4)
    (damage, fault), seen = DAMAGE[name], sample.visible_state()
    damage(sample)
    damaged = sample.rows()

    assert fault in sample.faults()
    assert (sample.rows(), sample.client.embedded.queues.waiting()) == (damaged, {})
    outcome = sample.check(mend=True)

    assert outcome.standing.to_json() == []
    assert fault in {each.name for each in outcome.mended.counts}
    assert sample.visible_state() == seen


def test_a_stack_is_mended_too(cloud):
    seen = cloud.fill_records().visible_state()
    losing("bucket|", f"entry|{wellbore('g')}", "word|")(cloud)

    assert cloud.faults() >= {"index", "entry"}
    assert cloud.check(mend=True).standing.to_json() == []
    assert cloud.visible_state() == seen


def test_what_was_made_from_a_lost_record_is_retired(sample):
    losing("record|main:well:w1", f"record|{wellbore('corp')}")(sample)

    assert sample.faults() >= {"orphan", "entry"}
    assert sample.check(mend=True).standing.to_json() == []
    assert "gov" in sample.client.groups()
    assert "Draugen" not in str(sample.client.golden())


def test_an_undone_decision_is_not_revived_from_a_stale_copy(sample):
    copies = [row for row in sample.rows().values() if row.name.startswith("decided|")]
    for each in sample.visible_state()[2]["results"]:
        sample.client.http("DELETE", f"/data-mastering/v1/decisions/{each['id']}")
    sample.installation.settle()
    seen = sample.visible_state()
    sample.installation.table.fill(copies)

    assert sample.check(mend=True).standing.to_json() == []
    assert sample.visible_state() == seen


def test_a_too_common_bucket_is_no_fault(folder, monkeypatch):
    monkeypatch.setattr(component_reader, "TOO_COMMON", 2)
    folder.client.put(*(record(name, "Gov", FacilityID="1") for name in "abc"))

    assert (len(folder.client.cases()), folder.faults()) == (1, set())


@pytest.mark.parametrize("body", [b"\x01zrubbish", b"\x01j{", b"\x01j[1]", b"\x01?", b"\x01fbodies/lost"])
def test_an_unreadable_item_is_named_and_nothing_is_built_on_it(sample, body):
    sample.installation.table.fill([StoredItem(key := (f"main|record|{wellbore('g1')}", MAIN), body, 9)])
    before = sample.rows()

    [fault] = sample.check(mend=True).standing.to_json()

    assert (fault["type"], fault["examples"], sample.rows()) == ("unreadable", [" ".join(key)], before)


def test_a_newer_format_is_refused_and_not_taken_for_damage(either):
    either.installation.table.fill([StoredItem((f"main|record|{wellbore('g1')}", MAIN), b"\x03j{}", 1)])

    with pytest.raises(UnknownFormat, match=r"format 3.*upgrade onewell"):
        either.check(mend=True)
    answer = either.client.http("GET", f"/api/storage/v2/records/{wellbore('g1')}")
    assert "upgrade onewell" in answer.body["message"]


def test_a_county_and_a_vendor_that_a_later_source_names_too_are_no_fault(onewell):
    for source in ("first", "second"):
        onewell("load", onewell.write(f"{source}.csv", "API,Name,County,IHS_ID\n3305300001,SMITH 1,McKenzie,7\n"))

    assert "all is as the records and rules imply" in onewell("verify")
