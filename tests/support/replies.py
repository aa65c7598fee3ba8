"""Checks every successful reply that a test receives against the type that its route declares."""

import re
from functools import cache

from pydantic import TypeAdapter

from onewell.api.openapi import all_routes


def check_reply(method, path, status, body):
    if status < 300 and body and (route := _route(method, path)):
        _adapter(route.handler.__name__).validate_json(body, strict=True, extra="forbid")


def _route(method, path):
    fitting = [route for pattern, route in _patterns() if route.method == method and pattern.fullmatch(path)]
    return min(fitting, key=lambda route: "<" in route.path, default=None)


@cache
def _patterns():
    return [(re.compile(re.sub(r"<\w+>", "[^/]+", route.path)), route) for route in all_routes()]


@cache
def _adapter(name):
    return TypeAdapter(next(route for route in all_routes() if route.handler.__name__ == name).reply_type)
