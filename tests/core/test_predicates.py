from itertools import product

import pytest

from onewell.core.predicates import all_of, any_of


@pytest.mark.parametrize(("combine", "builtin"), [(all_of, all), (any_of, any)])
def test_the_answer_and_the_tests_that_are_run_are_those_of_the_builtin(combine, builtin):
    for answers in (each for size in range(6) for each in product([False, True], repeat=size)):
        tests = [lambda run, n=n, answer=answer: run.append(n) or answer for n, answer in enumerate(answers)]
        ours, theirs = [], []

        assert (combine(tests)(ours), ours) == (builtin(test(theirs) for test in tests), theirs)


def test_thousands_of_tests_of_several_arguments_can_be_combined():
    assert all_of([lambda a, b: a < b] * 5000)(1, 2)
    assert not any_of([lambda a, b: a > b] * 5000)(1, 2)
