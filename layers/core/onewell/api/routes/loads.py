"""Loads over HTTP. A file goes straight to storage through a signed link, as an API request holds only 6 MB."""

from onewell.api import paging
from onewell.api.routing import Call, Reply, Routes
from onewell.auth.principal import Role
from onewell.ingest.options import Files, Options
from onewell.ingest.replies import LoadProgress, PreparedLoad
from onewell.ingest.share_sync import start_sync

routes = Routes("Loads", "/api/wells/v1")

_PAGE = 20


@routes.add("POST", "/loads", Role.editor, body=Files, answers=(201,))
def prepare_load(call: Call) -> Reply[PreparedLoad]:
    """Announce files, and get a link to PUT each to."""
    return Reply(201, call.services.loads(call.caller).prepare(call.body()))


@routes.add("POST", "/loads/<id>/start", Role.editor, body=Options, answers=(202,))
def start_load(call: Call) -> Reply[LoadProgress]:
    """Load the files that were sent or, in a dry run, only check them."""
    return Reply(202, call.services.loads(call.caller).start(call.path("id"), call.body()))


@routes.add("POST", "/loads/<id>/approve", Role.editor, answers=(202,))
def approve_load(call: Call) -> Reply[LoadProgress]:
    """Let a held load go ahead."""
    return Reply(202, call.services.loads(call.caller).approve(call.path("id")))


@routes.add("POST", "/loads/<id>/discard", Role.editor)
def discard_load(call: Call) -> LoadProgress:
    """End a held load, with nothing stored."""
    return call.services.loads(call.caller).discard(call.path("id"))


@routes.add("GET", "/loads/<id>", Role.editor)
def get_load(call: Call) -> LoadProgress:
    """Read a load's progress, and at its end the report."""
    return call.services.loads(call.caller).progress(call.path("id"))


@routes.add("GET", "/loads", Role.editor, query="cursor")
def list_loads(call: Call) -> paging.Page[LoadProgress]:
    """List the loads of the last 30 days, newest first."""
    return paging.page(call.services.loads(call.caller).newest_first(paging.after(call.query("cursor", ""))), _PAGE)


@routes.add("POST", "/sync", Role.admin, query="full confirm", answers=(202,))
def sync(call: Call) -> Reply[LoadProgress]:
    """Read the Snowflake share now. With `confirm`, the read is not held."""
    id = start_sync(call.services.context, call.caller, full=call.flag("full"), confirm=call.flag("confirm"))
    return Reply(202, call.services.loads(call.caller).progress(id))
