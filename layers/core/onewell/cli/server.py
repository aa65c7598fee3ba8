"""The local server: HTTP, a worker thread and a scheduler thread over one data folder."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

from waitress.server import create_server

from onewell.api.routes.console import invitation
from onewell.api.wsgi import Gateway
from onewell.backends.sqlite.folder import LINKS
from onewell.cli.clients.local import LocalClient
from onewell.cli.terminal import console, plain
from onewell.core.errors import Invalid
from onewell.ingest.readers.table import MAX_BYTES
from onewell.ingest.share_sync import start_scheduled
from onewell.storage.ports import TopicName
from onewell.worker import tick

_TICK_SECONDS = 60


def run_server(folder: Path, port: int) -> None:
    """Serve until the process is interrupted or terminated."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with closing(LocalClient(folder, None)) as local:
        try:
            server: Any = create_server(
                _application(local), host="127.0.0.1", port=port, max_request_body_size=MAX_BYTES + 1
            )
        except OSError as error:
            raise Invalid("--port", f"{port} cannot be used: {error.strerror}") from error
        url = f"http://127.0.0.1:{server.effective_port}"
        print(f"onewell is serving {local.folder} at {url}", file=sys.stderr)
        print(f"Open the console, once, at {url}{invitation(local.embedded.backend)}", file=sys.stderr)
        print("The API needs a key: onewell key create --role admin", file=sys.stderr, flush=True)
        local.embedded.topics.subscribers.append(_show_alert)
        local.finish_upgrade()  # Requests wait meanwhile.
        with _background_threads(local):
            server.run()


def _show_alert(topic: TopicName, body: bytes, attributes: Mapping[str, str]) -> None:
    """Print an alert that a stack would send by email."""
    if topic == "alerts":
        console(stderr=True).print(*map(plain, body.decode().splitlines()), sep="\n", soft_wrap=True)


def _application(local: LocalClient) -> WSGIApplication:
    """Route signed links to the file store, and every other request to the API."""
    api, files = Gateway(local.embedded.backend), local.embedded.files.follow_link
    return lambda request, start: (files if request["PATH_INFO"].startswith(LINKS) else api)(request, start)


@contextmanager
def _background_threads(local: LocalClient) -> Iterator[None]:
    stop = threading.Event()

    def consume(queue: str, body: bytes, last_try: bool) -> None:
        if queue == "jobs":
            local.workers.start_if_busy()
        local.consume(queue, body, last_try)

    local.embedded.queues.redrive()
    threads = [
        threading.Thread(target=local.embedded.queues.work, args=(consume, stop), daemon=True),
        threading.Thread(target=_run_schedule, args=(local, stop), daemon=True),
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _run_schedule(local: LocalClient, stop: threading.Event) -> None:
    """Check deliveries each minute and read the share each hour, as the stack's scheduler does."""
    backend, synced = local.embedded.backend, ""
    while not stop.is_set():
        with _logging_errors():
            tick(backend)
        if synced != (hour := f"{backend.clock():%Y-%m-%dT%H}"):
            with _logging_errors():
                start_scheduled(backend, synced := hour)
        stop.wait(_TICK_SECONDS)


@contextmanager
def _logging_errors() -> Iterator[None]:
    try:
        yield
    except Exception:
        logging.getLogger(__name__).exception("a scheduled run failed")
