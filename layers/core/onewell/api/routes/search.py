"""The OSDU Search API."""

from typing import Any

from onewell.api.routing import Call, Routes
from onewell.auth.principal import Role
from onewell.core.json import Json
from onewell.reporting.search import CursorRequest, OffsetRequest

routes = Routes("Search", "/api/search/v2", needs_partition=True)


@routes.add("POST", "/query", Role.viewer, body=OffsetRequest)
def query(call: Call) -> Json:
    """Search records, a page by offset."""
    request = OffsetRequest.parse(_given(call.body()))
    return call.services.search(call.caller, request).by_offset(request.offset)


@routes.add("POST", "/query_with_cursor", Role.viewer, body=CursorRequest)
def query_with_cursor(call: Call) -> Json:
    """Search records, a page by cursor."""
    request = CursorRequest.parse(_given(call.body()))
    return call.services.search(call.caller, request).by_cursor(request.cursor)


def _given(body: Any) -> Any:
    """Clients send the options that they do not use as null, 0 or empty. Any other unknown one is refused."""
    if not isinstance(body, dict):
        return body
    return {name: value for name, value in body.items() if name == "kind" or value}
