"""The dataset, calendar and group APIs."""

from functools import cache
from typing import Any

from onewell.lambdas.runtime import backend
from onewell.api.datasets import routes
from onewell.api.routing import Api


@cache
def api() -> Api:
    return Api(backend(), *routes.GROUPS)


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return api()(event)
