"""Learns from past deliveries how many tenors a dataset should expect."""

from collections.abc import Sequence
from itertools import islice
from typing import TypedDict

from onewell.datasets.checks.tenors import INVALID, TOTAL
from onewell.datasets.configurator import Configurator
from onewell.datasets.definitions.configuration import Dataset
from onewell.datasets.definitions.draft import ConfigurationDraft
from onewell.datasets.definitions.types import TenorCounts
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.storage.context import Context

_DAYS_TO_LEARN_FROM = 30


class LearnedCounts(TypedDict):
    dsid: str
    expected: TenorCounts
    days: int
    """How many past deliveries they come from."""
    saved: bool


class ExpectedCounts:
    def __init__(self, context: Context, deliveries: DeliveryStore, configurator: Configurator) -> None:
        self._context, self._deliveries, self._configurator = context, deliveries, configurator

    def learn(self, datasets: Sequence[Dataset], *, save: bool, reason: str = "") -> list[LearnedCounts]:
        now = self._context.backend.clock()
        rows: list[LearnedCounts] = []
        for dataset in datasets:
            earlier = self._deliveries.before(dataset.id, dataset.ondate(now))
            usable = (each for each in earlier if each.state.actual[TOTAL] and not each.requirements.holiday)
            past = list(islice(usable, _DAYS_TO_LEARN_FROM))
            counts = [each.state.actual for each in [each for each in past if each.complete] or past]
            least = {type: min(each.get(type, 0) for each in counts) for type in (counts[0] if counts else ())}
            expected = {type: count for type, count in least.items() if count and type != INVALID}
            saved = save and bool(counts) and dataset.entry.managed and dataset.record["source"] == "private"
            rows.append({"dsid": dataset.id, "expected": expected, "days": len(counts), "saved": saved})

        def stage(draft: ConfigurationDraft) -> None:
            learned = {row["dsid"]: row["expected"] for row in rows if row["saved"]}
            for entry in draft.fetch(learned):
                if entry.managed:
                    draft.define({"_id": entry.id, "expected": learned[entry.id]})

        self._configurator.configure(stage, reason)
        return rows
