import random
import time

import pytest

from onewell.core.errors import Unavailable
from onewell.core.retry import attempts, backoff


@pytest.fixture
def slept(monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    monkeypatch.setattr(random, "uniform", lambda _, longest: longest)
    return pauses


def test_there_is_a_pause_between_turns_and_none_before_the_first_or_after_the_last(slept):
    assert [slept.copy() for _ in backoff([1, 0, 2])] == [[], [1], [1], [1, 2]]
    assert slept == [1, 2]


def test_a_writer_that_always_conflicts_is_told_to_try_again(slept):
    turns = attempts("saving rules")
    for _ in range(40):
        next(turns)

    with pytest.raises(Unavailable, match="in the way of saving rules; try again"):
        next(turns)
    assert sum(slept) < 4
