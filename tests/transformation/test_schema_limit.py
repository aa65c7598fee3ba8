import pytest

from onewell.core.errors import Invalid
from onewell.transformation import schema_check

DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/definitions/d{n + 1}"}] * 2} for n in range(60)} | {"d60": {}}
BACKTRACKING = "^(a+)+$"


@pytest.mark.parametrize(
    "schema",
    [
        {"additionalProperties": {"pattern": BACKTRACKING}},
        {"patternProperties": {BACKTRACKING: {}}},
        {"$ref": "#/definitions/d0", "definitions": DOUBLING},
    ],
    ids=["pattern", "patternProperties", "references"],
)
def test_a_schema_that_would_take_years_is_refused(monkeypatch, schema):
    monkeypatch.setattr(schema_check, "MAX_SECONDS", 0.6)

    with pytest.raises(Invalid, match=r"jsonSchema: takes more than 0\.6 seconds"):
        schema_check.schema_errors({"a" * 60 + "!": "a" * 60 + "!"}, schema, [])


def test_a_pattern_may_look_ahead():
    schema = {"additionalProperties": {"pattern": "^(?!test)"}}

    assert [each["path"] for each in schema_check.schema_errors({"a": "well", "b": "test"}, schema, [])] == ["b"]
