"""Finds the items that make a batch fail, so that the others can be processed."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple


class BatchFailure[T](NamedTuple):
    batch: Sequence[T]
    error: Exception


class BatchOutcome[T](NamedTuple):
    failures: list[BatchFailure[T]]
    """Every batch that failed, at any size."""
    undone: list[T]
    """The items that failed alone, and then those that were not tried because of `max_failures`."""


def isolate_failures[T](
    batches: Iterable[Sequence[T]],
    work: Callable[[Sequence[T]], object],
    *,
    max_failures: float = math.inf,
    fatal: tuple[type[Exception], ...] = (),
) -> BatchOutcome[T]:
    """Run `work` on each batch, halving one that fails until the bad items are isolated. `fatal` errors are raised."""
    waiting, outcome = list(batches), BatchOutcome[T]([], [])
    while waiting and len(outcome.failures) < max_failures:
        batch = waiting.pop()
        try:
            work(batch)
        except fatal:
            raise
        except Exception as error:
            outcome.failures.append(BatchFailure(batch, error))
            if half := len(batch) // 2:
                waiting += [batch[half:], batch[:half]]
            else:
                outcome.undone.extend(batch)
    outcome.undone.extend(item for batch in waiting for item in batch)
    return outcome
