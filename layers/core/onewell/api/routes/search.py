"""The OSDU Search API."""

from typing import Any

from onewell.api.routing import Call, Routes
from onewell.auth.principal import Role
from onewell.reporting.search import CursorRequest, CursorSearchPage, OffsetRequest, OffsetSearchPage

routes = Routes("Search", "/api/search/v2", needs_partition=True)


@routes.add("POST", "/query", Role.viewer, body=OffsetRequest)
def query(call: Call) -> OffsetSearchPage:
    """Search records, a page by offset."""
    request = OffsetRequest.parse(_drop_unused_options(call.body()))
    return call.services.search(call.caller, request).by_offset(request.offset)


@routes.add("POST", "/query_with_cursor", Role.viewer, body=CursorRequest)
def query_with_cursor(call: Call) -> CursorSearchPage:
    """Search records, a page by cursor."""
    request = CursorRequest.parse(_drop_unused_options(call.body()))
    return call.services.search(call.caller, request).by_cursor(request.cursor)


def _drop_unused_options(body: Any) -> Any:
    """Drop the options that are null, 0 or empty, as clients send unused ones. Any other unknown one is refused."""
    if not isinstance(body, dict):
        return body
    return {name: value for name, value in body.items() if name == "kind" or value}
