"""The commands' work, done over HTTP."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import httpx

from onewell.errors import Invalid, OnewellError, Unavailable
from onewell.values import Json

_POLL_SECONDS = 0.2


class Remote:
    def __init__(self, url: str, key: str, partition: str | None) -> None:
        if not key.isascii() or not key.strip().isprintable():
            raise Invalid("ONEWELL_KEY", "is not a key")
        headers = {"Authorization": f"Bearer {key.strip()}", **({"data-partition-id": partition} if partition else {})}
        self._url = url.rstrip("/")
        self._client = httpx.Client(headers=headers, timeout=60)

    def apply(self, documents: Sequence[Any]) -> list[Json]:
        return list(self._call("POST", "/apply", json=documents)["results"])

    def wait(self, jobs: Sequence[str], show: Callable[[list[Json]], None]) -> list[Json]:
        while True:
            show(progress := [self._call("GET", f"/jobs/{id}") for id in jobs])
            if all(job["state"] != "running" for job in progress):
                return progress
            time.sleep(_POLL_SECONDS)

    def explain(self, what: str) -> Json:
        return self._call("GET", "/explain", params={"what": what})

    def export(self, entity: str, *, as_crosswalk: bool) -> Iterator[Json]:
        query = {"entity": entity, "crosswalk": as_crosswalk}
        return self._rest(self._call("GET", "/export", params=query), query)

    def close(self) -> None:
        self._client.close()

    def _rest(self, page: Json, query: Json) -> Iterator[Json]:
        yield from page["results"]
        while page["cursor"]:
            page = self._call("GET", "/export", params={**query, "cursor": page["cursor"]})
            yield from page["results"]

    def _call(self, method: str, path: str, **request: Any) -> Json:
        try:
            response = self._client.request(method, f"{self._url}/api/wells/v1{path}", **request)
            body: Json = response.json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise Unavailable(f"onewell does not answer at {self._url}: {error}") from error
        if response.status_code == Invalid.status:
            at, _, problem = body["message"].partition(": ")
            raise Invalid(at, problem) if problem else Invalid("", at)
        if not response.is_success:
            raise OnewellError(f"{self._url} answered {response.status_code}: {body.get('message')}")
        return body
