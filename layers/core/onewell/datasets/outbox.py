from collections.abc import Sequence

from onewell.context import Context
from onewell.values import Json


def deliver(context: Context, events: Sequence[Json]) -> None: ...
