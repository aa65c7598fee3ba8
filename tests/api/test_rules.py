import pytest

from tests.support.platform import match_rules, merge_rules, record

BASE = "/data-mastering/v1"
KIND = "osdu:wks:master-data--Wellbore:1.*.*"
TYPE = {"type": "equals", "attribute": "data.NameAliases[#].AliasNameTypeID", "value": "uwi"}


def alias(**fields):
    return {"matchKey": "data.NameAliases[#].AliasName", **fields}


@pytest.mark.parametrize("base", [BASE, f"/api{BASE}"])
@pytest.mark.parametrize("kind", [KIND, "osdu%3Awks%3Amaster-data--Wellbore%3A1.%2A.%2A", KIND.replace("*", "2")])
def test_rules_come_back_as_sent(platform, base, kind):
    matching = match_rules("Corp A/S", ["FacilityName", alias(andCondition=[TYPE])], ["FacilityID"])
    merging = merge_rules(("data.*", ["Gov", "Corp"]))

    assert platform.http("PUT", f"{base}/match-rules", matching)[:2] == (200, {"message": KIND})
    assert platform.http("PUT", f"{base}/merge-rules", merging)[:2] == (200, {"message": KIND})
    assert platform.http("GET", f"{base}/match-rules/{kind}/Corp%20A%2FS").body == matching
    assert platform.http("GET", f"{base}/merge-rules/{kind}").body == merging


@pytest.mark.parametrize(
    ("entity", "key"),
    [
        ("Well", "FacilityID"),
        ("Wellbore", "FacilityID"),
        ("Field", "FieldID"),
        ("Basin", "BasinID"),
        ("Organisation", "OrganisationID"),
    ],
)
def test_the_default_rules_are_read_as_source_system_and_apply(platform, entity, key):
    kind = f"osdu:wks:master-data--{entity}:1.*.*"
    platform.put(
        *(record(name, name, entity, **{key: value}) for name, value in {"a": "1", "b": "1", "c": "2"}.items())
    )

    assert platform.http("GET", f"{BASE}/match-rules/{kind}/system").body == match_rules("system", [key], entity=entity)
    assert platform.http("GET", f"{BASE}/match-rules/{kind}/Corp").status == 404
    assert platform.http("GET", f"{BASE}/merge-rules/{kind}").status == 404
    assert platform.groups(entity) == ["a b", "c"]


def with_key(key):
    return match_rules("Corp", [key])


GOOD = match_rules("Corp", ["FacilityID"])
KEY = "matchRules[0].matchKeys[0]"


@pytest.mark.parametrize(
    ("payload", "field"),
    [
        ({**GOOD, "kind": "osdu:wks:master-data--Wellbore:1.0.0"}, "kind"),
        ({**GOOD, "kind": "osdu:wks:master-data--Wellbore:*.*.*"}, "kind"),
        ({**GOOD, "kind": "osdu:wks:reference-data--Unit:1.*.*"}, "kind"),
        ({**GOOD, "kind": "osdu:raw:master-data--Wellbore:1.*.*"}, "kind"),
        ({"kind": KIND, "matchRules": GOOD["matchRules"]}, "source"),
        ({**GOOD, "source": "system"}, "source"),
        ({**GOOD, "source": "s" * 26}, "source"),
        ({**GOOD, "matchRules": []}, "matchRules"),
        ({**GOOD, "matchRules": GOOD["matchRules"] * 2}, "matchRules[1].priority"),
        *(
            ({**GOOD, "matchRules": [{**GOOD["matchRules"][0], "priority": bad}]}, "matchRules[0].priority")
            for bad in (0, 1.5, "1", True)
        ),
        (match_rules("Corp", []), "matchRules[0].matchKeys"),
        (with_key({}), f"{KEY}.matchKey"),
        (with_key({"matchKey": "tags.name"}), f"{KEY}.matchKey"),
        (with_key("ExtensionProperties.Name"), f"{KEY}.matchKey"),
        (with_key("NameAliases[*].AliasName"), f"{KEY}.matchKey"),
        (with_key("NameAliases[0].AliasName"), f"{KEY}.matchKey"),
        (with_key(alias(andCondition=[TYPE], orCondition=[TYPE])), f"{KEY}.orCondition"),
        (with_key(alias(andCondition=[{**TYPE, "type": "notEquals"}])), f"{KEY}.andCondition[0].type"),
        (with_key(alias(andCondition=[{**TYPE, "value": 1}])), f"{KEY}.andCondition[0].value"),
        (
            with_key(alias(andCondition=[{"type": "equals", "attribute": TYPE["attribute"]}])),
            f"{KEY}.andCondition[0].value",
        ),
        (with_key(alias(orCondition=[{**TYPE, "attribute": "data.Other[#].x"}])), f"{KEY}.orCondition[0].attribute"),
        (with_key(alias(normalize="api11")), f"{KEY}.normalize"),
        ({**GOOD, "mustAgre": []}, "mustAgre"),
        ([], "the document"),
        ("{", "the body.line 1, column 2"),
    ],
)
def test_bad_match_rules_are_refused_naming_the_field(platform, payload, field):
    answer = platform.http("PUT", f"{BASE}/match-rules", payload)

    assert (answer.status, answer.body["message"].partition(": ")[0]) == (400, field)
    assert platform.http("GET", f"{BASE}/match-rules/{KIND}/Corp").status == 404


@pytest.mark.parametrize(
    ("payload", "field"),
    [
        (merge_rules(), "mergeRules"),
        (merge_rules(("data.A",)), "mergeRules[0].rules"),
        (merge_rules(("data.A", [])), "mergeRules[0].rules[0].priorities"),
        (merge_rules(("data.A", ["s" * 26])), "mergeRules[0].rules[0].priorities[0]"),
        (merge_rules(("data.A", ["a"]), ("data.A", ["b"])), "mergeRules[1].attribute"),
        (merge_rules(("tags.A", ["a"])), "mergeRules[0].attribute"),
        (merge_rules(("data.A[*].b", ["a"])), "mergeRules[0].attribute"),
        (merge_rules(("data.A[#].b[*]", ["a"])), "mergeRules[0].attribute"),
        (merge_rules(("data.A[#].b", ["a"])), "mergeRules[0].rules[0].andCondition"),
        (
            merge_rules(("data.A[*]", {"priorities": ["a"], "orCondition": [TYPE]})),
            "mergeRules[0].rules[0].orCondition",
        ),
        (merge_rules(("data.A", ["a"]), entity="Well:2"), "kind"),
        ("null", "the document"),
    ],
)
def test_bad_merge_rules_are_refused_naming_the_field(platform, payload, field):
    answer = platform.http("PUT", f"{BASE}/merge-rules", payload)

    assert (answer.status, answer.body["message"].partition(": ")[0]) == (400, field)


def test_saved_rules_reach_existing_masters_under_the_replys_correlation_id(platform):
    platform.put(record("a", "A", FacilityID="1", FacilityName="X"), record("b", "B", FacilityID="2", FacilityName="x"))

    answer = platform.http("PUT", f"{BASE}/match-rules", match_rules("A", ["FacilityName"]))
    platform.settle()

    assert platform.groups() == ["a b"]
    assert platform.statuses(correlationId=answer.headers["correlation-id"][0], message="Master record stored")
