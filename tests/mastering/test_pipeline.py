import random
from contextlib import closing

import pytest

from onewell.mastering import area
from tests.mastering.reference import reference_groups
from tests.mastering.worlds import SOURCES, as_payload, as_wks, random_record, random_rules
from tests.support.platform import Platform, match_rules, merge_rules, record


@pytest.mark.parametrize("seed", range(24))
def test_the_masters_depend_only_on_the_final_records_and_rules(tmp_path, monkeypatch, seed):
    chance, too_common = random.Random(seed), 3 if seed % 3 == 0 else 500
    monkeypatch.setattr(area, "TOO_COMMON", too_common)
    rules, live = {source: random_rules(chance) for source in SOURCES}, {}
    with closing(Platform(tmp_path)) as platform:
        platform.apply(*(as_payload(source, each) for source, each in rules.items()))
        for _ in range(30):
            action, id = chance.random(), f"r{chance.randrange(10)}"
            if action < 0.08:
                rules[source := chance.choice(SOURCES)] = random_rules(chance)
                platform.apply(as_payload(source, rules[source]), settle=False)
            elif action < 0.3 and live.pop(id, None):
                platform.delete(id, settle=False)
            else:
                live[id] = random_record(chance, id)
                platform.put(as_wks(live[id]), settle=False)
            if chance.random() < 0.6:
                platform.settle()
                assert platform.groups() == reference_groups(list(live.values()), rules, too_common)[0]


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
