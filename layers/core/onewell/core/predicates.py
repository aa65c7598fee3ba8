"""Combines tests with "and" and "or".

Each builds a balanced tree of calls, which is faster than a generator and stays shallow for thousands of tests.
"""

from collections.abc import Callable, Sequence


def all_of[*Ts](tests: Sequence[Callable[[*Ts], bool]]) -> Callable[[*Ts], bool]:
    """Return a test that passes if every test does."""
    if len(tests) < 2:
        return tests[0] if tests else lambda *_: True
    first, second = all_of(tests[: len(tests) // 2]), all_of(tests[len(tests) // 2 :])
    return lambda *arguments: first(*arguments) and second(*arguments)


def any_of[*Ts](tests: Sequence[Callable[[*Ts], bool]]) -> Callable[[*Ts], bool]:
    """Return a test that passes if some test does."""
    if len(tests) < 2:
        return tests[0] if tests else lambda *_: False
    first, second = any_of(tests[: len(tests) // 2]), any_of(tests[len(tests) // 2 :])
    return lambda *arguments: first(*arguments) or second(*arguments)
