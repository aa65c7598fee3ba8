"""The routes of status aliases, operator aliases and parents."""

from onewell.api.paging import Results
from onewell.api.routing import Call, Routes
from onewell.auth.principal import Role
from onewell.sources.aliases import AliasChanges
from onewell.storage.messages import JobTask
from onewell.wells.aliases import AliasRow
from onewell.wells.row_ids import RAW_KIND

routes = Routes("Wells", "/api/wells/v1")


@routes.add("POST", "/aliases", Role.admin, body=list[AliasRow])
def add_aliases(call: Call) -> AliasChanges:
    """Add status aliases, operator aliases and parents, all or none. An empty standard value removes one."""
    job = call.services.jobs.prepare(JobTask([RAW_KIND], rework=True))
    return call.services.aliases.add(call.body(), *job)


@routes.add("GET", "/aliases", Role.admin)
def list_aliases(call: Call) -> Results[AliasRow]:
    """List the aliases and parents that have been added."""
    return {"results": call.services.aliases.rows()}
