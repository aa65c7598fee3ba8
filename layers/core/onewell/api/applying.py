"""Saves configuration documents of any type, as `onewell apply` does."""

from onewell.access.principal import Role
from onewell.api.routing import Call, Routes
from onewell.applying import Applier
from onewell.errors import Invalid
from onewell.values import Json

routes = Routes("Wells", "/api/wells/v1")
_MAX_DOCUMENTS = 500


@routes.add("POST", "/apply", Role.admin, body=list[Json])
def apply(call: Call) -> Json:
    """Save documents of any type, all or none."""
    if not isinstance(documents := call.body(), list) or len(documents) > _MAX_DOCUMENTS:
        raise Invalid("the body", f"must be an array of at most {_MAX_DOCUMENTS} documents")
    return {"results": Applier(call.workspace).apply(documents)}
