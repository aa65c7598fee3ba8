"""Saves configuration documents of any type, as `onewell apply` does."""

from onewell.admin.apply_result import ApplyResult
from onewell.api.paging import Results
from onewell.api.routing import Call, Routes
from onewell.auth.principal import Role
from onewell.core.errors import Invalid
from onewell.core.json import Json

routes = Routes("Wells", "/api/wells/v1")
_MAX_DOCUMENTS, _MAX_FEEDS_AND_DATASETS = 500, 20_000


@routes.add("POST", "/apply", Role.admin, body=list[Json], query="catalogue")
def apply(call: Call) -> Results[ApplyResult]:
    """Save documents of any type, all or none."""
    from onewell.datasets.configurator import is_monitoring_document  # It is slow to import.

    if not isinstance(documents := call.body(), list):
        raise Invalid("the body", "must be an array of documents")
    monitoring = sum(map(is_monitoring_document, documents))
    if monitoring > _MAX_FEEDS_AND_DATASETS or len(documents) - monitoring > _MAX_DOCUMENTS:
        limits = f"{_MAX_FEEDS_AND_DATASETS:,} feeds and datasets, and {_MAX_DOCUMENTS} other documents"
        raise Invalid("the body", f"may hold at most {limits}")
    return {"results": call.services.applier().apply(documents, catalogue=call.flag("catalogue"))}
