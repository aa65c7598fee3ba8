"""The console's page and files, signing in to it, and the few routes that only it needs."""

from typing import Any, TypedDict

import orjson

from onewell.api.authorizer import authorize
from onewell.api.paging import Results
from onewell.api.routes import console_wells
from onewell.api.routing import NO_CONTENT, OSDU, Call, Reply, Routes, as_gateway_response, header
from onewell.auth.api_keys import ApiKeys
from onewell.auth.principal import Role
from onewell.console import assets
from onewell.console.editing import EditableDocument, editable_documents
from onewell.console.page import render
from onewell.core.errors import OnewellError
from onewell.core.json import Json
from onewell.osdu.acl import DEFAULT_PARTITION
from onewell.storage.ports import Backend
from onewell.wells.attributes import pin_for
from onewell.wells.columns import kept_by

routes = Routes("Console", "/api/console/v1")

_INVITATION = "/console/invitation"
_SIGN_OUT = "/console/sign-out"
_CALLER = "/console/caller"


class OverrideValue(TypedDict):
    attribute: str
    value: str | int | float | bool | None


@routes.add("GET", "/positions", Role.viewer, query="entity cursor")
def list_positions(call: Call) -> console_wells.WellPositions:
    """List golden wells or wellbores in brief, with their positions."""
    return console_wells.positions(call)


@routes.add("GET", "/search", Role.viewer, query="what! entity")
def search_wells(call: Call) -> console_wells.WellSuggestions:
    """Find golden wells or wellbores by all or the start of any contributor's name, alias or number."""
    return console_wells.search(call)


@routes.add("GET", "/documents", Role.viewer)
def list_documents(call: Call) -> Results[EditableDocument]:
    """List the rules and mappings, and for an admin the source documents, as text to edit."""
    return {"results": list(editable_documents(call.services, call.caller))}


@routes.add("GET", "/pin", Role.viewer, query="column! text")
def get_pin(call: Call) -> OverrideValue:
    """Give the attribute and typed value with which an override would pin a column."""
    kept = kept_by(call.services.source_summaries(call.caller))
    attribute, value = pin_for(call.query("column"), call.query("text", ""), kept)
    return {"attribute": attribute, "value": value}


def is_open(method: str, path: str) -> bool:
    """Say whether a request needs no credential, and so goes to `answer_open` and not through the authorizer."""
    if method == "GET":
        return path == "/" or path.startswith("/console/")
    return method == "POST" and path in (_INVITATION, _SIGN_OUT)


def answer_open(backend: Backend, event: Json) -> Json:
    """Answer a request for the console's page or files, or one that signs in or out."""
    try:
        return as_gateway_response(_open_reply(backend, event))
    except OnewellError as error:
        return as_gateway_response(OSDU.error_reply(error))


def invitation(backend: Backend) -> str:
    """Make the path of a link that signs an admin in once. The secret is in the fragment, which no log sees."""
    environment = backend.environment
    user = environment.get("USER") or environment.get("USERNAME") or "onewell"
    return f"/#invitation={ApiKeys(backend).invite(environment.get('ONEWELL_PARTITION') or DEFAULT_PARTITION, user)}"


def _open_reply(backend: Backend, event: Json) -> Reply[Any]:
    if (event["httpMethod"], event["path"]) == ("POST", _SIGN_OUT):
        ApiKeys(backend).end_session((header(event, "authorization") or "").removeprefix("Bearer "))
        return NO_CONTENT
    if event["httpMethod"] == "POST":
        return Reply(201, {"key": ApiKeys(backend).redeem(header(event, "invitation") or "")})
    if event["path"] == _CALLER:
        # A route would need the partition named, and this is how the page learns which there are.
        return Reply(200, orjson.loads(authorize(backend, event.get("headers") or {})["principal"]))
    if event["path"] == "/":
        page = render(backend.environment, prefix=event["requestContext"].get("path", "").rstrip("/"))
        headers = {"Content-Security-Policy": page.policy, "Referrer-Policy": "strict-origin"}
        return Reply(200, None, {"Content-Type": "text/html; charset=utf-8", **headers}, page.text)
    type, text = assets.find(event["path"])
    return Reply(200, None, {"Content-Type": type, "Cache-Control": "max-age=31536000, immutable"}, text)
