"""Saves configuration documents, and starts the jobs that give them effect."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from onewell.admin.apply_result import ApplyResult
from onewell.core.errors import Invalid
from onewell.core.validation import errors_at
from onewell.mastering.rule_store import CheckedRules, RuleStore
from onewell.pipeline.jobs import Jobs, NewJob
from onewell.sources.entities import ENTITY_KINDS
from onewell.sources.store import SourceStore
from onewell.storage.context import Context
from onewell.storage.messages import JobTask
from onewell.transformation.library import MappingLibrary
from onewell.wells.row_ids import RAW_KIND

if TYPE_CHECKING:
    from onewell.datasets.configurator import Configurator


class PreparedDocument(NamedTuple):
    """A valid document that has not been saved yet, with the job that saving it would start."""

    type: str
    name: str
    save: Callable[[NewJob], bool]
    job: NewJob

    def commit(self) -> ApplyResult:
        """Save the document and, if that changes anything, start its job."""
        changed = self.save(self.job)
        return {"type": self.type, "name": self.name, "changed": changed, "job": self.job.id if changed else None}


class Applier:
    """Validates and saves configuration documents."""

    def __init__(
        self,
        context: Context,
        jobs: Jobs,
        sources: SourceStore,
        mappings: MappingLibrary,
        rules: RuleStore,
        configurator: Callable[[], Configurator],
    ) -> None:
        self._configurator = configurator
        self._context = context
        self._jobs = jobs
        self._sources = sources
        self._mappings = mappings
        self._rule_store = rules
        self._jobs_prepared = 0

    def apply(self, documents: Sequence[Any], *, catalogue: bool = False) -> list[ApplyResult]:
        """Save documents of any type, telling them apart by shape. If one is refused, none is saved."""
        from onewell.datasets.configurator import is_monitoring_document, stage_all  # It is slow to import.

        monitoring, prepared = {}, {}
        for index, document in enumerate(documents):
            with errors_at(f"[{index}]"):
                if is_monitoring_document(document):
                    monitoring[index] = document
                elif catalogue:
                    raise Invalid("", "the catalogue takes feeds and datasets, each with an _id")
                else:
                    prepared[index] = self._prepare(document)
        staged = self._configurator().configure(partial(stage_all, monitoring, catalogue=catalogue))
        results = {index: each.commit() for index, each in prepared.items()}
        for index, each in staged:
            results[index] = {"type": each.kind, "name": each.name, "changed": each.changed, "job": None}
        return [results[index] for index in sorted(results)]

    def source(self, document: Any) -> PreparedDocument:
        """Validate a source document, and prepare the job that applies it to the source's rows."""
        sources = self._sources
        name = sources.check(document).name
        return PreparedDocument(
            "source",
            name,
            lambda job: sources.save(document, job.put),
            self._prepare_job(JobTask([RAW_KIND, *ENTITY_KINDS], source=name)),
        )

    def prepare_mapping(self, document: Any) -> PreparedDocument:
        """Validate a mapping definition, and prepare the job that transforms its raw records again."""
        library = self._mappings
        source, target = (library.check(document)[field] for field in ("sourceSchemaKind", "targetSchemaKind"))
        replay = self._prepare_job(JobTask([source]))
        return PreparedDocument(
            "mapping", f"{source} to {target}", lambda job: library.save(document, job.put)[1], replay
        )

    def match_rules(self, document: Any) -> PreparedDocument:
        """Validate match rules, and prepare the job that masters their kind again."""
        rules = self._rule_store.check_match_rules(document)
        return self._prepare_rules("match rules", f"{document['kind']}, source {document['source']}", rules)

    def merge_rules(self, document: Any) -> PreparedDocument:
        """Validate merge rules, and prepare the job that masters their kind again."""
        rules = self._rule_store.check_merge_rules(document)
        return self._prepare_rules("merge rules", document["kind"], rules)

    def _prepare_job(self, task: JobTask) -> NewJob:
        """Prepare a job. The first has the correlation id as its id, which is all that a PUT of rules can give back."""
        self._jobs_prepared += 1
        return self._jobs.prepare(task, None if self._jobs_prepared == 1 else str(uuid.uuid4()))

    def _prepare_rules(self, type: str, name: str, rules: CheckedRules) -> PreparedDocument:
        job = self._prepare_job(JobTask([rules.document["kind"]]))
        return PreparedDocument(type, name, lambda job: self._rule_store.save(rules, job.put), job)

    def _prepare(self, document: Any) -> PreparedDocument:
        fields = document.keys() if isinstance(document, dict) else ()
        if "mappings" in fields or "sourceSchemaKind" in fields:
            return self.prepare_mapping(document)
        if "matchRules" in fields or ("kind" in fields and "source" in fields):
            return self.match_rules(document)
        if "mergeRules" in fields:
            return self.merge_rules(document)
        if "source" in fields:
            return self.source(document)
        hint = (
            "records go to `onewell load`"
            if "data" in fields
            else "it needs source, mappings, matchRules or mergeRules, or as a feed or dataset an _id"
        )
        raise Invalid("", "not a source document, mapping definition, match rules or merge rules", hint)
