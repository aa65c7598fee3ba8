"""The product on the embedded backend, with short ways to use it."""

import csv
import io
import json
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs

from pydantic.alias_generators import to_camel

from onewell.api.wsgi import Gateway
from onewell.auth.api_keys import ApiKeys
from onewell.auth.principal import Principal, Role
from onewell.backends.sqlite.database import NotTogether
from onewell.backends.sqlite.embedded import Embedded
from onewell.osdu.records import parent_ids
from onewell.reporting.export_formats import flatten
from onewell.services import Services
from onewell.storage.context import Context
from onewell.worker import consume
from tests.support.replies import check_reply

OPERATOR = Principal.operator("main")
ACL = {"viewers": ["data.default.viewers@main.onewell.local"], "owners": ["data.default.owners@main.onewell.local"]}
LEGAL = {"legaltags": ["main-default"], "otherRelevantDataCountries": ["US"]}


class Answer(NamedTuple):
    status: int
    body: object
    headers: dict


class Client:
    """What works the same on any backend, given `backend`, `settle` and `handle`."""

    _admin_key = None

    @property
    def services(self):
        return Services(Context(self.backend, "main"))

    def key(self, role="admin", groups=(), partitions=("main",)):
        return ApiKeys(self.backend).create(Role[role], partitions, groups)

    def http(self, method, url, body=None, key=None, headers=None):
        self._admin_key = self._admin_key or self.key()
        path, _, query = url.partition("?")
        sent = {"Authorization": f"Bearer {key or self._admin_key}", "data-partition-id": "main", **(headers or {})}
        response = self.handle(
            {
                "httpMethod": method,
                "path": path,
                "headers": {name: value for name, value in sent.items() if value is not None},
                "multiValueQueryStringParameters": parse_qs(query) or None,
                "requestContext": {"stage": "live"},
                "body": body if isinstance(body, str) or body is None else json.dumps(body),
                "isBase64Encoded": False,
            }
        )
        check_reply(method, path, response["statusCode"], response["body"])
        return Answer(response["statusCode"], json.loads(response["body"] or "null"), response["multiValueHeaders"])

    def load(self, content, name="wells.csv", settle=True, source=None, **options):
        """Returns the file's report, which has its outcome only once the load has settled."""
        loads = self.services.loads(OPERATOR)
        options = {to_camel(key): str(value) if key == "as_of" else value for key, value in options.items()}
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_bytes(content.encode() if isinstance(content, str) else content)
            id = loads.from_paths([(path, source)], options)
        if settle:
            self.settle()
        return loads.progress(id)["files"][0]

    def apply(self, *documents, settle=True):
        results = self.services.applier().apply(documents)
        if settle:
            self.settle()
        return results

    def put(self, *records, settle=True):
        self.services.storage(OPERATOR).put(list(records), skip_unchanged=False)
        if settle:
            self.settle()

    def delete(self, name, entity="Wellbore", settle=True):
        self.services.storage(OPERATOR).delete(f"main:master-data--{entity}:{name}")
        if settle:
            self.settle()

    def decide(self, type, *names, entity="Wellbore", key=None, settle=True, **fields):
        ids = [f"main:master-data--{entity}:{name}" for name in names]
        body = {"type": type, "recordIds": ids, "reason": "checked", **fields}
        answer = self.http("POST", "/data-mastering/v1/decisions", body, key)
        if settle:
            self.settle()
        return answer

    def cases(self, key=None):
        return self.http("GET", "/data-mastering/v1/cases", key=key).body["results"]

    def golden(self, entity="Well"):
        return list(self.services.exporter(OPERATOR).golden_records(entity))

    def rows(self, entity="Well"):
        """The export's rows without their random ids, in a fixed order."""
        rows = [
            {name: value for name, value in flatten(each).items() if "MASTER_ID" not in name}
            for each in self.golden(entity)
        ]
        return sorted(rows, key=lambda row: json.dumps(row, sort_keys=True))

    def masters(self, entity="Wellbore"):
        """Each master, under the last parts of its contributors' ids, as in "c1 g1"."""
        return {" ".join(sorted(id.split(":")[2] for id in parent_ids(each))): each for each in self.golden(entity)}

    def groups(self, entity="Wellbore"):
        return sorted(self.masters(entity))


class Platform(Client):
    def __init__(self, folder):
        self.embedded = Embedded(folder)
        self.backend = self.embedded.backend
        self._gateway = Gateway(self.backend)
        self.published = {"statuses": [], "record-changes": []}
        self.embedded.topics.subscribers.append(self._hear)

    def _hear(self, topic, body, _):
        if topic in self.published:
            self.published[topic].extend(json.loads(body))

    def handle(self, event):
        return self._gateway.handle(event)

    def settle(self):
        if errors := self.settle_despite_errors():
            raise errors[0]

    def settle_despite_errors(self):
        """Tries each message once, and returns what those that failed raised."""
        errors = []

        def noting(*message):
            try:
                consume(self.backend, *message)
            except NotTogether:
                raise
            except Exception as error:
                errors.append(error)

        self.embedded.queues.drain(noting)
        return errors

    def statuses(self, **wanted):
        found = [message["properties"] for message in self.published["statuses"]]
        return [status for status in found if wanted.items() <= status.items()]

    def close(self):
        self.embedded.close()


def record(name, source=None, entity="Wellbore", /, tags=None, **data):
    return {
        "id": f"main:master-data--{entity}:{name}",
        "kind": f"osdu:wks:master-data--{entity}:1.0.0",
        "acl": ACL,
        "legal": LEGAL,
        "data": {"Source": source, **data} if source else data,
        **({"tags": tags} if tags else {}),
    }


def raw(name, /, kind="acme:corp:well:1.0.0", **data):
    return {"id": f"main:well:{name}", "kind": kind, "acl": ACL, "legal": LEGAL, "data": data}


def match_rules(source, *priorities, entity="Wellbore", **extra):
    """Each priority is a list of keys, and each key a name under `data` or a whole key."""
    return {
        "kind": f"osdu:wks:master-data--{entity}:1.*.*",
        "source": source,
        "matchRules": [
            {"priority": number, "matchKeys": [match_key(key) for key in keys]}
            for number, keys in enumerate(priorities, 1)
        ],
        **extra,
    }


def match_key(key):
    return {"matchKey": f"data.{key}"} if isinstance(key, str) else key


def merge_rules(*attributes, entity="Wellbore"):
    """Each attribute is a path followed by rules, and each rule a list of sources or a whole rule."""
    return {
        "kind": f"osdu:wks:master-data--{entity}:1.*.*",
        "mergeRules": [
            {"attribute": path, "rules": [{"priorities": rule} if isinstance(rule, list) else rule for rule in rules]}
            for path, *rules in attributes
        ],
    }


def header_row(id="1", source="internal", at="2024-01-01 00:00:00", deleted="false", project="", **columns):
    return {
        "CHOSEN_ID": id,
        "DATASOURCE": source,
        "PROJECT_NAME": project,
        **columns,
        "__RECORD_SOURCE": "test",
        "__UPDATED_AT": at,
        "__SOFT_DELETE": deleted,
    }


def table(*rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
