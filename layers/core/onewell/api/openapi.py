"""Lists every route, and generates the OpenAPI document from their types."""

import re
from functools import cache
from typing import Any, TypedDict

from pydantic import TypeAdapter

from onewell.api.routing import Call, Route, Routes
from onewell.auth.principal import Role
from onewell.core.json import Json

routes = Routes("Service", "")

_TEXT = {"type": "string"}
_ERROR = {
    "type": "object",
    "required": ["code", "reason", "message"],
    "properties": {"code": {"type": "integer"}, "reason": _TEXT, "message": _TEXT},
}
_CAUSE = {
    "type": "object",
    "required": ["status", "message"],
    "properties": {"status": {"type": "integer"}, "message": _TEXT},
}
_DATASET_ERROR = {"type": "object", "required": ["error"], "properties": {"error": _CAUSE}}


class OpenApiDocument(TypedDict):
    openapi: str
    info: dict[str, str]
    security: list[dict[str, list[str]]]
    paths: dict[str, Json]
    components: dict[str, Json]


@routes.add("GET", "/openapi.json", Role.viewer)
def get_openapi(call: Call) -> OpenApiDocument:
    """Read this document."""
    return document()


def all_routes() -> list[Route]:
    """List the routes of every API. They are imported only now, as a Lambda function serves just some of them."""
    from onewell.api.datasets.routes import GROUPS
    from onewell.api.routes import (
        aliases,
        apply,
        console,
        loads,
        mapping,
        mastering,
        partitions,
        search,
        sources,
        status,
        storage,
        wells,
    )

    modules = (storage, search, status, mapping, mastering, sources, wells, loads, apply, aliases, partitions)
    return [route for group in (*(each.routes for each in modules), *GROUPS, console.routes, routes) for route in group]


@cache
def document() -> OpenApiDocument:
    listed = [route for route in all_routes() if not route.path.startswith("/api/data-mastering")]
    types = {
        (route.handler.__name__, part): each
        for route in listed
        for part, each in (("request", route.body), ("reply", route.reply_type))
        if each
    }
    schemas, shared = TypeAdapter.json_schemas(
        [(key, "validation", TypeAdapter(each)) for key, each in types.items()],
        ref_template="#/components/schemas/{model}",
    )
    health = {
        "operationId": "health",
        "tags": ["Service"],
        "security": [],
        "responses": {"200": {"description": "Ready."}},
    }
    paths: dict[str, Json] = {"/health": {"get": health}}
    for route in listed:
        path = re.sub(r"<(\w+)>", r"{\1}", route.path) + route.suffix
        paths.setdefault(path, {})[route.method.lower()] = _operation(
            route, *(schemas.get(((route.handler.__name__, part), "validation")) for part in ("request", "reply"))
        )
    return {
        "openapi": "3.1.0",
        "info": {"title": "onewell", "version": "1", "description": "The mastering routes are also served under /api."},
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": {**shared["$defs"], "Error": _ERROR, "DatasetError": _DATASET_ERROR},
        },
    }


def _operation(route: Route, body: Any, reply: Any) -> Json:
    parameters = [
        *(_parameter(name, "path", required=True) for name in re.findall(r"<(\w+)>", route.path)),
        *(_parameter(name.rstrip("!"), "query", required=name.endswith("!")) for name in route.query.split()),
        _parameter(route.style.partition_header, "header", required=route.needs_partition),
        _parameter("correlation-id", "header", required=False),
    ]
    result = {"description": "Done.", "content": {"application/json": {"schema": reply}}}
    responses = {str(code): {"description": "Done."} if code == 204 else result for code in route.answers}
    error = {
        "description": "A refusal. The message names the cause.",
        "content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{route.style.error_schema}"}}},
    }
    return {
        "operationId": route.handler.__name__,
        "tags": [route.tag],
        "summary": route.handler.__doc__,
        "description": f"Needs the role {route.role.name}.",
        "parameters": parameters,
        **({"requestBody": {"required": True, "content": {"application/json": {"schema": body}}}} if body else {}),
        "responses": {**responses, "4XX": error},
    }


def _parameter(name: str, location: str, *, required: bool) -> Json:
    return {"name": name, "in": location, "required": required, "schema": _TEXT}
