"""Saves configuration documents, and starts the jobs that give them effect."""

import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from onewell.core.errors import Invalid
from onewell.core.json import Json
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


class Checked(NamedTuple):
    """A valid document that has not been saved yet."""

    type: str
    name: str
    save: Callable[[NewJob], bool]
    job: NewJob

    def commit(self) -> Json:
        changed = self.save(self.job)
        return {"type": self.type, "name": self.name, "changed": changed, "job": self.job.id if changed else None}


class Applier:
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
        self._context, self._jobs, self._sources, self._mappings, self._rule_store = (
            context,
            jobs,
            sources,
            mappings,
            rules,
        )
        self._prepared = 0

    def apply(self, documents: Sequence[Any], *, catalogue: bool = False) -> list[Json]:
        """Documents of any type, told apart by shape. If one is refused, none is saved."""
        from onewell.datasets.configurator import is_monitoring_document, stage_all  # It is slow to import.

        monitoring, checked = {}, {}
        for index, document in enumerate(documents):
            with errors_at(f"[{index}]"):
                if is_monitoring_document(document):
                    monitoring[index] = document
                elif catalogue:
                    raise Invalid("", "the catalogue takes feeds and datasets, each with an _id")
                else:
                    checked[index] = self._check(document)
        staged = self._configurator().configure(partial(stage_all, monitoring, catalogue=catalogue))
        results = {index: each.commit() for index, each in checked.items()}
        for index, each in staged:
            results[index] = {"type": each.kind, "name": each.name, "changed": each.changed, "job": None}
        return [results[index] for index in sorted(results)]

    def source(self, document: Any) -> Checked:
        sources = self._sources
        name = sources.check(document).name
        return Checked(
            "source",
            name,
            lambda job: sources.save(document, job.put),
            self._job(JobTask([RAW_KIND, *ENTITY_KINDS], source=name)),
        )

    def mapping(self, document: Any) -> Checked:
        library = self._mappings
        source, target = (library.check(document)[field] for field in ("sourceSchemaKind", "targetSchemaKind"))
        replay = self._job(JobTask([source]))
        return Checked("mapping", f"{source} to {target}", lambda job: library.save(document, job.put)[1], replay)

    def match_rules(self, document: Any) -> Checked:
        rules = self._rule_store.check_match_rules(document)
        return self._rules("match rules", f"{document['kind']}, source {document['source']}", rules)

    def merge_rules(self, document: Any) -> Checked:
        rules = self._rule_store.check_merge_rules(document)
        return self._rules("merge rules", document["kind"], rules)

    def _job(self, task: JobTask) -> NewJob:
        """The first goes by the correlation id, which is all that the reply to a PUT of rules can give."""
        self._prepared += 1
        return self._jobs.prepare(task, None if self._prepared == 1 else str(uuid.uuid4()))

    def _rules(self, type: str, name: str, rules: CheckedRules) -> Checked:
        job = self._job(JobTask([rules.document["kind"]]))
        return Checked(type, name, lambda job: self._rule_store.save(rules, job.put), job)

    def _check(self, document: Any) -> Checked:
        fields = document.keys() if isinstance(document, dict) else ()
        if "mappings" in fields or "sourceSchemaKind" in fields:
            return self.mapping(document)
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
