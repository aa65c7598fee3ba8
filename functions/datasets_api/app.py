"""The dataset, calendar and group APIs."""

from functools import cache
from typing import Any

from onewell.lambdas.runtime import backend
from onewell.api import datasets
from onewell.api.routing import Api


@cache
def api() -> Api:
    return Api(backend(), *datasets.GROUPS)


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return api()(event)
