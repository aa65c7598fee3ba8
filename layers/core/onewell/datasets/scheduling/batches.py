"""Runs scheduled work in batches, so that one broken item does not hold up the rest."""

import logging
from collections.abc import Callable, Iterable, Sequence
from itertools import batched

from onewell.core.batches import isolate_failures

_BATCH = 500

_log = logging.getLogger(__name__)


def run_in_batches[T](items: Iterable[T], work: Callable[[Sequence[T]], object]) -> list[Exception]:
    """Run `work` on all the items that it can handle, and log and return the errors of the others."""
    errors = []
    for batch, error in isolate_failures(batched(items, _BATCH), work).failures:
        if len(batch) == 1:
            _log.error("%s could not be checked, and is tried again at the next check", batch[0], exc_info=error)
            errors.append(error)
    return errors
