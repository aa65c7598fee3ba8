"""Every route, and the OpenAPI document that is made from them."""

import re
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from onewell.api.datasets import routes
from onewell.api.routes import apply, console, loads, mapping, mastering, search, service, status, storage, wells
from onewell.api.routing import Route
from onewell.core.json import Json

ROUTES = (
    storage.routes,
    search.routes,
    status.routes,
    mapping.routes,
    mastering.routes,
    wells.routes,
    loads.routes,
    apply.routes,
    *routes.GROUPS,
    console.routes,
    service.routes,
)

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


@cache
def document() -> Json:
    listed = [route for group in ROUTES for route in group if not route.path.startswith("/api/data-mastering")]
    bodies, shared = TypeAdapter.json_schemas(
        [(route.handler.__name__, "validation", TypeAdapter(route.body)) for route in listed if route.body],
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
            route, bodies.get((route.handler.__name__, "validation"))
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


def _operation(route: Route, body: Any) -> Json:
    parameters = [
        *(_parameter(name, "path", required=True) for name in re.findall(r"<(\w+)>", route.path)),
        *(_parameter(name.rstrip("!"), "query", required=name.endswith("!")) for name in route.query.split()),
        _parameter(route.style.partition_header, "header", required=route.needs_partition),
        _parameter("correlation-id", "header", required=False),
    ]
    result = {"description": "Done.", "content": {"application/json": {"schema": {"type": ["object", "array"]}}}}
    responses = {str(code): {"description": "Done."} if code == 204 else result for code in route.answers}
    refusal = {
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
        "responses": {**responses, "4XX": refusal},
    }


def _parameter(name: str, place: str, *, required: bool) -> Json:
    return {"name": name, "in": place, "required": required, "schema": _TEXT}
