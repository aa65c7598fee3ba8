"""The status query API."""

from pydantic import Field

from onewell.api import paging
from onewell.api.routing import Call, Routes
from onewell.auth.principal import Role
from onewell.core.validation import Model
from onewell.records.statuses import RecordStatus
from onewell.reporting.statuses import StatusQuery

routes = Routes("Status", "/api/status-processor/v1")


class StatusRequest(Model):
    status_query: StatusQuery
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = None


class StatusPage(paging.Page[RecordStatus]):
    """A page of statuses, with the number on it."""

    count: int


@routes.add("POST", "/status/query", Role.viewer, body=StatusRequest)
def query_statuses(call: Call) -> StatusPage:
    """List the statuses of a correlation id or a record, oldest first."""
    request = StatusRequest.parse(call.body())
    found = call.services.status_search(call.caller).find(request.status_query, paging.after(request.cursor or ""))
    page = paging.page(found, request.limit)
    return {**page, "count": len(page["results"])}
