"""The wells API, the OpenAPI document and the health check."""

from functools import cache
from typing import Any

from onewell.api import applying, loads, openapi, wells
from onewell.api.routing import Api
from onewell.lambdas.runtime import backend


@cache
def api() -> Api:
    return Api(backend(), wells.routes, loads.routes, applying.routes, openapi.routes)


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return api()(event)
