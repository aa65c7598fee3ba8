"""`onewell serve`."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from waitress.server import create_server

from onewell.api.console import invitation
from onewell.api.wsgi import Gateway
from onewell.cli.places import Local, data_folder
from onewell.datasets.schedule import tick
from onewell.errors import Invalid

_MAX_BODY_BYTES = 6 * 1024 * 1024  # what Lambda takes
_TICK_SECONDS = 60


def run_server(port: int) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with closing(Local(data_folder(), None)) as local:
        try:
            server: Any = create_server(
                Gateway(local.embedded.backend), host="127.0.0.1", port=port, max_request_body_size=_MAX_BODY_BYTES
            )
        except OSError as error:
            raise Invalid("--port", f"{port} cannot be used: {error.strerror}") from error
        url = f"http://127.0.0.1:{server.effective_port}"
        print(f"onewell is serving {local.folder} at {url}", file=sys.stderr)
        print(f"Open the console, once, at {url}{invitation(local.embedded.backend)}", file=sys.stderr)
        print("The API needs a key: onewell key create --role admin", file=sys.stderr, flush=True)
        with _worker(local):
            server.run()


@contextmanager
def _worker(local: Local) -> Iterator[None]:
    stop = threading.Event()

    local.embedded.queues.redrive()
    threads = [
        threading.Thread(target=local.embedded.queues.work, args=(local.consume, stop), daemon=True),
        threading.Thread(target=_keep_time, args=(local, stop), daemon=True),
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _keep_time(local: Local, stop: threading.Event) -> None:
    """Stands where AWS has its scheduler."""
    while not stop.is_set():
        try:
            tick(local.embedded.backend)
        except Exception:
            logging.getLogger(__name__).exception("a scheduled run failed")
        stop.wait(_TICK_SECONDS)
