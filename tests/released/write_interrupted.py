"""Wrote `interrupted.tar.xz`, a folder with queued messages of every kind, and `interrupted.json.xz`, their outcome.

It ran once, as `python -m tests.released.write_interrupted`, with commit 5e626e3 installed, and is kept to show what
the files hold. They are never written again. No command can stop at a chosen message, so this uses that commit's
modules. Each piece of work has a partition of its own, so that none can make up for the loss of another.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from onewell.access.keys import Keys
from onewell.access.principal import Principal, Role
from onewell.backends.embedded import Embedded
from onewell.context import Context
from onewell.datasets.schedule import tick
from onewell.loading.loads import Loads
from onewell.mapping.transformation import Transformation
from onewell.mastering.reconciling import Reconciler
from onewell.ports import MAX_TRIES
from onewell.workspace import Workspace

from onewell.api.wsgi import Gateway
from onewell.pipeline import consume
from tests.released.answers import clock_at, serving, without_chance
from tests.released.clock.sitecustomize import shift
from tests.released.writing import (
    DATASETS,
    MAPPING,
    MASTERING,
    RAW,
    RECORDS,
    WELLBORE,
    WELLS,
    isolate,
    match_rules,
    merge_rules,
    question,
    record,
    wellbore,
    write_folder,
    write_json,
)
from tests.support.command import Command

WRITTEN_AT, ASKED_AT = "2026-12-02T12:00Z", "2026-12-02T13:00Z"
LIST = "api,name,td\n3305399991,JUNIPER STATE 1,9100\n3305399992,KESTREL 12-1H,deep\n"


class Killed(BaseException):
    """No handler catches it, so the work stops where it is."""


class Share:
    """Stands in for a Snowflake view, which is no longer configured when the folder is opened."""

    name, lookback = "example/WELLS.PUBLIC.WELL_HEADERS", timedelta(hours=24)

    def __init__(self, partition):
        self.partition = partition

    def count(self, since):
        return 1

    @contextmanager
    def read(self, since, slice, slices):
        header = ["CHOSEN_ID", "DATASOURCE", "PROJECT_NAME", "__RECORD_SOURCE", "__UPDATED_AT", "__SOFT_DELETE"]
        yield header, iter([["E1", "internal", None, "erp", "2026-12-01 08:00:00", False]])


class Work:
    """One partition, whose messages are handled one at a time."""

    def __init__(self, embedded, connection, partition):
        self.partition, self.questions, self._connection = partition, [], connection
        self.backend = replace(embedded.backend, share=lambda: Share(partition))
        self._key = Keys(self.backend).create(Role.admin, [partition], email="ada@example.com")
        [(self._after,)] = connection.execute("SELECT coalesce(max(id), 0) FROM messages")

    def http(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self._key}", "data-partition-id": self.partition}
        event = {"httpMethod": method, "path": path, "headers": headers, "body": json.dumps(body)}
        reply = Gateway(self.backend).handle({**event, "requestContext": {"stage": "local"}})
        assert reply["statusCode"] < 400, reply
        return json.loads(reply["body"] or "null")

    def waiting(self):
        statement = "SELECT id, queue, body FROM messages WHERE id > ? AND queue != 'loaders' ORDER BY id"
        return self._connection.execute(statement, [self._after]).fetchall()

    def run(self, until=None, having=""):
        """Handles messages until the next is for that queue, and has that name or value."""
        while waiting := self.waiting():
            id, queue, body = waiting[0]
            if queue == until and (not having or f'"{having}"' in body.decode()):
                return
            consume(self.backend, queue, body, False)
            self._connection.execute("DELETE FROM messages WHERE id = ?", [id])
        assert until is None, f"{self.partition} never had such a message"

    def give_up(self):
        [(id, queue, body)] = self.waiting()
        with suppress(ZeroDivisionError):
            consume(self.backend, queue, body, True)
        self._connection.execute("UPDATE messages SET failures = ? WHERE id = ?", [MAX_TRIES, id])

    def ask(self, path):
        self.questions.append(question(path, partition=self.partition))

    def put(self, *names):
        """Wellbores of one name, of which those that start alike have one id."""
        made = [wellbore(each, each, self.partition, FacilityID=each[0], FacilityName="Egret") for each in names]
        self.http("PUT", RECORDS, made)

    def put_raw(self, name, **data):
        self.http("PUT", RECORDS, [record(f"wellbore:{name}", RAW, {"number": name, **data}, self.partition)])

    def apply(self, *documents):
        return self.http("POST", f"{WELLS}/apply", documents)["results"][0]["job"]

    def load(self, text, **options):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "state.csv")).write_text(text)
            loads = Loads(Workspace(Context(self.backend, self.partition)), Principal.operator(self.partition, "dana"))
            self.ask(f"{WELLS}/loads/{loads.from_paths([(path, 'state')], options)}")


def changes(work):
    work.apply(MAPPING)
    work.put("a1", "b1", "c1")
    work.run()
    work.put_raw("one")
    work.put("a2")
    work.http("POST", f"{RECORDS}/{work.partition}:master-data--Wellbore:c1:delete")
    ids = [f"{work.partition}:master-data--Wellbore:{name}" for name in ("a1", "b1")]
    work.http("POST", f"{MASTERING}/decisions", {"type": "same", "recordIds": ids, "reason": "the permit says so"})


def transform(work):
    work.apply(MAPPING)
    work.run()
    work.put_raw("one")
    work.run(until="transform")


def links(work):
    work.apply(MAPPING)
    work.put_raw("side", parent=f"{work.partition}:wellbore:one:")
    work.run()
    work.put_raw("one")
    work.run(until="transform", having="linksTo")


def master(work):
    work.put("a1", "a2")
    work.run(until="master")


def transform_alone(work):
    work.apply(MAPPING)
    work.run()
    work.put_raw("one")
    with patch.object(Transformation, "run", side_effect=ZeroDivisionError):
        work.run(until="transform", having="alone")


def dead_letter(work):
    work.put("a1")
    with patch.object(Reconciler, "compare", side_effect=ZeroDivisionError):
        work.run(until="master", having="alone")
        work.give_up()


def killed_mastering(work):
    """This leaves a to-do."""
    work.put("a1", "a2")
    work.run()
    work.http("PUT", RECORDS, [wellbore("a2", "a2", work.partition, FacilityID="b")])
    with patch.object(Reconciler, "compare", side_effect=Killed), suppress(Killed):
        work.run()


def job(start, until):
    def leave(work):
        work.put("a1", "a2", "b1")
        work.put_raw("one")
        work.run()
        work.ask(f"{MASTERING}/jobs/{start(work)}")
        work.run(until)

    return leave


def new_rules(work):
    return work.apply(match_rules("b1", "FacilityName"))


def replay(work):
    work.http("PUT", "/api/mapping/v1/mappings", MAPPING)
    return work.http("POST", "/api/storage/v2/replay", {"operation": "replay", "filter": {"kinds": [RAW]}})["replayId"]


def preview(work):
    return work.http("POST", f"{MASTERING}/preview", merge_rules(WELLBORE, "a2"))["correlationId"]


def remaster(work):
    ids = [f"{work.partition}:master-data--Wellbore:a1"]
    return work.http("POST", f"{MASTERING}/remaster", {"recordIds": ids})["correlationId"]


def source(until):
    def leave(work):
        work.load(LIST)
        work.run()
        work.ask(f"{MASTERING}/jobs/{work.apply({'source': 'state', 'depthUnit': 'metres'})}")
        work.run(until)

    return leave


def upload(work):
    id = work.http("POST", f"{WELLS}/loads", {"files": [{"name": "state.csv", "size": len(LIST)}]})["id"]
    work.backend.files.put(f"loads/{work.partition}/{id}/upload-0", LIST.encode())
    work.http("POST", f"{WELLS}/loads/{id}/start", {"asOf": "2026-11-01"})
    work.ask(f"{WELLS}/loads/{id}")
    work.run(until="planning")


def load(until, having=""):
    def leave(work):
        work.load(LIST + "Total,,\n")
        work.run(until, having)

    return leave


def killed_load(times):
    def leave(work):
        work.load(LIST)
        for _ in range(times):
            with patch.object(Reconciler, "compare", side_effect=Killed), suppress(Killed):
                work.run()

    return leave


def load_of_records(work):
    work.load(json.dumps(wellbore("a1", "Gov", work.partition, FacilityID="1")) + "\n")
    work.run(until="jobs")


def replacing(work):
    work.load(LIST, asOf="2026-11-01")
    work.run()
    work.load(LIST.rsplit("\n", 2)[0] + "\n", replace=True)
    work.run(until="jobs", having="missing")


def sync(until, having):
    def leave(work):
        work.ask(f"{WELLS}/loads/{work.http('POST', f'{WELLS}/sync')['id']}")
        work.run(until, having)

    return leave


def failed_sync(work):
    work.backend = replace(work.backend, share=lambda: None)
    sync(None, "")(work)


def monitoring(work):
    loaders = [{"id": "morning", "process": "GAS", "retryStrategy": {"strategy": "linear", "retryMinutes": 240}}]
    feed = {"_id": "ACME.GAS", "time": "09:00 UTC", "late": "12:10 UTC", "smartFeed": True, "loaders": loaders}
    work.apply(feed, {"_id": "ACME.GAS.NBP", "expected": {"*": 2}}, {"_id": "ACME.GAS.TTF"})
    work.run()
    work.http("POST", f"{DATASETS}/alert", {"dsid": "ACME.GAS.TTF", "ondate": "2026-12-02", "message": "Ask the desk"})
    work.run(until="monitoring", having="outgoing")
    work.http("POST", f"{DATASETS}/delivery/ACME.GAS.NBP:2026-12-02", {"id": "run-1", "tenors": ["M01"]})
    tick(replace(work.backend, clock=lambda: datetime.fromisoformat("2026-12-02T12:30Z")))
    work.ask(f"{DATASETS}/delivery/2026-12-02?_project=status,score")
    work.ask(f"{DATASETS}/alert?_project=dsid,kind,status&_sort=_id")


def crowd(work):
    """No work is queued here. This case needs more records than suit the folder that most tests open."""
    for numbers in (range(500), [500]):
        work.http("PUT", RECORDS, [wellbore(n, "Gov", work.partition, FacilityID="1") for n in numbers])
    work.run()
    work.ask(f"{MASTERING}/cases")


WORK = {
    "crowd": crowd,
    "changes": changes,
    "transform": transform,
    "links": links,
    "master": master,
    "transform-alone": transform_alone,
    "dead-letter": dead_letter,
    "killed-mastering": killed_mastering,
    "rules-event": job(new_rules, "changes"),
    "rules-plan": job(new_rules, "planning"),
    "rules-part": job(new_rules, "jobs"),
    "replay-plan": job(replay, "planning"),
    "replay-part": job(replay, "jobs"),
    "preview": job(preview, "planning"),
    "remaster": job(remaster, "planning"),
    "source-plan": source("planning"),
    "source-part": source("jobs"),
    "load-read": upload,
    "load-event": load("changes"),
    "load-spread": load("planning", "spread"),
    "load-part": load("jobs"),
    "load-finish": load("planning", "finish"),
    "load-records": load_of_records,
    "load-missing": replacing,
    "killed-load": killed_load(1),
    "killed-load-twice": killed_load(2),
    "sync-survey": sync("sync", "survey"),
    "sync-slice": sync("sync", "slice"),
    "sync-part": sync("jobs", "part"),
    "sync-done": sync(None, ""),
    "sync-failed": failed_sync,
    "monitoring": monitoring,
}


def main(folder):
    isolate()
    put_back, data, questions = shift(int(clock_at(WRITTEN_AT)["CLOCK_SHIFT_SECONDS"])), folder / ".onewell", []
    with closing(Embedded(data)) as embedded, closing(sqlite3.connect(data / "onewell.db", autocommit=True)) as raw:
        for partition, leave in WORK.items():
            leave(work := Work(embedded, raw, partition))
            if partition not in ("crowd", "monitoring"):
                work.ask(f"{WELLS}/export?entity=Wellbore")
            questions += work.questions
        keys = {"admin": Keys(embedded.backend).create(Role.admin, list(WORK), email="ada@example.com")}
    put_back()
    shutil.copytree(data, folder / "kept")
    write_folder("interrupted.tar.xz", folder / "kept", ASKED_AT)

    os.environ.update(clock_at(ASKED_AT))
    (onewell := Command(folder))("cases")
    onewell("verify")
    with serving(onewell, keys) as http:
        answers = [{"question": each, "answer": without_chance(http.ask(each))} for each in questions]
    write_json("interrupted.json.xz", {"askedAt": ASKED_AT, "keys": keys, "answers": answers})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
