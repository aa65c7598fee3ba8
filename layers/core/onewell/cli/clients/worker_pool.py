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

_MIN_WAITING_MESSAGES = 3  # fewer are done before a process has started
_MAIN_PROCESS_QUEUES = ("monitoring",)  # so that alerts are shown there
_MAX_PROCESSES = 3  # more would mostly wait for SQLite's one writer


class WorkerPool:
    def __init__(self, embedded: Embedded, folder: Path) -> None:
        self._queues, self._folder = embedded.queues, folder
        self._processes: list[subprocess.Popen[bytes]] = []

    def start_if_busy(self) -> None:
        """Start the processes, once, if enough messages are waiting."""
        if self._processes:
            return
        waiting = sum(count for queue, count in self._queues.waiting().items() if queue not in _MAIN_PROCESS_QUEUES)
        if waiting >= _MIN_WAITING_MESSAGES:
            command = [sys.executable, "-P", "-m", __name__, str(self._folder)]
            count = min(os.cpu_count() or 1, _MAX_PROCESSES) - 1
            self._processes = [subprocess.Popen(command, stdin=subprocess.PIPE) for _ in range(count)]

    def close(self) -> None:
        for process in self._processes:
            process.communicate()


def _run_worker(folder: Path) -> None:
    """Work on the queues until standard input closes, which it also does if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    collect_garbage_rarely()
    stop = threading.Event()

    def stop_at_end_of_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    threading.Thread(target=stop_at_end_of_input, daemon=True).start()
    with closing(Embedded(folder)) as embedded:
        embedded.queues.work(partial(consume, embedded.backend), stop, besides=_MAIN_PROCESS_QUEUES)


if __name__ == "__main__":
    _run_worker(Path(sys.argv[1]))
