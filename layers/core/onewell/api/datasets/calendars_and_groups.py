"""The routes of calendars, and of groups of quality checks."""

from typing import Any

from onewell.api.datasets.replies import DATASETS, LIST, listed, listing, reason
from onewell.api.routing import Call, Reply, Routes
from onewell.auth.principal import Role
from onewell.core.errors import Conflict, NotFound
from onewell.core.json import Json
from onewell.datasets.calendars.calendar import built_in_names, built_in_record, is_built_in
from onewell.datasets.definitions.configuration import DEFAULT_GROUP
from onewell.datasets.definitions.models import Group
from onewell.datasets.ids import shown

calendars = Routes("Calendars", "/api/calendar/v1", style=DATASETS)
groups = Routes("Quality groups", "/api/group/v1", style=DATASETS)


@calendars.add("POST", "", Role.admin, body=Json, query="_reason")
def save_calendar(call: Call) -> Json:
    """Save a holiday calendar, from `_id` and `rules`."""
    document = call.body()
    return call.services.configurator.configure(lambda draft: draft.define_calendar(document), reason(call)).record


@calendars.add("GET", "/private", Role.viewer, query=LIST)
def list_calendars(call: Call) -> Reply[Any]:
    """Your own calendars."""
    return listed(listing(call), call.services.definitions.settings["calendar"].all().values())


@calendars.add("GET", "/public", Role.viewer, query=LIST)
def list_built_in_calendars(call: Call) -> Reply[Any]:
    """The built-in calendars."""
    return listed(listing(call), map(built_in_record, built_in_names()))


@calendars.add("GET", "/private/<name>", Role.viewer)
def get_calendar(call: Call) -> Json:
    """One of your own calendars."""
    return _found(call, "calendar", call.services.configuration().setting("calendar", call.path("name")))


@calendars.add("GET", "/public/<name>", Role.viewer)
def get_built_in_calendar(call: Call) -> Json:
    """A built-in calendar."""
    return _found(call, "calendar", built_in_record(name) if is_built_in(name := call.path("name")) else None)


@calendars.add("DELETE", "/private/<name>", Role.admin, query="_reason")
def delete_calendar(call: Call) -> Json:
    """Delete a calendar that nothing uses."""
    return _delete(call, "calendar", get_calendar(call))


@groups.add("POST", "", Role.admin, body=Group, query="_reason")
def save_group(call: Call) -> Json:
    """Save a group of checks."""
    document = call.body()
    return call.services.configurator.configure(lambda draft: draft.define_group(document), reason(call)).record


@groups.add("GET", "/quality", Role.viewer, query=LIST)
def list_groups(call: Call) -> Reply[Any]:
    """The groups of checks."""
    stored = call.services.definitions.settings["group"].all()
    return listed(listing(call), {"default": DEFAULT_GROUP, **stored}.values())


@groups.add("GET", "/quality/<name>", Role.viewer)
def get_group(call: Call) -> Json:
    """A group of checks."""
    return _found(call, "group", call.services.configuration().group(call.path("name")))


@groups.add("DELETE", "/quality/<name>", Role.admin, query="_reason")
def delete_group(call: Call) -> Json:
    """Delete a group that no dataset uses."""
    if call.path("name") == "default":
        raise Conflict("the group 'default' always exists; save it with no checks to empty it")
    return _delete(call, "group", get_group(call))


def _found(call: Call, kind: str, document: Json | None) -> Json:
    if not document:
        raise NotFound(f"there is no {kind} {shown(call.path('name'))}")
    return document


def _delete(call: Call, kind: str, document: Json) -> Json:
    call.services.configurator.configure(lambda draft: draft.remove(kind, document["_id"]), reason(call))
    return document
