"""`onewell serve`."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from waitress.server import create_server

from onewell.api.wsgi import Gateway
from onewell.cli.places import Local, data_folder
from onewell.errors import Invalid

_MAX_BODY_BYTES = 6 * 1024 * 1024  # what Lambda takes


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
        print(f"onewell is serving {local.folder} at http://127.0.0.1:{server.effective_port}", file=sys.stderr)
        print("Every route but /health needs a key: onewell key create --role admin", file=sys.stderr, flush=True)
        with _worker(local):
            server.run()


@contextmanager
def _worker(local: Local) -> Iterator[None]:
    stop = threading.Event()

    local.embedded.queues.redrive()
    thread = threading.Thread(target=local.embedded.queues.work, args=(local.consume, stop), name="worker", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
