"""Starts the periodic check of deliveries."""

from typing import Any

from onewell.lambdas.runtime import backend
from onewell.access.logs import discreetly
from onewell.datasets.schedule import tick


@discreetly()
def handler(event: dict[str, Any], context: object) -> None:
    tick(backend())
