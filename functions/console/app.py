"""The console's files, and its API."""

from functools import cache
from typing import Any

from onewell.lambdas.runtime import backend
from onewell.api.routes import console
from onewell.api.routing import Api


@cache
def api() -> Api:
    return Api(backend(), console.routes)


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return (
        console.answer_open(backend(), event) if console.is_open(event["httpMethod"], event["path"]) else api()(event)
    )
