"""The routes of calendars, and of groups of quality checks."""

from onewell.api.datasets.replies import DATASETS, LIST, Listed, listed, listing, reason
from onewell.api.routing import Call, Reply, Routes
from onewell.auth.principal import Role
from onewell.core.errors import Conflict, NotFound
from onewell.core.json import Json
from onewell.datasets.calendars.calendar import built_in_names, built_in_record, is_built_in
from onewell.datasets.calendars.types import CalendarDefinition
from onewell.datasets.checks.types import QualityGroup
from onewell.datasets.definitions.models import Group
from onewell.datasets.definitions.types import SettingKind
from onewell.datasets.text import quoted

calendars = Routes("Calendars", "/api/calendar/v1", style=DATASETS)
groups = Routes("Quality groups", "/api/group/v1", style=DATASETS)


@calendars.add("POST", "", Role.admin, body=Json, query="_reason")
def save_calendar(call: Call) -> CalendarDefinition:
    """Save a holiday calendar, from `_id` and `rules`."""
    document = call.body()
    return call.services.configurator.configure(lambda draft: draft.define_calendar(document), reason(call)).value


@calendars.add("GET", "/private", Role.viewer, query=LIST)
def list_calendars(call: Call) -> Reply[Listed[CalendarDefinition]]:
    """List your own calendars."""
    return listed(listing(call), call.services.definitions.calendars())


@calendars.add("GET", "/public", Role.viewer, query=LIST)
def list_built_in_calendars(call: Call) -> Reply[Listed[CalendarDefinition]]:
    """List the built-in calendars."""
    return listed(listing(call), map(built_in_record, built_in_names()))


@calendars.add("GET", "/private/<name>", Role.viewer)
def get_calendar(call: Call) -> CalendarDefinition:
    """Get one of your own calendars."""
    return _require(call, "calendar", call.services.configuration().own_calendar(call.path("name")))


@calendars.add("GET", "/public/<name>", Role.viewer)
def get_built_in_calendar(call: Call) -> CalendarDefinition:
    """Get a built-in calendar."""
    return _require(call, "calendar", built_in_record(name) if is_built_in(name := call.path("name")) else None)


@calendars.add("DELETE", "/private/<name>", Role.admin, query="_reason")
def delete_calendar(call: Call) -> CalendarDefinition:
    """Delete a calendar that nothing uses."""
    return _delete(call, "calendar", get_calendar(call))


@groups.add("POST", "", Role.admin, body=Group, query="_reason")
def save_group(call: Call) -> QualityGroup:
    """Save a group of checks."""
    document = call.body()
    return call.services.configurator.configure(lambda draft: draft.define_group(document), reason(call)).value


@groups.add("GET", "/quality", Role.viewer, query=LIST)
def list_groups(call: Call) -> Reply[Listed[QualityGroup]]:
    """List the groups of checks."""
    return listed(listing(call), call.services.definitions.groups())


@groups.add("GET", "/quality/<name>", Role.viewer)
def get_group(call: Call) -> QualityGroup:
    """Get a group of checks."""
    return _require(call, "group", call.services.configuration().group(call.path("name")))


@groups.add("DELETE", "/quality/<name>", Role.admin, query="_reason")
def delete_group(call: Call) -> QualityGroup:
    """Delete a group that no dataset uses."""
    if call.path("name") == "default":
        raise Conflict("the group 'default' always exists; save it with no checks to empty it")
    return _delete(call, "group", get_group(call))


def _require[T](call: Call, kind: SettingKind, document: T | None) -> T:
    if not document:
        raise NotFound(f"there is no {kind} {quoted(call.path('name'))}")
    return document


def _delete[T: CalendarDefinition | QualityGroup](call: Call, kind: SettingKind, document: T) -> T:
    call.services.configurator.configure(lambda draft: draft.remove(kind, document["_id"]), reason(call))
    return document
