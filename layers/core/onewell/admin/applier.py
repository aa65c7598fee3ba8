"""Saves configuration documents, and starts the jobs that give them effect."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from onewell.admin import change_summaries, source_mentions
from onewell.admin.apply_result import ApplyResult
from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.validation import errors_at
from onewell.mastering.rule_store import CheckedRules, RuleStore
from onewell.merging.rules import RELATED_FAMILIES
from onewell.osdu.kinds import rule_family
from onewell.pipeline.jobs import Jobs, NewJob
from onewell.sources.entities import ENTITY_KINDS
from onewell.sources.near_misses import NearMisses
from onewell.sources.store import SourceStore
from onewell.storage.documents import Put
from onewell.storage.messages import JobTask
from onewell.transformation.library import MappingLibrary
from onewell.wells.row_ids import RAW_KIND
from onewell.wells.rules import RULES

if TYPE_CHECKING:
    from onewell.datasets.configurator import Configurator

type _Replacement = tuple[Json, Json] | None
"""A document before and after it was saved. None if nothing changed."""


class PreparedDocument(NamedTuple):
    """A valid document that has not been saved yet, with the job that saving it would start."""

    type: str
    name: str
    save: Callable[[Put], _Replacement]
    summarise: Callable[[Json, Json], str]
    job: NewJob

    def commit(self) -> ApplyResult:
        """Save the document and, if that changes anything, start its job."""
        return _result(self.type, self.name, self.save(self.job.put), self.summarise, self.job.id)


def _result(
    type: str, name: str, replacement: _Replacement, summarise: Callable[[Json, Json], str], job: str | None
) -> ApplyResult:
    if not replacement:
        return ApplyResult(type=type, name=name, changed=False, summary="unchanged", job=None)
    result = ApplyResult(type=type, name=name, changed=True, summary=summarise(*replacement), job=job)
    if replacement[0]:
        result["replaced"] = replacement[0]
    return result


class Applier:
    """Validates and saves configuration documents."""

    def __init__(
        self,
        jobs: Jobs,
        sources: SourceStore,
        near_misses: NearMisses,
        mappings: MappingLibrary,
        rules: RuleStore,
        configurator: Callable[[], Configurator],
    ) -> None:
        self._configurator = configurator
        self._jobs = jobs
        self._sources = sources
        self._near_misses = near_misses
        self._mappings = mappings
        self._rule_store = rules
        self._jobs_prepared = 0

    def apply(self, documents: Sequence[Any], *, catalogue: bool = False) -> list[ApplyResult]:
        """Save documents of any type, telling them apart by shape. If one is refused, none is saved."""
        from onewell.datasets.configurator import is_monitoring_document, stage_all  # It is slow to import.

        monitoring, preparers = {}, {}
        for index, document in enumerate(documents):
            with errors_at(f"[{index}]"):
                if is_monitoring_document(document):
                    monitoring[index] = document
                elif catalogue:
                    raise Invalid("", "the catalogue takes feeds and datasets, each with an _id")
                else:
                    preparers[index] = self._preparer(document)
        prepared = {}
        # Source documents come first, as the others may name their sources.
        for index in sorted(preparers, key=lambda index: preparers[index] != self.source):
            with errors_at(f"[{index}]"):
                prepared[index] = preparers[index](documents[index])
        stage = partial(stage_all, monitoring, catalogue=catalogue)
        staged = self._configurator().configure(stage, near_misses=self._near_misses)
        results = {index: each.commit() for index, each in prepared.items()}
        for index, each in staged:
            replacement = (each.before or {}, each.after) if each.changed else None
            results[index] = _result(each.kind, each.name, replacement, change_summaries.of_monitoring, None)
        return [results[index] for index in sorted(results)]

    def source(self, document: Any) -> PreparedDocument:
        """Validate a source document, and prepare the job that applies it to the source's rows."""
        declared = self._sources.check(document).declared
        self._near_misses.declare(declared.source, "source", is_new=declared.new)
        job = self._prepare_job(JobTask([RAW_KIND, *ENTITY_KINDS], source=declared.source))
        save = partial(self._sources.merge, document)
        return PreparedDocument("source", declared.source, save, change_summaries.of_source, job)

    def check_mapping(self, document: Any) -> str:
        """Validate a mapping definition, and return its id."""
        id = self._mappings.check(document)["id"]
        self._check_names(source_mentions.in_mapping(document))
        return id

    def prepare_mapping(self, document: Any) -> PreparedDocument:
        """Validate a mapping definition, and prepare the job that transforms its raw records again."""
        id, source = self.check_mapping(document), document["sourceSchemaKind"]

        def save(job: Put) -> _Replacement:
            before = dict(self._mappings.all().get(id, {}))
            return (before, document) if self._mappings.save(document, job)[1] else None

        name, job = f"{source} to {document['targetSchemaKind']}", self._prepare_job(JobTask([source]))
        return PreparedDocument("mapping", name, save, change_summaries.of_mapping, job)

    def match_rules(self, document: Any) -> PreparedDocument:
        """Validate match rules, and prepare the job that masters their kind again."""
        rules = self._rule_store.check_match_rules(document)
        if document["source"] != RULES.source:
            self._near_misses.check(document["source"], "source")
        name = f"{document['kind']}, source {document['source']}"
        return self._prepare_rules("match rules", name, rules, change_summaries.of_match_rules)

    def merge_rules(self, document: Any) -> PreparedDocument:
        """Validate merge rules, and prepare the job that masters their kind again."""
        rules = self._rule_store.check_merge_rules(document)
        self._check_names(source_mentions.in_merge_rules(document))
        return self._prepare_rules("merge rules", document["kind"], rules, change_summaries.of_merge_rules)

    def _check_names(self, mentions: source_mentions.Mentions) -> None:
        for name, at in mentions:
            self._near_misses.check(name, at)

    def _prepare_job(self, task: JobTask) -> NewJob:
        """Prepare a job. The first has the correlation id as its id, which is all that a PUT of rules can give back."""
        self._jobs_prepared += 1
        return self._jobs.prepare(task, None if self._jobs_prepared == 1 else str(uuid.uuid4()))

    def _prepare_rules(
        self, type: str, name: str, rules: CheckedRules, summarise: Callable[[Json, Json], str]
    ) -> PreparedDocument:
        def save(job: Put) -> _Replacement:
            before = self._rule_store.current().documents.get(rules.slot, {})
            return (before, rules.document) if self._rule_store.save(rules, job) else None

        kinds = [rules.document["kind"]]
        if "mergeRules" in rules.document and (related := RELATED_FAMILIES.get(rule_family(kinds[0]))):
            kinds.append(f"{related}.*.*")
        return PreparedDocument(type, name, save, summarise, self._prepare_job(JobTask(kinds)))

    def _preparer(self, document: Any) -> Callable[[Any], PreparedDocument]:
        fields = document.keys() if isinstance(document, dict) else ()
        if "mappings" in fields or "sourceSchemaKind" in fields:
            return self.prepare_mapping
        if "matchRules" in fields or ("kind" in fields and "source" in fields):
            return self.match_rules
        if "mergeRules" in fields:
            return self.merge_rules
        if "source" in fields:
            return self.source
        hint = (
            "records go to `onewell load`"
            if "data" in fields
            else "it needs source, mappings, matchRules or mergeRules, or as a feed or dataset an _id"
        )
        raise Invalid("", "not a source document, mapping definition, match rules or merge rules", hint)
