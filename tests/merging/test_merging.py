import pytest

from onewell.merging.golden_record import build_master
from onewell.merging.rules import MergeRules
from onewell.merging.survivorship import merge
from tests.support.platform import merge_rules, record


def master(contributors, *attributes):
    rules = MergeRules(merge_rules(*attributes) if attributes else None, "main")
    versioned = [{**each, "version": 7} for each in contributors]
    built = build_master("main:master-data--Wellbore:wke-1", versioned, rules, "main")
    assert build_master(built["id"], versioned[::-1], rules, "main") == built
    assert merge(versioned, rules).data == built["data"], "explain must see the same values"
    return built


def when(priorities, attribute, *values, type="equals"):
    return {"priorities": priorities, "andCondition": [{"type": type, "attribute": attribute, "values": list(values)}]}


def typed(*pairs):
    return [{"t": pair.split("=")[0], "v": pair.split("=")[1]} for pair in pairs]


def test_each_attribute_follows_its_most_specific_rule():
    corp = record("c", "Corp", Name="A-1", Id="", Number=2, Aliases=typed("uwi=c-uwi", "reg=c-reg"))
    gov = record("g", "Gov", Name="15/9-A-1", Id="77", Aliases=typed("uwi=g-uwi", "lease=g-lease", "reg=g-reg"))

    built = master(
        [corp, gov],
        ("data.Name", ["Corp", "Gov"]),
        ("data.Aliases[*]", when(["Corp", "Gov"], "data.Aliases[#].t", "uwi", "lease")),
        ("data.*", ["Gov", "Corp"]),
    )

    assert built["data"] == {
        "Source": "Gov",
        "Name": "A-1",
        "Id": "77",
        "Number": 2,
        "Aliases": typed("uwi=c-uwi", "lease=g-lease", "reg=g-reg"),
    }


@pytest.mark.parametrize(
    ("value", "wins"), [("", False), (" ", False), ([], False), ({}, False), (None, False), (0, True), (False, True)]
)
def test_an_empty_value_never_wins(value, wins):
    assert master([record("a", "A", X=value), record("b", "B", X="b")])["data"]["X"] == (value if wins else "b")


def test_unlisted_sources_come_last_by_code_point_and_then_by_age():
    contributors = [
        record("1", "a", X=1, Y=1, Z=1),
        record("2", "B", X=2, Y=2),
        record("3", "B", tags={"sourceUpdatedAt": "2020-01-01T01:00:00+02:00"}, X=3, Y=3),
        record("4", "B", tags={"sourceUpdatedAt": "2020-01-01T00:00:00Z"}, X=4, Y=4),
        record("5", "z", X=5),
    ]

    assert master(contributors, ("data.*", ["z"]))["data"] == {"Source": "z", "X": 5, "Y": 4, "Z": 1}


def test_objects_are_taken_whole_unless_they_are_extensions_or_have_a_rule_inside():
    a = record("a", "A", Place={"x": 1}, Split={"p": "a", "q": "a"}, ExtensionProperties={"E": {"x": 1}})
    b = record(
        "b",
        "B",
        Place={"x": 2, "crs": "B"},
        Split={"p": "b", "q": "b", "r": "b"},
        ExtensionProperties={"E": {"y": 2}, "F": 2},
    )

    data = master([a, b], ("data.Split.q", ["B"]))["data"]

    assert (data["Place"], data["Split"]) == ({"x": 1}, {"p": "a", "q": "b", "r": "b"})
    assert data["ExtensionProperties"] == {"E": {"x": 1}, "F": 2}


def test_children_follow_the_nearest_enclosing_rule():
    a, b = (record(name, name.upper(), ExtensionProperties={"C": {"x": name, "y": name}, "D": name}) for name in "ab")

    data = master([a, b], ("data.ExtensionProperties", ["B"]), ("data.ExtensionProperties.C.x", ["A"]))["data"]

    assert data["ExtensionProperties"] == {"C": {"x": "a", "y": "b"}, "D": "b"}


def test_elements_belong_to_the_first_rule_that_they_pass_and_move_in_groups():
    a = record("a", "A", L=typed("x=a1", "y=a2", "z=a3"))
    b = record("b", "B", L=typed("y=b1", "y=b2", "x=b3", "w=b4"))

    data = master(
        [a, b],
        ("data.L[*]", when(["B"], "data.Elsewhere[#].t", "y"), when(["A"], "data.L[#].t", "z", type="notEquals")),
    )["data"]

    assert data["L"] == typed("y=b1", "y=b2", "x=a1", "w=b4", "z=a3")


@pytest.mark.parametrize(
    ("attribute", "of_a", "merged"),
    [
        ("data.L[#].v", [{"t": "x", "v": "a", "by": "a"}], [{"t": "x", "v": "b", "by": "a"}]),
        ("data.L[#]", [{"t": "x", "v": "a", "by": "a"}], typed("x=b")),
        ("data.L[#].v", typed("y=a"), typed("y=a", "x=b")),
    ],
)
def test_a_picked_element_is_patched_or_appended(attribute, of_a, merged):
    contributors = [record("a", "A", L=of_a), record("b", "B", L=typed("z=b", "x=b"))]

    assert master(contributors, (attribute, when(["B"], "data.L[#].t", "x")))["data"]["L"] == merged


@pytest.mark.parametrize(("checked", "winner"), [("yes", "b"), ("never", "c")])
def test_conditions_on_a_plain_attribute_test_each_contributor(checked, winner):
    contributors = [record("a", "A", X="a"), record("b", "B", X="b", Checked="yes"), record("c", "C", X="c")]

    data = master(contributors, ("data.X", when(["A", "B"], "data.Checked", checked)), ("data.*", ["C"]))["data"]

    assert data["X"] == winner


@pytest.mark.parametrize(
    ("strategy", "values", "winner"),
    [
        ("newest", ["a", "b", "c"], "c"),
        ("mostFrequent", ["a", "B ", "b"], "B "),
        ("longest", ["a", "bb", "cc"], "bb"),
        ("union", [[1], [2, 1], [3]], [1, 2, 3]),
    ],
)
def test_a_strategy_chooses_and_priorities_break_its_ties(strategy, values, winner):
    contributors = [record(s, s, tags={"sourceUpdatedAt": f"202{n}-01-01"}, X=values[n]) for n, s in enumerate("ABC")]

    assert (
        master(contributors, ("data.X", {"priorities": ["A", "B", "C"], "strategy": strategy}))["data"]["X"] == winner
    )


def test_meta_follows_the_values_that_survive():
    def unit(name, *names):
        return {"kind": "Unit", "name": name, "propertyNames": list(names)}

    a = {**record("a", "A", D=1, L=typed("y=1")), "meta": [unit("m", "D", "L[0].v"), unit("s", "Gone")]}
    b = {**record("b", "B", D=2, E=2, L=typed("y=2", "x=2")), "meta": [unit("ft", "D", "L[].v"), unit("m", "E")]}

    built = master([a, b], ("data.L[*]", when(["B"], "data.L[#].t", "x")))

    assert built["meta"] == [unit("m", "D", "L[1].v", "E"), unit("ft", "L[0].v")]


def test_the_envelope_combines_every_contributors():
    a = record("a", "A", tags={"sourceUpdatedAt": "2020-01-01", "t": "a"}, X=1)
    b = record("b", "B", tags={"t": "b", "u": "b"}, X=1)
    b |= {
        "legal": {"legaltags": ["a-licence"], "otherRelevantDataCountries": ["NO"]},
        "acl": {**a["acl"], "owners": ["data.b@main.onewell.local"]},
    }

    built = master([a, b])

    assert built["ancestry"] == {"parents": [f"{a['id']}:7", f"{b['id']}:7"]}
    assert (built["legal"]["legaltags"], built["legal"]["otherRelevantDataCountries"]) == (
        ["a-licence", "main-default"],
        ["NO", "US"],
    )
    assert built["acl"] == {"viewers": a["acl"]["viewers"], "owners": ["data.admins@main.onewell.local"]}
    assert built["tags"] == {"t": "a", "u": "b"}
