"""Runs transformation and mastering on batches. A record that breaks a stage is set aside, and the others go on."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import batched

from onewell.core.batches import BatchOutcome, isolate_failures
from onewell.core.errors import Unavailable
from onewell.mastering.checkpoint import hand_over
from onewell.mastering.worker import MasteringWorker
from onewell.osdu.kinds import is_transformed, parse_kind
from onewell.records.statuses import index_statuses
from onewell.storage.context import Context
from onewell.storage.messages import IDS_PER_MESSAGE, MasterRecords, TransformRecords
from onewell.transformation.transformer import Transformer

_MAX_FAILURES = 60
"""Enough to single out a handful among a thousand. With more, the fault is hardly in the records."""
_log = logging.getLogger(__name__)


class Stages:
    def __init__(self, context: Context, transformer: Transformer, mastering: MasteringWorker) -> None:
        self._context, self._transformer, self._mastering = context, transformer, mastering

    def run(
        self, kinds: Mapping[str, str], other_ids: Iterable[str] = (), *, retry_key: str, rebuild: bool = False
    ) -> list[str]:
        """Take records, given as their kinds by id, all the way to their masters. Return the masters that changed.

        `other_ids` are further records that have had a status in this context. `retry_key` is the same for every try
        at this work, though the records may differ.
        """
        wks = [id for id, kind in kinds.items() if parse_kind(kind).is_mastered]
        if raw := [id for id, kind in kinds.items() if is_transformed(parse_kind(kind))]:
            wks += _mastered(self._transform(raw))
        changed = self._master(wks, rebuild=rebuild, retry_key=retry_key) if wks else []
        index_statuses(self._context, self._context.deferred_statuses or (), [*kinds, *other_ids])
        return changed

    def transform(self, message: TransformRecords) -> None:
        if not message.alone:
            self._transform(message.ids)
            return
        # The run that failed may have stored WKS records, meaning to master them itself.
        wks = _mastered(self._transformer.run(message.ids))
        self._context.send(map(MasterRecords, batched(wks, IDS_PER_MESSAGE)))

    def master(self, message: MasterRecords) -> None:
        if message.alone:
            self._mastering.run(message.ids)
        else:
            self._master(message.ids)

    def _transform(self, ids: Sequence[str]) -> list[str]:
        wks: list[str] = []
        if undone := _isolate(ids, lambda some: wks.extend(self._transformer.run(some))).undone:
            self._context.send([TransformRecords(undone, alone=True)])
        return wks

    def _master(self, ids: Sequence[str], *, rebuild: bool = False, retry_key: str = "") -> list[str]:
        changed: list[str] = []

        def master(some: Sequence[str]) -> None:
            changed.extend(self._mastering.run(some, rebuild=rebuild, retry_key=retry_key if some is ids else ""))

        failures, undone = _isolate(ids, master)
        if failures:
            hand_over(self._context.documents, [*(each.batch for each in failures), [retry_key]], undone)
            self._context.send([MasterRecords(undone, alone=True)])
        return changed


def _mastered(wks_ids: Iterable[str]) -> list[str]:
    return [id for id in wks_ids if ":master-data--" in id]


def _isolate(ids: Sequence[str], work: Callable[[Sequence[str]], None]) -> BatchOutcome[str]:
    outcome = isolate_failures([ids], work, max_failures=_MAX_FAILURES, fatal=(Unavailable,))
    for batch, error in outcome.failures:
        _log.warning("a batch of %d records failed with %s", len(batch), type(error).__name__)
    return outcome
