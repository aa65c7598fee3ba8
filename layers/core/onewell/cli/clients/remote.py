"""The client for a server, which it calls over HTTP."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import httpx

from onewell.cli.clients.base import WELLS, Client, ReportFile, SourcedFiles
from onewell.core.errors import Invalid, Unavailable
from onewell.core.json import Json
from onewell.core.output import writing_to
from onewell.ingest.replies import LoadProgress, PreparedLoad

_LONGEST_PAUSE_SECONDS = 5


class RemoteClient(Client):
    def __init__(self, url: str, key: str, partition: str | None) -> None:
        if not key.isascii() or not key.strip().isprintable():
            raise Invalid("ONEWELL_KEY", "is not a key")
        headers = {"Authorization": f"Bearer {key.strip()}", **({"data-partition-id": partition} if partition else {})}
        self._url = url.rstrip("/")
        self._client = httpx.Client(headers=headers, timeout=60)

    def wait_until(self, is_over: Callable[[], bool]) -> None:
        began = time.monotonic()
        while not is_over():
            time.sleep(min(0.05 + (time.monotonic() - began) / 20, _LONGEST_PAUSE_SECONDS))

    def run_due_checks(self) -> None:
        """Do nothing: a server has its own scheduler."""

    def start_load(self, files: SourcedFiles, options: Json, advance: Callable[[int], None]) -> str:
        for path, _ in files:
            if not path.is_file() or not os.access(path, os.R_OK):
                raise Invalid(str(path), "is not a file that can be read")
        described = [{"name": path.name, "size": path.stat().st_size, "source": source} for path, source in files]
        load: PreparedLoad = self.call("POST", f"{WELLS}/loads", {"files": described})
        for (path, _), file, upload in zip(files, described, load["uploads"], strict=True):
            with self._follow_link(
                "PUT", upload["url"], _read_blocks(path, advance), {"Content-Length": str(file["size"])}
            ):
                pass
        self.call("POST", f"{WELLS}/loads/{load['id']}/start", options)
        return load["id"]

    def fetch_report(self, load: LoadProgress, which: ReportFile, to: Path | None) -> str:
        link = load["rejectsUrl"] if which == "rejects" else load["vanishedUrl"]
        if not to:
            return urljoin(self._url, link)
        with self._follow_link("GET", link) as response, writing_to(to), to.open("wb") as file:
            file.writelines(response.iter_bytes())
        return str(to)

    @contextmanager
    def _follow_link(
        self, method: str, link: str, content: Iterator[bytes] | None = None, headers: dict[str, str] | None = None
    ) -> Iterator[httpx.Response]:
        """Upload or download by a signed link. It may lead to another host, so the API key is not sent."""
        try:
            with httpx.stream(
                method, urljoin(self._url, link), content=content, headers=headers, timeout=300
            ) as response:
                if not response.is_success:
                    raise Unavailable(f"the file store answered {response.status_code}")
                yield response
        except httpx.HTTPError as error:
            raise Unavailable(f"the file store does not answer: {error}") from error

    def close(self) -> None:
        self._client.close()

    def _request(self, method: str, path: str, body: Any, query: dict[str, str]) -> tuple[int, Any]:
        try:
            response = self._client.request(method, self._url + path, params=query, json=body)
            return response.status_code, response.json() if response.content else {}
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise Unavailable(f"onewell does not answer at {self._url}: {error}") from error


def _read_blocks(path: Path, advance: Callable[[int], None]) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            yield block
            advance(len(block))
