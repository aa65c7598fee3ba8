"""The data-mastering API."""

from onewell.access.principal import Role
from onewell.api.routing import Call, Routes
from onewell.applying import Applier
from onewell.values import Json

routes = Routes("/data-mastering/v1", "/api/data-mastering/v1")


@routes.add("PUT", "/match-rules", Role.admin)
def put_match_rules(call: Call) -> Json:
    Applier(call.workspace).match_rules(document := call.body()).commit()
    return {"message": document["kind"]}


@routes.add("GET", "/match-rules/<kind>/<source>", Role.viewer)
def get_match_rules(call: Call) -> Json:
    return call.workspace.rules.match_rules(call.path("kind"), call.path("source"))


@routes.add("PUT", "/merge-rules", Role.admin)
def put_merge_rules(call: Call) -> Json:
    Applier(call.workspace).merge_rules(document := call.body()).commit()
    return {"message": document["kind"]}


@routes.add("GET", "/merge-rules/<kind>", Role.viewer)
def get_merge_rules(call: Call) -> Json:
    return call.workspace.rules.merge_rules(call.path("kind"))
