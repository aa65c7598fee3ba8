"""The data-mastering API."""

from typing import Annotated, TypedDict

from pydantic import Field, GetPydanticSchema

from onewell.api import paging
from onewell.api.paging import Page, Results
from onewell.api.routing import NO_CONTENT, Call, Reply, Routes, record_id
from onewell.auth.principal import Role
from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.validation import Model
from onewell.mastering.decision import Decision
from onewell.mastering.proposal import Proposal
from onewell.matching.rules import MatchRulesPayload
from onewell.merging.rules import MergeRulesPayload
from onewell.osdu.kinds import rule_family
from onewell.pipeline.jobs import JobProgress, NewJob
from onewell.records.service import MAX_BATCH
from onewell.stewardship.match_trial import try_match
from onewell.stewardship.replies import MasterExplanation, MasterLinks, MatchTrial, RecordComparison, ReviewCase
from onewell.storage.messages import JobTask

routes = Routes("Mastering", "/data-mastering/v1", "/api/data-mastering/v1")

_PAGE = 100

# Rules are returned exactly as they were saved, so the model that validated them describes the reply too.
_SavedMatchRules = Annotated[Json, GetPydanticSchema(lambda _, handler: handler.generate_schema(MatchRulesPayload))]
_SavedMergeRules = Annotated[Json, GetPydanticSchema(lambda _, handler: handler.generate_schema(MergeRulesPayload))]


class RulesSaved(TypedDict):
    message: str
    """The kind that the rules are for."""


class JobStarted(TypedDict):
    correlationId: str
    """The job's id."""


class Remaster(Model):
    """The records to master again: those of a kind, or those with these ids."""

    kind: str | None = None
    record_ids: list[str] | None = Field(None, min_length=1, max_length=MAX_BATCH)


@routes.add("PUT", "/match-rules", Role.admin, body=MatchRulesPayload)
def put_match_rules(call: Call) -> RulesSaved:
    """Save a source's match rules, and apply them."""
    call.services.applier().match_rules(document := call.body()).commit()
    return {"message": document["kind"]}


@routes.add("GET", "/match-rules/<kind>/<source>", Role.viewer)
def get_match_rules(call: Call) -> _SavedMatchRules:
    """Read a source's match rules."""
    return call.services.rule_views(call.caller).match_rules(call.path("kind"), call.path("source"))


@routes.add("PUT", "/merge-rules", Role.admin, body=MergeRulesPayload)
def put_merge_rules(call: Call) -> RulesSaved:
    """Save a kind's merge rules, and apply them."""
    call.services.applier().merge_rules(document := call.body()).commit()
    return {"message": document["kind"]}


@routes.add("GET", "/merge-rules/<kind>", Role.viewer)
def get_merge_rules(call: Call) -> _SavedMergeRules:
    """Read a kind's merge rules."""
    return call.services.rule_views(call.caller).merge_rules(call.path("kind"))


@routes.add("GET", "/links/<id>", Role.viewer, query="kind")
def get_links(call: Call) -> MasterLinks:
    """Give a record's master, its contributors and each value's origin."""
    explainer = call.services.explainer(call.caller)
    return explainer.links(explainer.finder.locate(record_id(call.segments["id"]), call.query("kind", "")).master)


@routes.add("GET", "/explain/<id>", Role.viewer, query="kind other")
def explain(call: Call) -> MasterExplanation | RecordComparison:
    """Explain a master, or why two records are or are not together."""
    explainer = call.services.explainer(call.caller)
    id, kind = record_id(call.segments["id"]), call.query("kind", "")
    if other := call.query("other", ""):
        return explainer.compare(id, other, kind)
    return explainer.explain(explainer.finder.locate(id, kind).master)


@routes.add("POST", "/match", Role.viewer, body=Json)
def match(call: Call) -> MatchTrial:
    """Say which master a WKS record would join."""
    return try_match(call.services.mastering_stores, call.services.finder(call.caller), call.body())


@routes.add("GET", "/cases", Role.viewer, query="kind cursor")
def list_cases(call: Call) -> Page[ReviewCase]:
    """List the open review cases."""
    after = paging.after(call.query("cursor", ""))
    return paging.page(call.services.review(call.caller).cases(call.query("kind", "") or None, after), _PAGE)


@routes.add("POST", "/decisions", Role.steward, body=Proposal | list[Proposal], answers=(201,))
def decide(call: Call) -> Reply[Decision | Results[Decision]]:
    """Declare records the same or different, or override a value."""
    review, body = call.services.review(call.caller), call.body()
    return Reply(201, {"results": review.decide_together(body)} if isinstance(body, list) else review.decide(body))


@routes.add("GET", "/decisions", Role.viewer, query="recordId cursor")
def list_decisions(call: Call) -> Page[Decision]:
    """List the decisions that are in force."""
    after = paging.after(call.query("cursor", ""))
    decisions = call.services.review(call.caller).decisions(call.query("recordId", ""), after)
    return paging.page(((each["id"], each) for each in decisions), _PAGE)


@routes.add("DELETE", "/decisions/<id>", Role.steward, answers=(204,))
def undo(call: Call) -> Reply[None]:
    """Undo a decision."""
    call.services.review(call.caller).undo(call.path("id"))
    return NO_CONTENT


@routes.add("POST", "/preview", Role.admin, body=MatchRulesPayload | MergeRulesPayload, answers=(202,))
def preview(call: Call) -> Reply[JobStarted]:
    """Start a job that reports what rules would change."""
    return _started(call, call.services.jobs.prepare_preview(call.services.rules.check(call.body()).document))


@routes.add("POST", "/remaster", Role.admin, body=Remaster, answers=(202,))
def remaster(call: Call) -> Reply[JobStarted]:
    """Start a job that masters records again."""
    request = Remaster.parse(call.body())
    if (request.kind is None) == (request.record_ids is None):
        raise Invalid("the body", "needs either kind or recordIds")
    if request.kind is not None:
        task = JobTask(kinds=[f"{rule_family(request.kind, any_version=True)}.*.*"], rebuild=True)
    else:
        task = JobTask(ids=call.services.finder(call.caller).contributor_ids(request.record_ids or []), rebuild=True)
    return _started(call, call.services.jobs.prepare(task))


@routes.add("GET", "/jobs/<id>", Role.admin)
def get_job(call: Call) -> JobProgress:
    """Read a job's progress and result."""
    return call.services.jobs.progress(call.path("id")[:128])


def _started(call: Call, job: NewJob) -> Reply[JobStarted]:
    return Reply(202, {"correlationId": call.services.jobs.start(job)})
