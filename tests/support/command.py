import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path


class Command:
    """The installed `onewell`, run in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [Path(sys.executable).with_name("onewell"), *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *arguments, status=0, **environment):
        """Returns standard output, or standard error when the command stops with nothing on that."""
        with self.start(*arguments, **environment) as process:
            out, errors = process.communicate(timeout=120)
        assert (process.returncode, "Traceback" in errors) == (status, False), errors
        return out or errors

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    @contextmanager
    def serving(self):
        with self.start("serve", "--port", "0") as server:
            try:
                yield server.stderr.readline().split()[-1]
            finally:
                server.terminate()
                server.communicate(timeout=30)
