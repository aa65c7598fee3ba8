"""The Storage, Search and status APIs."""

from functools import cache
from typing import Any

from onewell.lambdas.runtime import backend
from onewell.api.routes import search, status, storage
from onewell.api.routing import Api


@cache
def api() -> Api:
    return Api(backend(), storage.routes, search.routes, status.routes)


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return api()(event)
