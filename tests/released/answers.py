"""Asks questions over HTTP, and compares the replies with those that a release gave."""

import csv
import hashlib
import io
import json
import lzma
import os
import re
import time
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import httpx

FORMAT_1 = Path(__file__).with_name("format_1")

_LONG_TEXT = 2000
_TIMES = {"version", "createTime", "modifyTime", "timestamp"}


def read_json(name):
    return json.loads(lzma.decompress((FORMAT_1 / name).read_bytes()))


def clock_at(moment):
    """The environment in which a command takes it to be that time."""
    paths = [Path(__file__).with_name("clock"), *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    return {
        "PYTHONPATH": os.pathsep.join(str(Path(each).resolve()) for each in paths),
        "CLOCK_SHIFT_SECONDS": str(round(datetime.fromisoformat(moment).timestamp() - time.time())),
    }


class Server:
    def __init__(self, client, keys):
        self._client, self.keys = client, keys

    def send(self, method, path, body=None, caller="admin", partition="main"):
        headers = {"Authorization": f"Bearer {self.keys[caller]}", "data-partition-id": partition}
        return self._client.request(method, path, json=body, headers=headers)

    def __call__(self, *request, **options):
        """Returns the body of a reply that must be a success."""
        reply = self.send(*request, **options)
        assert reply.is_success, (request[:2], reply.text)
        return reply.json() if reply.content else None

    def upload(self, url, text):
        self._client.put(url, content=text).raise_for_status()

    def ask(self, question):
        reply = self.send(**question)
        assert not reply.is_server_error, question  # Many tracebacks would fill the server's pipe, and stop it.
        return answer(reply.status_code, reply.json(), lambda url: self._client.get(url).raise_for_status().text)


@contextmanager
def serving(onewell, keys):
    with onewell.serving() as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield Server(client, keys)


def answer(status, body, download=None):
    """What is compared of a reply. The wording of a refusal is not."""

    def comparable(value, name=""):
        match value:
            case dict():
                return {name: comparable(each, name) for name, each in value.items()}
            case list():
                return [comparable(each) for each in value]
            case str() if name.endswith("Url"):  # The link is signed anew each time, so its file counts.
                return _rows(download(value))
            case str() if name == "text" and "cursor" in body:
                return _rows(value)
            case str() if len(value) > _LONG_TEXT:
                return f"sha256:{hashlib.sha256(value.encode()).hexdigest()}"
        return value

    return {"status": status, "body": comparable(body)} if status < 400 else {"status": status}


def _rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def without_chance(value):
    """Leaves out what depends on who finishes queued work, and when: new golden ids, times, and the order of ids."""
    match value:
        case dict():
            kept = {name: without_chance(each) for name, each in value.items() if name not in _TIMES}
            if "results" in kept and all("ancestry" in each for each in kept["results"]):
                kept["results"].sort(key=lambda record: record["ancestry"]["parents"])
            return kept
        case list():
            return [without_chance(each) for each in value]
        case str():
            return re.sub(r":\d{16}$", "", re.sub(r"wke-[0-9a-f]{32}", "wke-", value))
    return value


def differences(then, now, at=""):
    """Says what is no longer answered. An object may have gained fields, but a list keeps its length and order."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            if name in now:
                yield from differences(value, now[name], f"{at}.{name}")
            else:
                yield f"{at}.{name} is gone"
    elif isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            yield f"{at} had {len(then)} items, and has {len(now)}"
        else:
            for index, pair in enumerate(zip(then, now, strict=True)):
                yield from differences(*pair, f"{at}[{index}]")
    elif then != now or isinstance(then, bool) != isinstance(now, bool):
        yield f"{at} was {then!r:.200}, and is {now!r:.200}"
