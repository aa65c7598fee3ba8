"""The dataset service on a clock that the test sets, with all that it sends."""

import dataclasses
import json
from datetime import UTC, datetime

from onewell.api.wsgi import Gateway
from onewell.worker import tick
from tests.support.platform import Platform

API = "/api/dataset/v1"
DSID, DAY = "ACME.GAS.NBP", "2025-01-15"


class Service(Platform):
    def __init__(self, folder):
        super().__init__(folder)
        self.at(f"{DAY} 08:00")
        self.backend = dataclasses.replace(self.backend, clock=lambda: self.now)
        self._gateway = Gateway(self.backend)
        self.sent = {"datasets": [], "alerts": []}
        self.embedded.topics.subscribers.append(lambda topic, body, _: self.sent.get(topic, []).append(body.decode()))

    def at(self, time):
        self.now = datetime.fromisoformat(time).replace(tzinfo=UTC)
        return self

    def tick(self):
        tick(self.backend)
        self.settle()

    def call(self, method, path, body=None, **options):
        return self.http(method, path if path.startswith("/api") else API + path, body, **options)

    def ok(self, method, path, body=None):
        answer = self.call(method, path, body)
        assert answer.status == 200, answer.body
        return answer.body

    def get(self, path):
        return self.ok("GET", path)

    def ids(self, path):
        return [record["_id"] for record in self.get(path)]

    def feed(self, id="ACME.GAS", **fields):
        return self.ok("POST", "/feed", {"_id": id, **fields})

    def dataset(self, id=DSID, **fields):
        return self.ok("POST", "/info", {"_id": id, **fields})

    def report(self, *entries, dsid=DSID, ondate=DAY, **fields):
        """Entries are tenors, or whole events."""
        field = "tenors" if all(isinstance(each, str) for each in entries) else "events"
        return self.ok("POST", f"/delivery/{dsid}:{ondate}", {field: entries, **fields})

    def act(self, action, dsid=DSID, ondate=DAY):
        return self.ok("POST", f"/delivery/{dsid}:{ondate}?_function={action}")

    def delivery(self, dsid=DSID, ondate=DAY):
        return self.get(f"/delivery/{dsid}:{ondate}")

    def notices(self, service="dataset"):
        self.settle()
        return [notice for notice in map(json.loads, self.sent["datasets"]) if notice["service"] == service]

    def actions(self):
        return [notice["action"] for notice in self.notices()]

    def alerts(self):
        return [(alert["kind"], alert["impact"], alert["status"]) for alert in self.get("/alert")]

    def starts(self):
        self.settle()
        return [json.loads(body) for body in self.embedded.queues.take("loaders")]

    def stored(self):
        return self.embedded._database.read("SELECT * FROM items WHERE pk LIKE 'main|%'")


def check(expression, name=None, **fields):
    return {"name": name or expression, "expression": expression, **fields}


def priced(**prices):
    return [{"relative": tenor, "PRICE": price} for tenor, price in prices.items()]


def messages(delivery):
    """The timeline without its times."""
    return [line.split(" ", 1)[1] for line in delivery["timeline"]]
