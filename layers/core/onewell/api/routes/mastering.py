"""The data-mastering API."""

from typing import Any

from pydantic import Field

from onewell.admin.applier import Applier
from onewell.api import paging
from onewell.api.routing import Call, Reply, Routes, record_id
from onewell.auth.principal import Role
from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.validation import Model
from onewell.mastering.decisions import Proposal
from onewell.matching.rules import MatchRulesPayload
from onewell.merging.rules import MergeRulesPayload
from onewell.osdu.kinds import rule_family
from onewell.pipeline.jobs import Jobs
from onewell.records.service import MAX_BATCH
from onewell.stewardship.explainer import Explainer
from onewell.stewardship.finder import Finder
from onewell.stewardship.match_trial import try_match
from onewell.stewardship.review import Review

routes = Routes("Mastering", "/data-mastering/v1", "/api/data-mastering/v1")

_PAGE = 100


class Remaster(Model):
    kind: str | None = None
    record_ids: list[str] | None = Field(None, min_length=1, max_length=MAX_BATCH)


@routes.add("PUT", "/match-rules", Role.admin, body=MatchRulesPayload)
def put_match_rules(call: Call) -> Json:
    """Save a source's match rules, and apply them."""
    Applier(call.services).match_rules(document := call.body()).commit()
    return {"message": document["kind"]}


@routes.add("GET", "/match-rules/<kind>/<source>", Role.viewer)
def get_match_rules(call: Call) -> Json:
    """Read a source's match rules."""
    return call.services.rules.match_rules(call.path("kind"), call.path("source"))


@routes.add("PUT", "/merge-rules", Role.admin, body=MergeRulesPayload)
def put_merge_rules(call: Call) -> Json:
    """Save a kind's merge rules, and apply them."""
    Applier(call.services).merge_rules(document := call.body()).commit()
    return {"message": document["kind"]}


@routes.add("GET", "/merge-rules/<kind>", Role.viewer)
def get_merge_rules(call: Call) -> Json:
    """Read a kind's merge rules."""
    return call.services.rules.merge_rules(call.path("kind"))


@routes.add("GET", "/links/<id>", Role.viewer, query="kind")
def get_links(call: Call) -> Json:
    """Give a record's master, its contributors and each value's origin."""
    explainer = Explainer(call.services, call.caller)
    return explainer.links(explainer.finder.locate(record_id(call.segments["id"]), call.query("kind", "")).master)


@routes.add("GET", "/explain/<id>", Role.viewer, query="kind other")
def explain(call: Call) -> Json:
    """Explain a master, or why two records are or are not together."""
    explainer = Explainer(call.services, call.caller)
    id, kind = record_id(call.segments["id"]), call.query("kind", "")
    if other := call.query("other", ""):
        return explainer.compare(id, other, kind)
    return explainer.explain(explainer.finder.locate(id, kind).master)


@routes.add("POST", "/match", Role.viewer, body=Json)
def match(call: Call) -> Json:
    """Say which master a WKS record would join."""
    return try_match(call.services, call.caller, call.body())


@routes.add("GET", "/cases", Role.viewer, query="kind cursor")
def list_cases(call: Call) -> Json:
    """List the open review cases."""
    after = paging.after(call.query("cursor", ""))
    return paging.page(Review(call.services, call.caller).cases(call.query("kind", "") or None, after), _PAGE)


@routes.add("POST", "/decisions", Role.steward, body=Proposal | list[Proposal], answers=(201,))
def decide(call: Call) -> Reply:
    """Declare records the same or different, or pin a value."""
    review, body = Review(call.services, call.caller), call.body()
    return Reply(201, {"results": review.decide_together(body)} if isinstance(body, list) else review.decide(body))


@routes.add("GET", "/decisions", Role.viewer, query="recordId cursor")
def list_decisions(call: Call) -> Json:
    """List the standing decisions."""
    after = paging.after(call.query("cursor", ""))
    decisions = Review(call.services, call.caller).decisions(call.query("recordId", ""), after)
    return paging.page(((each["id"], each) for each in decisions), _PAGE)


@routes.add("DELETE", "/decisions/<id>", Role.steward, answers=(204,))
def undo(call: Call) -> Reply:
    """Take a decision back."""
    Review(call.services, call.caller).undo(call.path("id"))
    return Reply(204)


@routes.add("POST", "/preview", Role.admin, body=MatchRulesPayload | MergeRulesPayload, answers=(202,))
def preview(call: Call) -> Reply:
    """Start a job that reports what rules would change."""
    return _started(call, preview=call.services.rules.check(call.body()).document)


@routes.add("POST", "/remaster", Role.admin, body=Remaster, answers=(202,))
def remaster(call: Call) -> Reply:
    """Start a job that works masters out again."""
    request = Remaster.parse(call.body())
    if (request.kind is None) == (request.record_ids is None):
        raise Invalid("the body", "needs either kind or recordIds")
    if request.kind is not None:
        return _started(call, kinds=[f"{rule_family(request.kind, any_version=True)}.*.*"], rebuild=True)
    finder = Finder(call.services, call.caller)
    return _started(call, ids=finder.contributors(request.record_ids or []), rebuild=True)


@routes.add("GET", "/jobs/<id>", Role.admin)
def get_job(call: Call) -> Json:
    """Read a job's progress and result."""
    return Jobs(call.services.context).progress(call.path("id")[:128])


def _started(call: Call, **task: Any) -> Reply:
    jobs = Jobs(call.services.context)
    return Reply(202, {"correlationId": jobs.start(jobs.prepare(**task))})
