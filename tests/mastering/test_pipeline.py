import json
import random
from contextlib import closing

import pytest

from onewell.mastering import component_reader
from onewell.worker import consume
from tests.matching.reference import Reference, Rules
from tests.matching.worlds import SOURCES, WORKED_CASES, as_payload, as_wks, random_record, random_rules, world
from tests.support.platform import Platform, match_rules, merge_rules, record


class History:
    """Sends random changes through the real pipeline, and keeps a plain copy of the final state."""

    def __init__(self, platform, chance, too_common):
        self.platform, self.chance, self.too_common = platform, chance, too_common
        self.rules, self.live, self.decisions = {}, {}, {}
        for source in SOURCES:
            self.change_rules(source)

    def step(self):
        chance = self.chance
        action, id = chance.random(), f"r{chance.randrange(10)}"
        if action < 0.07:
            self.change_rules(chance.choice(SOURCES))
        elif action < 0.2 and len(self.live) > 2:
            self.decide(chance.choice(["same", "different"]), chance.sample(sorted(self.live), 2))
        elif action < 0.25 and self.decisions:
            del self.decisions[undone := chance.choice(list(self.decisions))]
            assert self.platform.http("DELETE", f"/data-mastering/v1/decisions/{undone}").status == 204
        elif action < 0.4 and self.live.pop(id, None):
            self.platform.delete(id, settle=False)
        else:
            self.live[id] = random_record(chance, id)
            self.platform.put(as_wks(self.live[id]), settle=False)

    def change_rules(self, source):
        self.rules[source] = random_rules(self.chance, distances=self.too_common == 500)
        self.platform.apply(as_payload(source, self.rules[source]), settle=False)

    def decide(self, type, names):
        answer = self.platform.decide(type, *names, settle=False)
        assert answer.status in (201, 409)
        if answer.status == 201:
            self.decisions[answer.body["id"]] = (type, names)

    def expected(self):
        same, different = (
            [ids for kind, ids in self.decisions.values() if kind == type] for type in ("same", "different")
        )
        return Reference(list(self.live.values()), self.rules, same, different, self.too_common).group()

    def replayed_on(self, fresh):
        fresh.apply(*(as_payload(source, each) for source, each in self.rules.items()), settle=False)
        everyone = {name for _, names in self.decisions.values() for name in names} | self.live.keys()
        fresh.put(
            *(as_wks(self.live.get(name, {"id": name, "source": "A"})) for name in sorted(everyone)), settle=False
        )
        for type, names in self.decisions.values():
            fresh.decide(type, *names, settle=False)
        for name in everyone - self.live.keys():
            fresh.delete(name, settle=False)
        fresh.settle()
        return fresh


def deliver_badly(platform, chance):
    """Empty the queues in a random order, repeating some messages and splitting others in two."""
    waiting = []
    while True:
        platform.embedded.queues.drain(lambda queue, body, _: waiting.append((queue, json.loads(body))))
        if not waiting:
            return
        queue, message = waiting.pop(chance.randrange(len(waiting)))
        if chance.random() < 0.15:
            waiting.append((queue, message))
        if queue == "master" and len(message["ids"]) > 1 and chance.random() < 0.5:
            waiting.append((queue, {**message, "ids": [message["ids"].pop()]}))
        consume(platform.backend, queue, json.dumps(message), False)


def outcome(platform):
    cases = [
        (each["type"], each["recordId"], [one["id"] for one in each.get("candidateRecords", ())])
        for each in platform.cases()
    ]
    return {names: master["data"] for names, master in platform.masters().items()}, sorted(cases)


@pytest.mark.parametrize("seed", range(30))
def test_the_masters_and_cases_depend_only_on_the_final_records_rules_and_decisions(
    platform, tmp_path, monkeypatch, seed
):
    chance, too_common = random.Random(seed), 3 if seed % 3 == 0 else 500
    monkeypatch.setattr(component_reader, "TOO_COMMON", too_common)
    history = History(platform, chance, too_common)

    for number in range(40):
        history.step()
        if chance.random() < 0.6 or number == 39:
            deliver_badly(platform, chance)
            held = sorted(each["recordId"].split(":")[2] for each in platform.cases() if each["type"] == "held")
            assert (platform.groups(), held) == history.expected()

    with closing(Platform(tmp_path / "fresh")) as fresh:
        assert outcome(platform) == outcome(history.replayed_on(fresh))


@pytest.mark.parametrize("seed", range(10))
def test_too_common_grid_cells_leave_no_trace_of_history(platform, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(component_reader, "TOO_COMMON", 4)
    history = History(platform, random.Random(seed), too_common=500)

    for _ in range(30):
        history.step()
        platform.settle()

    with closing(Platform(tmp_path / "fresh")) as fresh:
        assert outcome(platform) == outcome(history.replayed_on(fresh))


@pytest.mark.parametrize(("text", "corp", "groups", "held"), WORKED_CASES)
@pytest.mark.parametrize("order", [1, -1])
def test_the_worked_cases_hold_when_records_arrive_one_by_one(platform, text, corp, groups, held, order):
    platform.apply(as_payload("Gov", Rules([["code"]])), as_payload("Corp", corp))

    for plain in world(text)[::order]:
        platform.put(as_wks(plain))

    assert (platform.groups(), [each["recordId"].split(":")[2] for each in platform.cases()]) == (groups, held)


@pytest.fixture
def by_alias(platform):
    platform.apply(match_rules("A", ["Aliases[#]"]))
    return lambda name, aliases, **data: record(name, "A", Aliases=list(aliases), **data)


def test_after_a_split_the_larger_part_keeps_the_id(platform, by_alias):
    platform.put(by_alias("a", "1"), by_alias("b", "1"), by_alias("c", "1"))
    [before] = platform.golden("Wellbore")

    platform.put(by_alias("a", "2"))

    assert platform.masters()["b c"]["id"] == before["id"] != platform.masters()["a"]["id"]


def test_after_a_join_the_larger_master_keeps_its_id_and_the_other_leads_to_it(platform, by_alias):
    platform.put(by_alias("a", "1"))
    platform.put(by_alias("b", "2"), by_alias("c", "2"))
    before = platform.masters()

    platform.put(by_alias("a", "2"))

    assert platform.masters()["a b c"]["id"] == before["b c"]["id"]
    assert platform.http("GET", f"/api/storage/v2/records/{before['a']['id']}").status == 404
    [found] = platform.http("GET", f"/api/wells/v1/explain?what={before['a']['id']}").body["results"]
    assert found["masterId"] == before["b c"]["id"]


def test_a_tie_goes_to_the_older_master(platform, by_alias):
    platform.put(by_alias("old", "1"))
    platform.put(by_alias("new", "2"))
    before = platform.masters()

    platform.put(by_alias("old", "2"))

    assert platform.masters()["new old"]["id"] == before["old"]["id"]


def test_a_revived_record_gets_its_master_back(platform, by_alias):
    platform.put(by_alias("a", "1"))
    [before] = platform.golden("Wellbore")

    platform.delete("a")
    assert platform.groups() == []
    platform.put(by_alias("a", "1"))

    assert platform.masters()["a"]["id"] == before["id"]


def test_a_master_gets_a_version_only_when_its_values_change(platform):
    platform.put(record("a", "A", FacilityID="1", Name="wins"), record("b", "B", FacilityID="1", Name="loses"))
    [before] = platform.golden("Wellbore")

    platform.put(record("b", "B", FacilityID="1", Name="loses again"))
    [after] = platform.golden("Wellbore")
    platform.apply(merge_rules(("data.*", ["B"])))
    [reranked] = platform.golden("Wellbore")

    assert (after["version"], after["data"]) == (before["version"], before["data"])
    assert after["ancestry"] != before["ancestry"]
    assert (reranked["data"]["Name"], reranked["version"] > before["version"]) == ("loses again", True)


def test_records_meet_only_within_a_scope_and_major_version(platform):
    other_major = {**record("c", "A", FacilityID="1"), "kind": "osdu:wks:master-data--Wellbore:2.0.0"}
    newer = {**record("d", "A", FacilityID="1"), "kind": "osdu:wks:master-data--Wellbore:1.10.0"}

    platform.put(
        record("a", "A", FacilityID="1"), record("b", "A", tags={"scope": "P"}, FacilityID="1"), other_major, newer
    )

    assert platform.groups() == ["a d", "b"]
    assert platform.masters()["a d"]["kind"] == "osdu:wke:master-data--Wellbore:1.10.0"


def test_a_value_that_more_than_500_share_matches_nothing_until_it_is_rarer(platform):
    platform.put(*(record(f"r{number}", "A", FacilityID="X") for number in range(500)))
    assert len(platform.groups()) == 1

    platform.put(record("one-more", "A", FacilityID="X"))
    assert len(platform.groups()) == 501

    platform.delete("r7")
    assert len(platform.groups()) == 1


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        (" ab ", "AB", True),
        (12, "12", True),
        (12.0, 12, True),
        ("012", 12, False),
        ("", " ", False),
        ([1, "a"], [1.0, "A"], True),
        ("p:e:1:", "p:e:1", True),
        (True, 1, False),
    ],
)
def test_key_values_are_compared_loosely_but_not_too_loosely(platform, first, second, together):
    platform.put(record("a", "A", FacilityID=first), record("b", "B", FacilityID=second))

    assert platform.groups() == (["a b"] if together else ["a", "b"])


def test_conditions_pick_the_elements_that_a_key_compares(platform):
    kind = {"type": "equals", "attribute": "data.N[#].t", "value": "{datapartition}:reference-data--T:UWI:"}
    owner = {"type": "contains", "attribute": "data.N[#].by", "value": "ACME"}
    platform.apply(match_rules("A", [{"matchKey": "data.N[#].v", "andCondition": [kind, owner]}]))
    uwi = "main:reference-data--T:UWI"

    platform.put(
        record("a", "A", N=[{"v": "1", "t": f"{uwi}:", "by": "ACME Ltd"}]),
        record("b", "A", N=[{"v": "0"}, {"v": "1", "t": uwi, "by": "ACME"}]),
        record("c", "A", N=[{"v": "1", "t": uwi}, {"v": "1", "by": "ACME"}]),
    )

    assert platform.groups() == ["a b", "c"]


def test_each_outcome_has_its_status(platform):
    platform.apply(match_rules("Corp", ["FacilityName"]))
    platform.put(
        record("g1", "Gov", FacilityID="1", FacilityName="X"),
        record("g2", "Gov", FacilityID="2", FacilityName="X"),
        record("held", "Corp", FacilityName="X"),
        record("keyless", "Gov", FacilityName="Y"),
        record("sourceless", FacilityID="3"),
        record("ruleless", "Gov", "Rig", FacilityID="4"),
    )

    outcomes = {
        each.get("additionalProperties", {}).get("inputRecordId", each["recordId"]).split(":")[2]: (
            each["status"],
            each["errorCode"],
        )
        for each in platform.statuses(stage="WKE_SYNC")
    }
    assert outcomes == {
        "g1": ("SUCCESS", 0),
        "g2": ("SUCCESS", 0),
        "held": ("PARTIAL_SUCCESS", 409),
        "keyless": ("PARTIAL_SUCCESS", 0),
        "sourceless": ("FAILED", 400),
        "ruleless": ("SKIPPED", 404),
    }


def test_a_reference_is_shown_as_its_master_without_rewriting_the_golden_record(platform):
    platform.put(
        record("o1", "A", "Organisation", OrganisationID="1"), record("o2", "A", "Organisation", OrganisationID="2")
    )
    platform.put(record("o3", "A", "Organisation", OrganisationID="2"))
    platform.put(
        record(
            "w", "A", FacilityID="1", Operator="main:master-data--Organisation:o1:", Other="main:master-data--Rig:r:"
        )
    )
    [before] = platform.golden("Wellbore")

    platform.put(record("o1", "A", "Organisation", OrganisationID="2"))

    [after], [organisation] = platform.golden("Wellbore"), platform.golden("Organisation")
    assert after["data"]["Operator"] == f"{organisation['id']}:" != before["data"]["Operator"]
    assert (after["version"], after["data"]["Other"]) == (before["version"], "main:master-data--Rig:r:")
