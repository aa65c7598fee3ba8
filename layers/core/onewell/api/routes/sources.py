"""The routes of sources and their source documents."""

from onewell.api.paging import Results
from onewell.api.routing import Call, Routes
from onewell.auth.principal import Role
from onewell.core.errors import Forbidden, Invalid
from onewell.sources.summaries import SourceSummary
from onewell.wells.source_document import SavedSource, SourceDocument

routes = Routes("Wells", "/api/wells/v1")


@routes.add("PUT", "/sources/<name>", Role.admin, body=SourceDocument)
def put_source(call: Call) -> SavedSource:
    """Change a source document, and apply it to the source's rows. A field left out is kept, and null resets one."""
    name, document = call.path("name"), call.body()
    if isinstance(document, dict) and document.setdefault("source", name) != name:
        raise Invalid("source", "differs from the name in the path")
    call.services.applier().source(document).commit()
    return call.services.sources.get(name)


@routes.add("GET", "/sources", Role.admin)
def list_sources(call: Call) -> Results[str]:
    """List the names of the sources that well rows have been loaded from."""
    return {"results": list(call.services.source_registry.all())}


@routes.add("GET", "/sources/<name>", Role.viewer)
def get_source(call: Call) -> SavedSource:
    """Read a source document."""
    if not call.services.source_access(call.caller).may_read(name := call.path("name")):
        raise Forbidden(f"the caller is in no group that may read the source {name[:100]!r}")
    return call.services.sources.get(call.services.source_registry.names().find(name) or name)


@routes.add("GET", "/source-summaries", Role.viewer)
def list_source_summaries(call: Call) -> Results[SourceSummary]:
    """List the sources that the caller may read, with their owners, latest loads and remembered choices."""
    return {"results": call.services.source_summaries(call.caller)}
