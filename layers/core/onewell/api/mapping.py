"""The mapping definitions API."""

from onewell.access.principal import Role
from onewell.api.routing import Call, Reply, Routes
from onewell.records.kinds import parse_kind, parse_pattern
from onewell.validation import located
from onewell.values import Json

routes = Routes("/api/mapping/v1")


@routes.add("PUT", "/mappings", Role.admin)
def put_mapping(call: Call) -> Reply:
    library = call.workspace.mappings
    known = library.all()
    saved, _ = library.save(call.body())
    return Reply(200 if saved["id"] in known else 201, saved)


@routes.add("GET", "/mappings", Role.viewer)
def list_mappings(call: Call) -> Json:
    definitions = list(call.workspace.mappings.all().values())
    if text := call.query("sourceKind", ""):
        with located("sourceKind"):
            kind = parse_kind(text)
        definitions = [each for each in definitions if parse_pattern(each["sourceSchemaKind"]).fits(kind)]
    return {"mappings": definitions}


@routes.add("GET", "/mappings/<id>", Role.viewer)
def get_mapping(call: Call) -> Json:
    return call.workspace.mappings.get(call.path("id"))


@routes.add("DELETE", "/mappings/<id>", Role.admin)
def delete_mapping(call: Call) -> Reply:
    call.workspace.mappings.delete(call.path("id"))
    return Reply(204)
