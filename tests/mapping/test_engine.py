import json
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onewell.core.errors import Invalid
from onewell.core.json import canonical_json
from onewell.mapping.engine import Mapping
from tests.mapping.definitions import constant, copy, definition, op


def mapped(data, *entries, meta=None):
    record = {"id": "opendes:well:w1", "kind": "acme:corp:well:1.0.0", "data": data, "meta": meta}
    before = deepcopy(record)
    result = Mapping(definition(*entries), "opendes").apply(record, None)
    assert record == before, "the raw record must never change"
    return result


def only_if(attribute, type="equals", **operand):
    return {"andCondition": [{"type": type, "attribute": f"data.{attribute}", **operand}]}


NAMES = {"official": "", "names": [{"t": "local", "v": "Troll A"}, {"t": "gov"}, {"t": "gov", "v": "31/6-A-1"}]}
TOPS = {"tops": [{"md": 10, "n": "a"}, {"n": "b"}, {"md": 25.5}, {}]}
CASES = {
    "copy keeps any value": (
        {"a": "", "b": 0, "c": None},
        [[copy("a", "A"), copy("b", "B"), copy("c", "C")]],
        {"A": "", "B": 0},
    ),
    "an absent source makes no containers": ({"a": 1}, [copy("a.b", "X.Y[#].Z")], {}),
    "a source may be outside data": ({}, [op("COPY", "kind", "data.Source")], {"Source": "acme:corp:well:1.0.0"}),
    "names may be quoted or padded": ({"a.b": {"c": 1}}, [op("COPY", 'data["a.b"]. c ', " data . X")], {"X": 1}),
    "a later write replaces": ({"a": 1, "b": 2}, [copy("a", "X"), copy("b", "X")], {"X": 2}),
    "positions pair up, then close": (
        TOPS,
        [copy("tops[].md", "T[].D"), copy("tops[*].n", "T[].N")],
        {"T": [{"D": 10, "N": "a"}, {"N": "b"}, {"D": 25.5}]},
    ),
    "gaps close": (TOPS, [copy("tops[].md", "T[]")], {"T": [10, 25.5]}),
    "nested arrays": ({"a": [[1, 2], [], [3]]}, [copy("a[][]", "A[].B[]")], {"A": [{"B": [1, 2]}, {"B": [3]}]}),
    "a numbered element": (
        TOPS,
        [[copy("tops[2].md", "T[0]"), copy("tops[0].md", "T[1]"), copy("tops[9].md", "T[0]")]],
        {"T": [25.5, 10]},
    ),
    "an entry shares one element": (
        {"a": 1, "b": 2},
        [[copy("a", "L[#].x"), copy("b", "L[#].y")], copy("a", "L[#].x")],
        {"L": [{"x": 1, "y": 2}, {"x": 1}]},
    ),
    "a final # appends": ({"a": 1}, [[copy("a", "L[#]"), copy("a", "L[#]")]], {"L": [1, 1]}),
    "a source # takes the first that passes and has a value": (
        NAMES,
        [copy("names[#].v", "N", **only_if("names[#].t", value="gov"))],
        {"N": "31/6-A-1"},
    ),
    "conditions filter elements": (
        NAMES,
        [copy("names[].v", "N[]", **only_if("names[].t", "notEquals", values=["gov"]))],
        {"N": ["Troll A"]},
    ),
    "another array needs some element": (
        NAMES,
        [
            constant(1, "A", **only_if("names[].v", "contains", value="Troll")),
            constant(1, "B", **only_if("official", "exists")),
        ],
        {"A": 1},
    ),
    "equals does not convert": (
        {"a": 1},
        [constant(1, "A", **only_if("a", values=["1", True])), constant(1, "B", **only_if("a", value=1.0))],
        {"B": 1},
    ),
    "a substructure merges": (
        {"crs": "ED50", "head": {"x": 1}},
        [[copy("crs", "L.crs"), op("COPY_SUBSTRUCTURE", "data.head", "data.L")]],
        {"L": {"crs": "ED50", "x": 1}},
    ),
    "the published misspelling works": ({"a": [1]}, [op("COPY_SUBSTRUCURE", "data.a", "data.A")], {"A": [1]}),
    "writing inside a copy": ({"a": {"b": {}}}, [copy("a", "A"), constant(1, "A.b.c")], {"A": {"b": {"c": 1}}}),
    "a constant gets the partition": (
        {"u": 1},
        [[copy("u", "L[#].v"), constant("{datapartition}:x", "L[#].t")]],
        {"L": [{"v": 1, "t": "opendes:x"}]},
    ),
    "constants alone make no element": (
        {},
        [[copy("u", "L[#].v"), constant(1, "L[#].t")], [constant(1, "M[#].t"), copy("u", "M[#].v")]],
        {},
    ),
    "a constant may come first": (
        {"u": 2},
        [[constant(1, "L[#].t"), constant(1, "L[#].v"), copy("u", "L[#].v")]],
        {"L": [{"t": 1, "v": 2}]},
    ),
    "constants may be all there is": ({}, [[constant(1, "L[#].t"), constant(2, "L[#].v")]], {"L": [{"t": 1, "v": 2}]}),
    "a constant fills written elements": (
        TOPS,
        [copy("tops[].md", "T[].D"), constant("m", "T[].U")],
        {"T": [{"D": 10, "U": "m"}, {"D": 25.5, "U": "m"}]},
    ),
    "elements within positions": (
        TOPS,
        [copy("tops[].n", "T[].N"), [copy("tops[].md", "T[].M[#].v"), constant("m", "T[].M[#].u")]],
        {"T": [{"N": "a", "M": [{"v": 10, "u": "m"}]}, {"N": "b"}, {"M": [{"v": 25.5, "u": "m"}]}]},
    ),
    "aggregate": (
        {"main": "OIL", "note": " ", "shows": ["GAS", "OIL"]},
        [op("AGGREGATE", ["data.main", "data.note", "data.shows[]"], "data.F", distinct=True)],
        {"F": ["OIL", "GAS"]},
    ),
    "concatenate": (
        {"quad": 15, "block": "9"},
        [op("CONCATENATE", [{"value": "NO"}, "data.quad", "data.sub", "data.block"], "data.N", delimiter="/")],
        {"N": "NO/15/9"},
    ),
    "concatenate needs a path's value": (
        {"a": True},
        [
            op("CONCATENATE", [{"value": "NO"}, "data.b"], "data.N"),
            op("CONCATENATE", ["data.a", "data.b"], "data.M", requireAll=True),
        ],
        {},
    ),
    "concatenate a whole array": (
        TOPS,
        [op("CONCATENATE", ["data.tops[].md"], "data.N", delimiter="+")],
        {"N": "10+25.5"},
    ),
    "concatenate by position": (
        {**TOPS, "w": "W"},
        [op("CONCATENATE", ["data.w", "data.tops[].n", "data.tops[].md"], "data.N[]", delimiter=" ")],
        {"N": ["W a 10", "W b", "W 25.5"]},
    ),
    "array index": (
        {"o": ["A", "B", "C"]},
        [
            op("COPY_ARRAY_INDEX", "data.o", f"data.{name}", index=index)
            for name, index in {"F": 0, "L": -1, "X": 3}.items()
        ],
        {"F": "A", "L": "C"},
    ),
    "priority": (
        NAMES,
        [
            op(
                "CONDITIONAL_PRIORITY",
                [
                    "data.official",
                    {"sourceProperty": "data.names[#].v", **only_if("names[#].t", value="gov")},
                    {"value": "?"},
                ],
                "data.N",
            )
        ],
        {"N": "31/6-A-1"},
    ),
    "priority falls to a literal": (
        {},
        [op("CONDITIONAL_PRIORITY", ["data.official", {"value": "?"}], "data.N")],
        {"N": "?"},
    ),
}


@pytest.mark.parametrize(("data", "entries", "expected"), CASES.values(), ids=CASES)
def test_operations(data, entries, expected):
    result = mapped(data, *entries)

    assert (canonical_json(result.data), result.warnings) == (canonical_json(expected), [])


@pytest.mark.parametrize(
    "entry",
    [
        copy("n", "N.deeper"),
        copy("n", "N[#]"),
        copy("n", "New.L[1].x"),
        op("COPY_SUBSTRUCTURE", "data.n", "data.X"),
        op("COPY_ARRAY_INDEX", "data.n", "data.X", index=0),
        op("CONCATENATE", ["data.o"], "data.X"),
        op("RELATIONSHIP", "data.n", "data.X"),
    ],
)
def test_what_cannot_be_done_is_skipped_with_a_warning(entry):
    result = mapped({"n": 1, "o": {"a": 1}}, copy("n", "N"), entry)

    assert result.data == {"N": 1}
    assert [warning.partition(":")[0] for warning in result.warnings] == ["entry 1"]


SHAPES = {"head": {"x": 1, "xy": [1, 2], "geo": {"xy": 1}}, "pts": [{"x": 1}, {}, {"x": 3}], "n": 1}


@pytest.mark.parametrize(
    ("names", "entries", "expected"),
    [
        (["head.x"], [copy("n", "P[#].X"), copy("head.x", "P[#].X")], ["P[1].X"]),
        (["pts[0].x", "pts[2].x"], [copy("pts[].x", "P[].X")], ["P[0].X", "P[1].X"]),
        (["head.geo.xy", "head.nothing"], [op("COPY_SUBSTRUCTURE", "data.head", "data.L")], ["L.geo.xy"]),
        (["head.xy"], [copy("head.xy[]", "L.xy[]")], ["L.xy"]),
        (["pts[].x"], [copy("pts[].x", "P[].X"), copy("pts[2].x", "Last")], ["P[].X", "Last"]),
        (["pts[2].x"], [op("COPY_ARRAY_INDEX", "data.pts", "data.P", index=-1)], ["P.x"]),
        (
            ["n"],
            [op("AGGREGATE", ["data.head.x", "data.n"], "data.A"), op("CONDITIONAL_PRIORITY", ["data.n"], "data.B")],
            ["A[1]", "B"],
        ),
        (["n"], [copy("n", "L.n"), op("COPY_SUBSTRUCTURE", "data.head", "data.L")], ["L.n"]),
        (["n"], [copy("n", "L.x"), op("COPY_SUBSTRUCTURE", "data.head", "data.L")], None),
        (["n"], [op("CONCATENATE", ["data.n"], "data.N")], None),
    ],
)
def test_meta_names_follow_their_values(names, entries, expected):
    nameless = {"kind": "CRS"}

    result = mapped(SHAPES, *entries, meta=[{"kind": "Unit", "propertyNames": names}, nameless])

    assert result.meta == ([{"kind": "Unit", "propertyNames": expected}] if expected else []) + [nameless]


@pytest.mark.parametrize(
    ("operation", "field", "hint"),
    [
        (op("COPPY", "data.a", "data.A"), "type", "did you mean 'COPY'?"),
        (copy("a", "A", delimiter="/"), "delimiter", "not a field of COPY"),
        (copy("a", "A", sourcePropety="x"), "sourcePropety", "did you mean 'sourceProperty'?"),
        ({"type": "COPY", "targetProperty": "data.A"}, "sourceProperty", "required"),
        (constant(None, "A"), "sourceProperty", "required"),
        (copy("a..b", "A"), "sourceProperty", "character 7"),
        (op("COPY", "data.a", "tags.a"), "targetProperty", "not under data"),
        (copy("a[]", "A"), "targetProperty", "has 0 []"),
        (op("AGGREGATE", ["data.a"], "data.A[]"), "targetProperty", "does not allow []"),
        (op("CONDITIONAL_PRIORITY", ["data.a[]"], "data.A"), "sourceProperties[0]", "does not allow []"),
        (op("COPY_ARRAY_INDEX", "data.a", "data.A"), "index", "required"),
        (copy("a", "A", **only_if("a", "equal", value=1)), "andCondition[0].type", "did you mean 'equals'?"),
    ],
)
def test_a_bad_operation_is_refused_with_its_location_and_a_hint(operation, field, hint):
    with pytest.raises(Invalid) as refused:
        Mapping(definition(copy("a", "A"), [copy("a", "A"), operation]), "opendes")

    assert refused.value.at == f"mappings[1].operations[1].{field}"
    assert hint in str(refused.value)


def test_text_from_a_definition_is_never_executed():
    text = "'\") or 1/0 #\n{1/0}"
    document = definition(
        [constant(text, "A"), op("CONCATENATE", ["data.a", {"value": text}], "data.B", delimiter=text)]
    )
    document["mappings"].append({"identifier": text, "operations": [copy("a", "A.') or 1/0 #")]})

    result = Mapping(document, "opendes").apply({"data": {"a": "a"}}, None)

    assert result.data == {"A": text, "B": f"a{text}{text}"}
    assert result.warnings[0].startswith(text)


PATHS = st.lists(st.sampled_from([".a", ".b", "[]", "[#]", "[0]", "[1]"]), max_size=4).map(
    lambda steps: "data.a" + "".join(steps)
)
VALUES = st.recursive(
    st.sampled_from([None, 0, "", "x"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
)
OPERATIONS = st.builds(op, st.sampled_from(["COPY", "COPY_SUBSTRUCTURE", "CONSTANT"]), PATHS, PATHS) | st.builds(
    op,
    st.sampled_from(["AGGREGATE", "CONCATENATE", "CONDITIONAL_PRIORITY"]),
    st.lists(PATHS, min_size=1, max_size=2),
    PATHS,
)


def is_valid(operation):
    try:
        Mapping(definition(operation), "opendes")
    except Invalid:
        return False
    return True


@settings(max_examples=300)
@given(VALUES, st.lists(st.lists(OPERATIONS.filter(is_valid), min_size=1, max_size=3), min_size=1, max_size=3), PATHS)
def test_any_valid_definition_gives_json_whether_or_not_meta_is_followed(value, entries, name):
    plain = mapped({"a": value}, *entries)
    traced = mapped({"a": value}, *entries, meta=[{"propertyNames": [name.removeprefix("data.")]}])

    assert canonical_json(plain.data) == canonical_json(traced.data)


IN_AN_ELEMENT = st.sampled_from(["", ".a", ".b", ".a.b"])


@settings(max_examples=300)
@given(st.lists(VALUES, max_size=4), st.lists(st.tuples(IN_AN_ELEMENT, IN_AN_ELEMENT), min_size=2, max_size=4))
def test_copies_that_share_a_pass_over_an_array_give_what_separate_entries_give(elements, pairs):
    copies = [op("COPY", f"data.a[]{source}", f"data.A[]{target}") for source, target in pairs]

    together, apart = mapped({"a": elements}, copies), mapped({"a": elements}, *([each] for each in copies))

    assert (json.dumps(together.data), bool(together.warnings)) == (json.dumps(apart.data), bool(apart.warnings))
