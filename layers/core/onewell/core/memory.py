"""Tunes the garbage collector for processes that work through batches."""

import gc
from functools import cache


@cache
def collect_garbage_rarely() -> None:
    """Freeze the objects that exist, and raise the collector's threshold.

    Importing, like a batch, makes many small containers and few cycles, so frequent collections would be wasted.
    """
    gc.freeze()
    gc.set_threshold(1_000_000)
