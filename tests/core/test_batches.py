import pytest

from onewell.core.batches import isolate_failures


def failing_on(bad, done):
    def work(batch):
        if not bad.isdisjoint(batch):
            raise ValueError
        done.extend(batch)

    return work


@pytest.mark.parametrize("bad", [set(), {0}, {3, 8}, set(range(9))])
def test_only_the_bad_items_are_left_undone_and_the_others_are_done_once(bad):
    done = []

    outcome = isolate_failures([range(7), range(7, 9)], failing_on(bad, done))

    assert (sorted(outcome.undone), sorted(done)) == (sorted(bad), sorted(set(range(9)) - bad))


def test_a_failed_batch_is_halved():
    outcome = isolate_failures([[0, 1, 2, 3]], failing_on({2}, []))

    assert [failure.batch for failure in outcome.failures] == [[0, 1, 2, 3], [2, 3], [2]]


def test_what_was_not_tried_before_too_many_failures_is_undone():
    outcome = isolate_failures([range(8)], failing_on({0}, []), max_failures=2)

    assert (len(outcome.failures), sorted(outcome.undone)) == (2, list(range(8)))


def test_a_fatal_error_is_raised():
    with pytest.raises(ZeroDivisionError):
        isolate_failures([[1, 2]], lambda _: 1 / 0, fatal=(ArithmeticError,))
