"""Merges golden records again, from only the contributors that a caller may read."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import cast

from onewell.mastering.decision import Decision, UndoneDecision, overrides_among, records_of
from onewell.mastering.decisions import NO_DECISIONS
from onewell.mastering.stores import MasteringStores
from onewell.merging.golden_record import build_master
from onewell.osdu.types import RecordContent
from onewell.records.partial_master import OverridePeriod, PartialMaster


class PartialMerger:
    """Serves one request, since it reads the undone overrides only once."""

    def __init__(self, stores: MasteringStores) -> None:
        self._decisions, self._rules, self._partition = stores.decisions, stores.rules, stores.context.partition

    def merge(self, masters: Sequence[PartialMaster]) -> list[RecordContent]:
        """Merge each under the current rules, with the overrides that are pinned on its given contributors."""
        book = self._rules.current()
        active = self._decisions.about(record["id"] for master in masters for record in master.contributors)
        views: list[RecordContent] = []
        for stored, contributors, as_of in masters:
            ids = [record["id"] for record in contributors]
            decisions = [each for id in ids for each in active.get(id, NO_DECISIONS).decisions]
            if as_of:
                decisions += [each for id in ids for each in self._undone.get(id, ())]
                decisions = [each for each in decisions if _period(each).includes(as_of)]
            rules = book.for_master(stored).merging
            view = build_master(stored["id"], contributors, rules, self._partition, overrides_among(decisions))
            # The kind index lists a record under its stored kind.
            views.append({**view, "kind": stored["kind"]})
        return views

    def override_periods(self, record_ids: Collection[str]) -> dict[str, list[OverridePeriod]]:
        """Return every override that has been pinned on each of these records."""
        active = self._decisions.about(record_ids)
        return {
            id: [
                _period(each)
                for each in (*active.get(id, NO_DECISIONS).decisions, *self._undone.get(id, ()))
                if each["type"] == "override"
            ]
            for id in record_ids
        }

    @cached_property
    def _undone(self) -> dict[str, list[UndoneDecision]]:
        by_record = defaultdict(list)
        for decision in self._decisions.undone():
            for id in records_of(decision):
                by_record[id].append(decision)
        return by_record


def _period(decision: Decision | UndoneDecision) -> OverridePeriod:
    return OverridePeriod(decision["id"], decision["createTime"], cast(str | None, decision.get("undoTime")))
