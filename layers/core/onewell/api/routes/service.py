"""What the service says of itself."""

from onewell.api.routing import Call, Routes
from onewell.auth.principal import Role
from onewell.core.json import Json

routes = Routes("Service", "")


@routes.add("GET", "/openapi.json", Role.viewer)
def get_openapi(call: Call) -> Json:
    """This document."""
    from onewell.api.openapi import document  # It imports every other API.

    return document()
