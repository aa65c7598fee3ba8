"""Learns from past deliveries how many tenors a dataset should expect."""

from collections.abc import Sequence
from itertools import islice

from onewell.core.json import Json
from onewell.datasets.checks.tenors import INVALID, TOTAL
from onewell.datasets.configurator import Configurator
from onewell.datasets.definitions.configuration import Dataset
from onewell.datasets.definitions.draft import ConfigurationDraft
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.storage.context import Context

_DAYS_TO_LEARN_FROM = 30


class ExpectedCounts:
    def __init__(self, context: Context, deliveries: DeliveryStore, configurator: Configurator) -> None:
        self._context, self._deliveries, self._configurator = context, deliveries, configurator

    def learn(self, datasets: Sequence[Dataset], *, save: bool, reason: str = "") -> list[Json]:
        deliveries, now, rows = self._deliveries, self._context.backend.clock(), []
        for dataset in datasets:
            earlier = deliveries.before(dataset.id, dataset.ondate(now))
            past = list(
                islice(
                    (each for each in earlier if each.found.actual[TOTAL] and not each.terms.holiday),
                    _DAYS_TO_LEARN_FROM,
                )
            )
            counts = [each.found.actual for each in [each for each in past if each.complete] or past]
            least = {type: min(each.get(type, 0) for each in counts) for type in (counts[0] if counts else ())}
            expected = {type: count for type, count in least.items() if count and type != INVALID}
            saved = save and bool(counts) and dataset.entry.managed and dataset.record["source"] == "private"
            rows.append({"dsid": dataset.id, "expected": expected, "days": len(counts), "saved": saved})

        def stage(draft: ConfigurationDraft) -> None:
            learned = {row["dsid"]: row["expected"] for row in rows if row["saved"]}
            for entry in draft.fetch(map(str, learned)):
                if entry.managed:
                    draft.define({"_id": entry.id, "expected": learned[entry.id]})

        self._configurator.configure(stage, reason)
        return rows
