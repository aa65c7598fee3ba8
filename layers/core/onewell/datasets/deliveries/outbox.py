"""The notifications that are stored with a write, and sent only if it succeeds. Users' own programs read them."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict, cast

from onewell.core.json import Json
from onewell.datasets.definitions.requirements import DeliveryStatus
from onewell.datasets.definitions.types import DefinitionSource
from onewell.datasets.deliveries.types import DatasetAlert, QualityStatus
from onewell.storage.context import Context
from onewell.storage.events import Event

type NoticeAction = Literal["update", "correction", "complete", "late", "missing", "warning", "failed"]


class Notice(TypedDict):
    """A message for the datasets topic."""

    eventId: str
    service: Literal["dataset", "alertrecord"]
    id: str
    source: DefinitionSource
    ondate: str
    status: DeliveryStatus
    score: int
    qualityStatus: QualityStatus
    timestamp: str
    action: NoticeAction
    alert: NotRequired[DatasetAlert]


class LoaderStart(TypedDict):
    """A message for the loaders queue, which asks for a process to be started."""

    id: str
    process: str
    feed: str
    loader: str
    ONDATE: str
    attempt: int


def outbox_event(context: Context, notifications: Sequence[Notice | LoaderStart]) -> Event | None:
    """Make the event that sends the notifications with a write. None if there are none."""
    return context.event({"datasets": cast("list[Json]", notifications)}) if notifications else None
