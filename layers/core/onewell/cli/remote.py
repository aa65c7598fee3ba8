"""The commands' work, done over HTTP."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import httpx

from onewell.cli.places import Place
from onewell.errors import Invalid, Unavailable
from onewell.values import Json

_POLL_SECONDS = 0.2


class Remote(Place):
    def __init__(self, url: str, key: str, partition: str | None) -> None:
        if not key.isascii() or not key.strip().isprintable():
            raise Invalid("ONEWELL_KEY", "is not a key")
        headers = {"Authorization": f"Bearer {key.strip()}", **({"data-partition-id": partition} if partition else {})}
        self._url = url.rstrip("/")
        self._client = httpx.Client(headers=headers, timeout=60)

    def wait(self, jobs: Sequence[str], show: Callable[[list[Json]], None]) -> list[Json]:
        while True:
            show(progress := self.progress(jobs))
            if all(job["state"] != "running" for job in progress):
                return progress
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        self._client.close()

    def _request(self, method: str, path: str, body: Any, query: dict[str, str]) -> tuple[int, Any]:
        try:
            response = self._client.request(method, self._url + path, params=query, json=body)
            return response.status_code, response.json() if response.content else {}
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise Unavailable(f"onewell does not answer at {self._url}: {error}") from error
