"""The mapping definitions API."""

from typing import TypedDict

from onewell.api.routing import NO_CONTENT, Call, Reply, Routes
from onewell.auth.principal import Role
from onewell.core.errors import Forbidden
from onewell.core.validation import errors_at
from onewell.mapping.definition import Definition, SavedMapping
from onewell.osdu.kinds import parse_kind, parse_pattern
from onewell.transformation.trial import MappingTrialResult, Trial, try_mapping

routes = Routes("Mapping", "/api/mapping/v1")


class MappingList(TypedDict):
    """Mapping definitions, both shipped and saved."""

    mappings: list[SavedMapping]


@routes.add("PUT", "/mappings", Role.admin, body=Definition, answers=(200, 201))
def put_mapping(call: Call) -> Reply[SavedMapping]:
    """Save a mapping definition."""
    library = call.services.mappings
    is_known = call.services.applier().check_mapping(document := call.body()) in library.all()
    saved, _ = library.save(document)
    return Reply(200 if is_known else 201, saved)


@routes.add("GET", "/mappings", Role.viewer, query="sourceKind")
def list_mappings(call: Call) -> MappingList:
    """List the definitions, or those that fit a kind."""
    definitions = list(call.services.readable_mappings(call.caller).values())
    if text := call.query("sourceKind", ""):
        with errors_at("sourceKind"):
            kind = parse_kind(text)
        definitions = [each for each in definitions if parse_pattern(each["sourceSchemaKind"]).fits(kind)]
    return {"mappings": definitions}


@routes.add("GET", "/mappings/<id>", Role.viewer)
def get_mapping(call: Call) -> SavedMapping:
    """Read a definition."""
    definition = call.services.mappings.get(call.path("id"))
    if definition["id"] not in call.services.readable_mappings(call.caller):
        raise Forbidden("the caller is in no group that may read the source that this mapping names")
    return definition


@routes.add("DELETE", "/mappings/<id>", Role.admin, answers=(204,))
def delete_mapping(call: Call) -> Reply[None]:
    """Delete a definition. Its WKS records stay."""
    call.services.mappings.delete(call.path("id"))
    return NO_CONTENT


@routes.add("POST", "/try", Role.admin, body=Trial)
def try_definition(call: Call) -> MappingTrialResult:
    """Try a definition on a record, storing nothing."""
    return try_mapping(
        call.services.records, call.services.mappings, call.services.context.partition, Trial.parse(call.body())
    )
