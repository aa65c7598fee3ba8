"""A function as `sam build` left it, under Lambda's own runtime client. Nothing else is on its path."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple

from tests.support.template import ROOT, functions, named, template

BUILD = ROOT / ".aws-sam" / "build"
_CLIENT = ROOT / ".tools" / "awslambdaric"
_PATIENCE_SECONDS = 60


class Outcome(NamedTuple):
    is_error: bool
    value: object


def folders(name):
    """The function's own, and then its layers'."""
    layers = [*template()["Globals"]["Function"]["Layers"], *functions()[name].get("Layers", ())]
    return [BUILD / name, *(BUILD / named(layer) / "python" for layer in layers)]


def python(name):
    """The command for the function's interpreter, and the variable that gives it its layers."""
    path = [*folders(name)[1:], *_CLIENT.glob("lib/*/site-packages")]
    return [_CLIENT / "bin" / "python", "-S", "-B"], {"PYTHONPATH": os.pathsep.join(map(str, path))}


@contextmanager
def running(name, environment, code=None):
    """Starts a cold process, and gives a function that takes an event to its `Outcome`. `code` replaces the app."""
    code, (interpreter, path) = code or folders(name)[0], python(name)
    with HTTPServer(("127.0.0.1", 0), _RuntimeApi) as server:
        server.timeout = _PATIENCE_SECONDS
        settings = {
            **{variable: value for variable, value in os.environ.items() if variable.startswith("AWS_")},
            **environment,
            "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{server.server_port}",
            "LAMBDA_TASK_ROOT": str(code),
            **path,
        }
        handler = template()["Globals"]["Function"]["Handler"]
        command = [*interpreter, "-m", "awslambdaric", handler]

        def invoke(event):
            server.event, server.outcome = event, None
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not server.outcome:
                assert time.monotonic() < deadline, f"{name} did not answer"
                server.handle_request()
            return server.outcome

        with subprocess.Popen(command, cwd=code, env=settings) as process:
            try:
                yield invoke
            finally:
                process.kill()


class _RuntimeApi(BaseHTTPRequestHandler):
    def do_GET(self):
        deadline = int((time.time() + _PATIENCE_SECONDS) * 1000)
        headers = {"Aws-Request-Id": "1", "Deadline-Ms": deadline, "Invoked-Function-Arn": "arn:aws:lambda:::function"}
        self._answer(200, json.dumps(self.server.event).encode(), headers)

    def do_POST(self):
        value = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.outcome = Outcome(self.path.endswith("/error"), value)
        self._answer(202, b"", {})

    def _answer(self, status, body, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(f"Lambda-Runtime-{name}", value)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
