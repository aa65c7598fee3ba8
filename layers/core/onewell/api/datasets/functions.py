"""The functions of the dataset API: `expected`, `initialise`, `lateness` and `report`."""

import re

from onewell.api.datasets.definitions import get_definition, list_definitions
from onewell.api.datasets.replies import DATASETS, LIST, Listed, Projection, access, reason, sized
from onewell.api.routing import Call, Reply, Routes
from onewell.auth.principal import Role
from onewell.core.errors import Invalid, NotFound
from onewell.core.validation import suggest
from onewell.datasets.definitions.configuration import Dataset
from onewell.datasets.definitions.models import SOURCES
from onewell.datasets.definitions.types import DatasetDefinition, FeedDefinition
from onewell.datasets.expected_counts import LearnedCounts
from onewell.datasets.ids import DAY, parse_date, parse_id
from onewell.datasets.reports import DeliveryReportRow
from onewell.datasets.scheduling.monitor import DayChecked, DayInitialised
from onewell.datasets.text import quoted

routes = Routes("Datasets", "/api/dataset/v1", style=DATASETS)

_FUNCTIONS = ("expected", "initialise", "lateness", "report")
_QUERY = "_function dsid _save name by from to"
_REPORT_DAYS = 30

type DatasetFunctionResult = list[LearnedCounts] | DayInitialised | DayChecked | list[DeliveryReportRow]


@routes.add("GET", "", Role.viewer, query=_QUERY)
def call_function_on_all(call: Call) -> Reply[DatasetFunctionResult]:
    """Call a function, for every dataset or for the current ondate."""
    return _function(call, "")


@routes.add("GET", "/<subject>", Role.viewer, query=f"{_QUERY} {LIST}")
def call_function(call: Call) -> Reply[DatasetFunctionResult] | Reply[Listed[DatasetDefinition]]:
    """Call a function on a dataset, an id's prefix or an ondate; or list the private, common or public datasets."""
    subject = call.path("subject")
    if call.query("_function", ""):
        return _function(call, "" if subject in SOURCES else subject)
    if subject in SOURCES:
        return list_definitions(call, "dataset", source=subject)
    raise NotFound(f"there is nothing at {quoted(subject)}; for a function, add _function")


@routes.add("GET", "/<source>/<subject>", Role.viewer, query=_QUERY)
def call_function_in_source(
    call: Call,
) -> Reply[DatasetFunctionResult] | Reply[DatasetDefinition | FeedDefinition | Projection]:
    """Call a function, or else get a definition, at the path that the odsl SDK builds."""
    source, subject = call.path("source"), call.path("subject")
    if source not in SOURCES:
        raise NotFound(f"{quoted(source)} is not a source; use one of {', '.join(SOURCES)}")
    if call.query("_function", ""):
        return _function(call, subject)
    return get_definition(call, parse_id(subject, 2 if subject.count(".") == 1 else 3))


def _function(call: Call, subject: str) -> Reply[DatasetFunctionResult]:
    context = call.services.context
    if (function := call.query("_function")) not in _FUNCTIONS:
        raise Invalid("_function", f"{quoted(function)} is not a function", suggest(function, _FUNCTIONS))
    if changes := function in ("initialise", "lateness") or (function == "expected" and call.flag("_save")):
        call.caller.require(Role.editor)
    if function == "expected":
        datasets = _matching(call, subject, to_change=changes)
        return sized(call.services.expected_counts.learn(datasets, save=changes, reason=reason(call)))
    if function == "report":
        last = parse_date(call.query("to", str(context.backend.clock().date())), "to")
        first = parse_date(call.query("from"), "from") if call.query("from", "") else last - (_REPORT_DAYS - 1) * DAY
        datasets = [each for each in _matching(call, subject) if each.entry.managed or each.id == subject]
        return sized(
            call.services.delivery_reports(datasets, first, last).rows(call.query("name"), call.query("by", "provider"))
        )
    ondate = parse_date(subject) if subject else None
    named = call.query_values("dsid") or [""]
    by_id = {each.id: each for dsid in named for each in _matching(call, dsid, to_change=True)}
    run = call.services.monitor.initialise if function == "initialise" else call.services.monitor.check_day
    return sized(run([each for each in by_id.values() if each.entry.managed], ondate))


def _matching(call: Call, text: str, *, to_change: bool = False) -> list[Dataset]:
    """Find the datasets that the text names, leaving out those that the caller may not read, or change."""
    if not re.fullmatch(r"[A-Za-z0-9_.-]{0,194}", text):
        raise Invalid("dsid", f"{quoted(text)} is not a dataset's id, or the start of one")
    allowed = access(call)
    if to_change:
        allowed.require_changeable(text)
    return call.services.configuration().matching(text, allowed.may_change if to_change else allowed.may_read)
