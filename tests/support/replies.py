"""Checks every successful reply that a test receives against the type that its route declares."""

import re
from functools import cache

from pydantic import TypeAdapter
from pydantic_core import SchemaValidator, core_schema

from onewell.api.datasets.replies import DistinctValue, Projection
from onewell.api.openapi import all_routes


def check_reply(method, path, status, body):
    if status < 300 and body and (route := _route(method, path)):
        _validator(route.handler.__name__).validate_json(body, strict=True)


def _route(method, path):
    fitting = [route for pattern, route in _patterns() if route.method == method and pattern.fullmatch(path)]
    return min(fitting, key=lambda route: "<" in route.path, default=None)


@cache
def _patterns():
    return [(re.compile(re.sub(r"<\w+>", "[^/]+", route.path)), route) for route in all_routes()]


@cache
def _validator(name):
    route = next(route for route in all_routes() if route.handler.__name__ == name)
    schema = TypeAdapter(route.reply_type).core_schema
    return SchemaValidator(_tighten(schema, projectable=repr(Projection) in repr(schema)))


def _tighten(node, projectable):
    """Copy a schema, forbidding extra fields except where a TypedDict itself allows them.

    Any record would pass as a `Projection` or a `DistinctValue`, which would leave its fields unchecked. So records
    are kept out of those two, and where a reply can be projected, the record's own fields become optional.
    """
    if type(node) in (list, tuple):
        return type(node)(_tighten(each, projectable) for each in node)
    if type(node) is not dict:
        return node
    node = {name: _tighten(value, projectable) for name, value in node.items()}
    if node.get("cls") is Projection:
        return core_schema.none_schema(ref=node.get("ref"))
    if f".{DistinctValue.__name__}:" in str(node.get("ref")):
        ref = node.pop("ref")
        return core_schema.no_info_after_validator_function(_refuse_record, node, ref=ref)
    if node.get("type") == "typed-dict" and "extras_schema" not in node:
        node["extra_behavior"] = getattr(node.get("cls"), "__pydantic_config__", {}).get("extra", "forbid")
    if node.get("type") == "typed-dict-field" and projectable:
        node["required"] = False
    return node


def _refuse_record(value):
    if isinstance(value, dict) and value.keys() & {"_id", "dsid"}:
        raise ValueError("a record is not a distinct value")
    return value
