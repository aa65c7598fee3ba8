"""What the past deliveries say: the counts to expect, and reports."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.validation import suggest
from onewell.datasets.definitions.configuration import Dataset
from onewell.datasets.definitions.terms import ON_TIME
from onewell.datasets.deliveries.delivery import Delivery
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.datasets.ids import DeliveryId, TooLarge, days, shown

_MAX_DATASET_DAYS = 400_000
_GROUPINGS = ("provider", "category", "priority")


class DeliveryReports:
    def __init__(self, store: DeliveryStore, datasets: Sequence[Dataset], first: date, last: date) -> None:
        if first > last:
            raise Invalid("from", f"{first} is after {last}")
        if ((last - first).days + 1) * max(1, len(datasets)) > _MAX_DATASET_DAYS:
            raise TooLarge("from", f"a report covers at most {_MAX_DATASET_DAYS:,} dataset days", "narrow it")
        self._store, self._datasets, self._days = store, datasets, days(first, last)

    def rows(self, name: str, by: str) -> list[Json]:
        reports: dict[str, Callable[[], Iterator[Json]]] = {
            "scores": self._scores,
            "loadedTime": self._loaded_time,
            "tenors": self._tenors,
            "corrections": self._corrections,
            "holidays": self._holidays,
            "summary": lambda: self._summary(by),
        }
        if name not in reports:
            raise Invalid("name", f"{shown(name)} is not a report", suggest(name, reports))
        return list(reports[name]())

    def _deliveries(self) -> Iterator[Delivery]:
        return self._store.get(DeliveryId(dataset.id, day) for dataset in self._datasets for day in self._days)

    def _scores(self) -> Iterator[Json]:
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        decided = defaultdict(list)
        for delivery in self._deliveries():
            counts[delivery.dsid][score := delivery.found.score] += 1
            if score and (delivery.complete or score < ON_TIME):
                decided[delivery.dsid].append(score)
        for dataset in self._datasets:
            scores = decided[dataset.id]
            yield {
                "dsid": dataset.id,
                "counts": {str(score): counts[dataset.id][score] for score in range(ON_TIME + 1)},
                "mean": round(sum(scores) / len(scores), 2) if scores else None,
                "onTimePercent": round(100 * scores.count(ON_TIME) / len(scores), 2) if scores else None,
            }

    def _loaded_time(self) -> Iterator[Json]:
        for each in self._deliveries():
            if each.complete:
                yield _row(each, loadedTimeUTC=each.found.completed, late_delta=each.found.minutes_late)

    def _tenors(self) -> Iterator[Json]:
        return (_row(each, expected=each.terms.expected, actual=each.found.actual) for each in self._deliveries())

    def _corrections(self) -> Iterator[Json]:
        for each in self._deliveries():
            if each.found.corrections:
                yield from (_row(each, **correction) for correction in self._store.records([each])[0]["corrections"])

    def _holidays(self) -> Iterator[Json]:
        for dataset in self._datasets:
            closed = ((day, dataset.holiday(day)) for day in self._days)
            yield from ({"dsid": dataset.id, "ondate": str(day), "name": name} for day, name in closed if name)

    def _summary(self, by: str) -> Iterator[Json]:
        if by not in _GROUPINGS:
            raise Invalid("by", f"{shown(by)} is not a grouping", suggest(by, _GROUPINGS))
        keys = {dataset.id: dataset.record.get(by) for dataset in self._datasets}
        groups: dict[str | None, Json] = defaultdict(lambda: {"status": Counter(), "qualityStatus": Counter()})
        for each in self._deliveries():
            groups[keys[each.dsid]]["status"][each.found.status] += 1
            groups[keys[each.dsid]]["qualityStatus"][each.found.quality] += 1
        return ({"key": key, **groups[key]} for key in sorted(groups, key=lambda key: key or ""))


def _row(delivery: Delivery, **fields: object) -> Json:
    return {"dsid": delivery.dsid, "ondate": str(delivery.ondate), **fields}
