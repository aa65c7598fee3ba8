"""A backend that reads what is stored and changes nothing, to learn what a use case would write."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from onewell.storage.ports import Backend, Key, Transaction


class DryRun:
    """What would expire, such as a status, is not noted."""

    def __init__(self, real: Backend) -> None:
        self.written: list[Key] = []
        self.indexed: list[Key] = []
        self.backend = replace(
            real,
            store=_Except(real.store, commit=self._commit, index=self._index),
            files=_Except(real.files, put=_nothing, delete=_nothing),
            queues=_Except(real.queues, send=_nothing),
            topics=_Except(real.topics, publish=_nothing),
        )

    def _commit(self, transactions: Sequence[Transaction]) -> list[bool]:
        self.written += [write.key for each in transactions for write in each.writes if write.expires is None]
        return [True] * len(transactions)

    def _index(self, keys: Sequence[Key], expires: int | None = None) -> None:
        if expires is None:
            self.indexed += keys


class _Except:
    """The real thing, but for some methods."""

    def __init__(self, real: object, **methods: Callable[..., object]) -> None:
        self._real, self._methods = real, methods

    def __getattr__(self, name: str) -> Any:
        return self._methods.get(name) or getattr(self._real, name)


def _nothing(*_: object) -> None:
    pass
