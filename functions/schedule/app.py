"""Starts the periodic check of deliveries."""

from typing import Any

from onewell.lambdas.runtime import backend
from onewell.core.logs import redacted_errors
from onewell.worker import tick


@redacted_errors()
def handler(event: dict[str, Any], context: object) -> None:
    tick(backend())
