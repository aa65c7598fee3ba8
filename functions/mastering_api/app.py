"""The data-mastering and mapping APIs."""

from functools import cache
from typing import Any

from onewell.lambdas.runtime import backend
from onewell.api.routes import mapping, mastering
from onewell.api.routing import Api


@cache
def api() -> Api:
    return Api(backend(), mapping.routes, mastering.routes)


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return api()(event)
