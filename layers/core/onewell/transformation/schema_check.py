"""Checks a record against a user's JSON Schema, in a process of its own that is given a few seconds.

A small schema can take years: through a pattern that backtracks, or through references that double at each step.
Run as a module, this is that process.
"""

import faulthandler
import os
import subprocess
import sys
from collections.abc import Mapping
from itertools import islice
from typing import Any, TypedDict

import orjson

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.paths import format_path

MAX_LISTED = 1000
MAX_SECONDS = 5

_OUT_OF_TIME = b"Timeout ("  # how faulthandler starts its report


class SchemaViolation(TypedDict):
    """A value that does not fit the JSON Schema."""

    path: str
    message: str


class _Checked(TypedDict):
    errors: list[SchemaViolation]


class _Refused(TypedDict):
    problem: str


def schema_errors(record: Mapping[str, object], schema: Json, others: list[Json]) -> list[SchemaViolation]:
    """List where a record breaks a schema, which may refer to `others`. Raise `Invalid` if it cannot be used."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", __name__, str(MAX_SECONDS)],
        input=orjson.dumps([record, schema, others]),
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},  # Lambda adds its layers only to sys.path
        check=False,
    )
    if _OUT_OF_TIME in done.stderr:
        hint = "look for a pattern that repeats a repetition, such as (a+)+, and give only the schemas that are needed"
        raise Invalid("jsonSchema", f"takes more than {MAX_SECONDS} seconds to check", hint)
    done.check_returncode()
    answer = orjson.loads(done.stdout)
    if "problem" in answer:
        raise Invalid("jsonSchema", answer["problem"])
    return list(answer["errors"])


def _check(record: Json, schema: Json, others: list[Json]) -> _Checked | _Refused:
    from jsonschema import Draft7Validator, SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT7

    try:
        names_draft = isinstance(schema.get("$schema"), str)
        validator = validators.validator_for(schema, Draft7Validator) if names_draft else Draft7Validator
        for each in (schema, *others):
            validator.check_schema(each)
        # A registry of our own has no way to fetch, so a $ref can never reach the network.
        registry: Registry[Any] = Registry().with_resources(
            (each["$id"], DRAFT7.create_resource(each)) for each in others if "$id" in each
        )
        faults = islice(validator(schema, registry=registry).iter_errors(record), MAX_LISTED)
        errors: list[SchemaViolation] = [
            {"path": format_path(tuple(fault.absolute_path)), "message": fault.message[:500]} for fault in faults
        ]
    except SchemaError as error:
        return {"problem": f"is not a valid schema: {error.message[:200]}"}
    except Unresolvable as error:
        return {"problem": f"refers to {error.ref[:200]}, which was not given; nothing is fetched"}
    except RecursionError, ValueError:
        return {"problem": "has a $ref or $id that is malformed, or that leads back to itself"}
    return {"errors": errors}


if __name__ == "__main__":
    # This timer needs no help from the interpreter, and ends the process even if its parent is gone.
    faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
    sys.stdout.buffer.write(orjson.dumps(_check(*orjson.loads(sys.stdin.buffer.read()))))
