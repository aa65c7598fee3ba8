"""Retry loops with random pauses."""

import random
import time
from collections.abc import Iterable, Iterator

from onewell.core.errors import Unavailable

_CONFLICT_PAUSES = [0.005 * attempt if attempt > 5 else 0 for attempt in range(1, 40)]


def backoff(pauses: Iterable[float]) -> Iterator[None]:
    """Yield immediately, and again after each pause. A pause lasts a random time up to its number of seconds."""
    yield
    for pause in pauses:
        if pause:
            time.sleep(random.uniform(0, pause))
        yield


def attempts(doing: str) -> Iterator[None]:
    """Yield the turns of a loop that retries after a write conflict, and raise `Unavailable` after the last."""
    yield from backoff(_CONFLICT_PAUSES)
    raise Unavailable(f"other writers kept getting in the way of {doing}; try again")
