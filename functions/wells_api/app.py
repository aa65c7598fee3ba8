"""The wells API, the OpenAPI document and the health check."""

from functools import cache
from typing import Any

from onewell.lambdas.runtime import backend
from onewell.api import openapi
from onewell.api.routes import aliases, apply, loads, partitions, sources, wells
from onewell.api.routing import Api


@cache
def api() -> Api:
    return Api(
        backend(),
        sources.routes,
        wells.routes,
        loads.routes,
        apply.routes,
        aliases.routes,
        partitions.routes,
        openapi.routes,
    )


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return api()(event)
