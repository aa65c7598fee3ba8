"""The routes of feeds and datasets."""

from functools import partial
from typing import Any, Literal, TypedDict

from onewell.api.datasets.replies import DATASETS, LIST, Listed, Projection, access, listed, listing, reason, sized
from onewell.api.routing import Call, Reply, Routes
from onewell.auth.principal import Role
from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.datasets.definitions.configuration import feed_ondate
from onewell.datasets.definitions.store import StoredDefinition, kind_of
from onewell.datasets.definitions.types import AuditEntry, DatasetDefinition, DefinitionKind, FeedDefinition
from onewell.datasets.deliveries.outbox import LoaderStart
from onewell.datasets.ids import parse_date, parse_id
from onewell.datasets.text import quoted

routes = Routes("Datasets", "/api/dataset", style=DATASETS)
_RELEASE = "v1"
_saving = partial(routes.add, "POST", role=Role.admin, body=Json, query="_replace _reason")


class DatasetServiceInfo(TypedDict):
    service: Literal["dataset"]
    version: str


class UnmanagedDataset(TypedDict):
    _id: str
    managed: Literal[False]


class UnmanagedFeed(UnmanagedDataset):
    datasets: list[str]
    """Those that are still monitored, and now have no deadline."""


@routes.add("GET", "", Role.viewer)
def get_dataset_service(call: Call) -> DatasetServiceInfo:
    """Get the service's name and version."""
    return {"service": "dataset", "version": _RELEASE}


@routes.add("GET", "/v1/info", Role.viewer, query=LIST)
def list_datasets(call: Call) -> Reply[Listed[DatasetDefinition]]:
    """List the monitored datasets."""
    return list_definitions(call, "dataset")


@routes.add("GET", "/v1/allds", Role.viewer, query=LIST)
def list_all_datasets(call: Call) -> Reply[Listed[DatasetDefinition]]:
    """List every dataset, with the catalogue's and those only seen in loads."""
    return list_definitions(call, "dataset", everything=True)


@routes.add("GET", "/v1/feed", Role.viewer, query=LIST)
def list_feeds(call: Call) -> Reply[Listed[FeedDefinition]]:
    """List the monitored feeds."""
    return list_definitions(call, "feed")


@routes.add("GET", "/v1/alldf", Role.viewer, query=LIST)
def list_all_feeds(call: Call) -> Reply[Listed[FeedDefinition]]:
    """List every feed, with the catalogue's."""
    return list_definitions(call, "feed", everything=True)


@routes.add("GET", "/v1/info/<id>", Role.viewer, query="_project _function")
def get_dataset(call: Call) -> Reply[DatasetDefinition | Projection | list[AuditEntry]]:
    """Get a monitored dataset, or with `_function=audit` who changed it and why."""
    return get_definition(call, parse_id(call.path("id"), 3))


@routes.add("GET", "/v1/feed/<id>", Role.viewer, query="_project _function")
def get_feed(call: Call) -> Reply[FeedDefinition | Projection | list[AuditEntry]]:
    """Get a monitored feed, or with `_function=audit` who changed it and why."""
    return get_definition(call, parse_id(call.path("id"), 2))


@_saving(path="")
def save_from_sdk(call: Call) -> DatasetDefinition | FeedDefinition:
    """Save a dataset or a feed, at the path that the odsl SDK builds."""
    return _save_either(call)


@_saving(path="/v1")
def save_dataset_or_feed(call: Call) -> DatasetDefinition | FeedDefinition:
    """Save a dataset or a feed, told apart by `_type` or by the id."""
    return _save_either(call)


@_saving(path="/v1/info")
def save_dataset(call: Call) -> DatasetDefinition:
    """Create a dataset, or merge fields into it, and monitor it."""
    return _save(call, 3).as_dataset()


@_saving(path="/v1/feed")
def save_feed(call: Call) -> FeedDefinition:
    """Create a feed, or merge fields into it."""
    return _save(call, 2).as_feed()


@routes.add("DELETE", "/v1/info/<id>", Role.admin, query="_reason")
def delete_dataset(call: Call) -> UnmanagedDataset:
    """Stop monitoring a dataset. Its past deliveries stay."""
    return _delete(call, parse_id(call.path("id"), 3))


@routes.add("DELETE", "/v1/feed/<id>", Role.admin, query="_reason")
def delete_feed(call: Call) -> UnmanagedFeed:
    """Stop monitoring a feed. The reply names the datasets that now have no deadline."""
    deleted = _delete(call, id := parse_id(call.path("id"), 2))
    return {**deleted, "datasets": [each.id for each in call.services.configuration().datasets(f"{id}.")]}


@routes.add("POST", "/v1/feed/<id>", Role.editor, query="_function! loader! ondate")
def run_loader(call: Call) -> LoaderStart:
    """With `_function=run`, start a loader's process now."""
    context, id = call.services.context, parse_id(call.path("id"), 2)
    if (function := call.query("_function")) != "run":
        raise Invalid("_function", f"{quoted(function)} is not a function of a feed", "use run")
    access(call).require_changeable(id)
    today = feed_ondate(call.services.configuration().feed(id), context.backend.clock())
    return call.services.smart_feed(id, parse_date(call.query("ondate", str(today)))).run(call.query("loader"))


def list_definitions(
    call: Call, kind: DefinitionKind, *, everything: bool = False, source: str | None = None
) -> Reply[Any]:
    query, configuration = listing(call), call.services.configuration()
    if ids := query.equal_to("_id") or query.equal_to("dsid"):
        entries = [each for each in configuration.fetch(set(ids)) if each.known and kind_of(each.id) == kind]
    else:
        entries = configuration.visible(kind)
    may_read = access(call).may_read
    entries = [entry for entry in entries if may_read(entry.id)]
    if everything:
        return listed(query, ({**entry.record, "managed": entry.managed} for entry in entries))
    records = (entry.record for entry in entries if entry.managed)
    return listed(query, (record for record in records if source in (None, record["source"])))


def get_definition(call: Call, id: str) -> Reply[Any]:
    access(call).require_readable(id)
    if call.query("_function", "") == "audit":
        return sized(call.services.definitions.audit_log(id))
    return sized(listing(call).project(call.services.configuration().managed(id).record))


def _save(call: Call, parts: int | None) -> StoredDefinition:
    document, replace = call.body(), call.flag("_replace")
    staged = call.services.configurator.configure(
        lambda draft: draft.define(document, parts, replace=replace), reason(call)
    )
    return staged.value


def _save_either(call: Call) -> DatasetDefinition | FeedDefinition:
    entry = _save(call, None)
    return entry.as_dataset() if kind_of(entry.id) == "dataset" else entry.as_feed()


def _delete(call: Call, id: str) -> UnmanagedDataset:
    call.services.configuration().managed(id)
    call.services.configurator.configure(lambda draft: draft.unmanage(id), reason(call))
    return {"_id": id, "managed": False}
