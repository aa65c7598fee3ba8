"""A backend that reads what is stored and changes nothing, to learn what a use case would write."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from onewell.storage.ports import Backend, Key, Transaction


class DryRun:
    """Wraps a backend, and lists the keys that would be written and indexed.

    What would expire, such as a status, is not listed.
    """

    def __init__(self, real: Backend) -> None:
        self.written: list[Key] = []
        self.indexed: list[Key] = []
        self.backend = replace(
            real,
            store=_OverridingProxy(real.store, commit=self._commit, index=self._index),
            files=_OverridingProxy(real.files, put=_do_nothing, delete=_do_nothing),
            queues=_OverridingProxy(real.queues, send=_do_nothing),
            topics=_OverridingProxy(real.topics, publish=_do_nothing),
        )

    def _commit(self, transactions: Sequence[Transaction]) -> list[bool]:
        self.written += [write.key for each in transactions for write in each.writes if write.expires is None]
        return [True] * len(transactions)

    def _index(self, keys: Sequence[Key], expires: int | None = None) -> None:
        if expires is None:
            self.indexed += keys


class _OverridingProxy:
    """Forwards every attribute to a real object, except the methods given."""

    def __init__(self, real: object, **methods: Callable[..., object]) -> None:
        self._real, self._methods = real, methods

    def __getattr__(self, name: str) -> Any:
        return self._methods.get(name) or getattr(self._real, name)


def _do_nothing(*_: object) -> None:
    pass
