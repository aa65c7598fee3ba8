"""Extra worker processes, so that a long load uses more than one core. Run as a module, this is one of them."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial
from pathlib import Path

from onewell.backends.sqlite.embedded import Embedded
from onewell.core.memory import collect_garbage_rarely
from onewell.worker import consume

_WORTH_A_PROCESS = 3  # queue messages
_LEFT = ("monitoring",)  # for the main process, where its alerts are shown
_MOST_PROCESSES = 3  # more would mostly wait for SQLite's one writer


class WorkerPool:
    def __init__(self, embedded: Embedded, folder: Path) -> None:
        self._queues, self._folder = embedded.queues, folder
        self._processes: list[subprocess.Popen[bytes]] = []

    def start_if_busy(self) -> None:
        if self._processes:
            return
        if sum(count for queue, count in self._queues.waiting().items() if queue not in _LEFT) >= _WORTH_A_PROCESS:
            command = [sys.executable, "-P", "-m", __name__, str(self._folder)]
            count = min(os.cpu_count() or 1, _MOST_PROCESSES) - 1
            self._processes = [subprocess.Popen(command, stdin=subprocess.PIPE) for _ in range(count)]

    def close(self) -> None:
        for process in self._processes:
            process.communicate()


def _help(folder: Path) -> None:
    """Works until standard input closes, which it also does if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    collect_garbage_rarely()
    stop = threading.Event()

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    threading.Thread(target=watch, daemon=True).start()
    with closing(Embedded(folder)) as embedded:
        embedded.queues.work(partial(consume, embedded.backend), stop, besides=_LEFT)


if __name__ == "__main__":
    _help(Path(sys.argv[1]))
