"""Builds reports on past deliveries."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Final, TypedDict, cast

from onewell.core.errors import Invalid
from onewell.core.validation import suggest
from onewell.datasets.definitions.configuration import Dataset
from onewell.datasets.definitions.requirements import ON_TIME, DeliveryStatus
from onewell.datasets.definitions.types import TenorCounts
from onewell.datasets.deliveries.delivery import Delivery
from onewell.datasets.deliveries.store import DeliveryStore
from onewell.datasets.deliveries.types import DeliveryCorrection, QualityStatus
from onewell.datasets.errors import TooLarge
from onewell.datasets.ids import DeliveryId, days
from onewell.datasets.text import quoted

_MAX_DATASET_DAYS = 400_000
_GROUPINGS: Final = ("provider", "category", "priority")


class ScoresRow(TypedDict):
    dsid: str
    counts: dict[str, int]
    """Days by score."""
    mean: float | None
    onTimePercent: float | None


class _DayRow(TypedDict):
    dsid: str
    ondate: str


class LoadedTimeRow(_DayRow):
    loadedTimeUTC: str
    late_delta: int


class TenorsRow(_DayRow):
    expected: TenorCounts
    actual: TenorCounts


class CorrectionsRow(_DayRow, DeliveryCorrection):
    pass


class HolidaysRow(_DayRow):
    name: str


class SummaryRow(TypedDict):
    key: str | None
    status: dict[DeliveryStatus, int]
    qualityStatus: dict[QualityStatus, int]


type DeliveryReportRow = ScoresRow | LoadedTimeRow | TenorsRow | CorrectionsRow | HolidaysRow | SummaryRow


class DeliveryReports:
    def __init__(self, store: DeliveryStore, datasets: Sequence[Dataset], first: date, last: date) -> None:
        if first > last:
            raise Invalid("from", f"{first} is after {last}")
        if ((last - first).days + 1) * max(1, len(datasets)) > _MAX_DATASET_DAYS:
            raise TooLarge("from", f"a report covers at most {_MAX_DATASET_DAYS:,} dataset days", "narrow it")
        self._store, self._datasets, self._days = store, datasets, days(first, last)

    def rows(self, name: str, by: str) -> list[DeliveryReportRow]:
        reports: dict[str, Callable[[], Iterator[DeliveryReportRow]]] = {
            "scores": self._scores,
            "loadedTime": self._loaded_time,
            "tenors": self._tenors,
            "corrections": self._corrections,
            "holidays": self._holidays,
            "summary": lambda: self._summary(by),
        }
        if name not in reports:
            raise Invalid("name", f"{quoted(name)} is not a report", suggest(name, reports))
        return list(reports[name]())

    def _deliveries(self) -> Iterator[Delivery]:
        return self._store.get(DeliveryId(dataset.id, day) for dataset in self._datasets for day in self._days)

    def _scores(self) -> Iterator[ScoresRow]:
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        decided = defaultdict(list)
        for delivery in self._deliveries():
            counts[delivery.dsid][score := delivery.state.score] += 1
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

    def _loaded_time(self) -> Iterator[LoadedTimeRow]:
        for each in self._deliveries():
            if (completed := each.state.completed) is not None:
                yield {**_day_row(each), "loadedTimeUTC": completed, "late_delta": each.state.minutes_late}

    def _tenors(self) -> Iterator[TenorsRow]:
        for each in self._deliveries():
            yield {**_day_row(each), "expected": each.requirements.expected, "actual": each.state.actual}

    def _corrections(self) -> Iterator[CorrectionsRow]:
        for each in self._deliveries():
            if each.state.corrections:
                for correction in self._store.records([each])[0]["corrections"]:
                    yield {**_day_row(each), **correction}

    def _holidays(self) -> Iterator[HolidaysRow]:
        for dataset in self._datasets:
            for day in self._days:
                if name := dataset.holiday(day):
                    yield {"dsid": dataset.id, "ondate": str(day), "name": name}

    def _summary(self, by: str) -> Iterator[SummaryRow]:
        if by not in _GROUPINGS:
            raise Invalid("by", f"{quoted(by)} is not a grouping", suggest(by, _GROUPINGS))
        keys = {dataset.id: cast("str | None", dataset.record.get(by)) for dataset in self._datasets}
        statuses: dict[str | None, Counter[DeliveryStatus]] = defaultdict(Counter)
        qualities: dict[str | None, Counter[QualityStatus]] = defaultdict(Counter)
        for each in self._deliveries():
            statuses[keys[each.dsid]][each.state.status] += 1
            qualities[keys[each.dsid]][each.state.quality] += 1
        for key in sorted(statuses, key=lambda key: key or ""):
            yield {"key": key, "status": statuses[key], "qualityStatus": qualities[key]}


def _day_row(delivery: Delivery) -> _DayRow:
    return {"dsid": delivery.dsid, "ondate": str(delivery.ondate)}
