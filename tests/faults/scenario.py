"""A scenario of one day at a company, and its outcome. Within a step, the order of things must not matter."""

import json
import re
from datetime import UTC, datetime
from functools import partial

from tests.faults.services import Message
from tests.mapping.definitions import copy, definition
from tests.support.comparing import comparable
from tests.support.platform import header_row, match_rules, merge_rules, raw, record, table

DAY = "2025-01-15"
_DATASETS = "/api/dataset/v1"
_LOADER = {"id": "fetch", "type": "standard", "process": "FETCH", "retryStrategy": {"strategy": "linear"}}
_MONITORING = [
    ("feed", {"_id": "state.WELLS", "late": "12:00"}),
    ("feed", {"_id": "ACME.GAS", "late": "12:00", "missing": "18:00", "smartFeed": True, "loaders": [_LOADER]}),
    ("info", {"_id": "state.WELLS.HEADERS", "expected": {"*": 5}}),
    ("info", {"_id": "ACME.GAS.NBP", "expected": {"*": 2}}),
    ("info", {"_id": "ACME.GAS.TTF", "expected": {"*": 1}}),
]
_RULES = [
    definition(copy("key", "FacilityID"), copy("name", "FacilityName"), copy("from", "Source"), entity="Wellbore"),
    *(match_rules(source, ["FacilityID"]) for source in ("acme", "gov")),
    merge_rules(("data.*", ["gov", "acme", "company", "state"]), entity="Wellbore"),
    merge_rules(("data.*", ["state", "company"]), entity="Well"),
]


def _state(*wells):
    return "API,Name\n" + "".join(f"330530000{number},{name}\n" for number, name in wells)


def _company(at, **numbers):
    rows = (header_row(id, "company", at, API14=f"330530000{n}0000", WELL_NAME=f"C {n}") for id, n in numbers.items())
    return table(*rows)


def _acme(name, key):
    return raw(name, **{"key": key, "name": name.upper(), "from": "acme"})


def _government(**keys):
    return [record(name, "gov", FacilityID=key) for name, key in keys.items()]


def _number_random_ids(value):
    """Replace each random id in a value with a number."""
    text = json.dumps(value)
    for number, id in enumerate(dict.fromkeys(re.findall(r"[0-9a-f]{8}-[0-9a-f-]{27}", text))):
        text = text.replace(id, str(number))
    return json.loads(text)


class Scenario:
    def __init__(self, cloud):
        self._cloud, self._loads = cloud, {}

    def play(self):
        cloud = self._cloud
        steps = {"08:00": self._set_up, "09:00": self._morning, "12:30": None, "13:00": self._afternoon, "18:30": None}
        for time, step in steps.items():
            cloud.now = datetime.fromisoformat(f"{DAY} {time}").replace(tzinfo=UTC)
            cloud.settle(step)
            for _ in range(2):
                cloud.tick()
                cloud.settle()
        return self

    def _set_up(self):
        for subject, document in _MONITORING:
            self._call("monitoring", "POST", f"{_DATASETS}/{subject}", document)

    def _morning(self):
        self._cloud.drop("state/wells.csv", _state((1, "ONE"), (2, "TWO"), (3, "THREE")).encode() + b"broken\n")
        self._store("first", _acme("a", "K1"), _acme("b", "K2"), *_government(g="K1", k="K8", m="K9"))
        self._call("first", "POST", "/api/wells/v1/apply", _RULES)
        self._upload("company", _company(f"{DAY} 07:00:00", p=1, q=2, r=4))
        self._upload("vendor", _state((1, "V ONE"), (6, "V SIX")), source="vendor")
        self._report("M01")

    def _afternoon(self):
        """Split, join and empty golden records, with files of which some rows are unchanged."""
        wells = _state((1, "ONE"), (2, "TWO B"), (3, "THREE"), (4, "FOUR"), (5, "FIVE"))
        self._cloud.drop("state/wells.csv", wells.encode())
        self._upload(
            "moves", _company(f"{DAY} 07:00:00", p=1) + _company(f"{DAY} 11:00:00", q=7, r=3).split("\n", 1)[1]
        )
        legal = {"legaltags": ["main-company"], "otherRelevantDataCountries": ["US"]}
        self._call("source", "PUT", "/api/wells/v1/sources/company", {"legal": legal})
        self._upload("replace", _state((1, "V ONE")), source="vendor", replace=True)
        records = _government(g="K1", h="K3")
        self._upload("records", "\n".join(map(json.dumps, records)))
        self._store("second", _acme("a", "K3"))
        self._call("delete", "POST", "/api/storage/v2/records/main:well:b:delete", again=404)
        same = {"type": "same", "recordIds": [each["id"] for each in _government(k="", m="")], "reason": "checked"}
        self._call("decision", "POST", "/data-mastering/v1/decisions", same)
        self._report("M02")

    def _call(self, name, method, path, body=None, again=None):
        """Make a request that must succeed. `again` is the status for one that had its effect at an earlier try."""
        answer = self._cloud.http(method, path, body, headers={"correlation-id": name})
        assert answer.status < 300 or answer.status == again, answer
        return answer.body

    def _store(self, name, *records):
        self._call(name, "PUT", "/api/storage/v2/records", records)

    def _upload(self, name, text, source=None, **options):
        call = partial(self._call, name, "POST")
        load = call("/api/wells/v1/loads", {"files": [{"name": name, "size": len(text), "source": source}]})
        self._cloud.s3.put_object(self._cloud.ref["DataBucket"], load["uploads"][0]["url"], text.encode())
        call(f"/api/wells/v1/loads/{load['id']}/start", options, again=409)
        self._loads[load["id"]] = name

    def _report(self, tenor):
        body = json.dumps({"dsid": "ACME.GAS.NBP", "ondate": DAY, "id": tenor, "tenors": [tenor]})
        self._cloud.sqs.queues["DeliveriesQueue"].append(Message(body, sent=self._cloud.now))

    def outcome(self):
        """Return the state that must be the same, whatever went wrong."""
        get, sent = partial(self._call, "reading", "GET"), self._cloud.sns.topics
        loads = [each for each in get("/api/wells/v1/loads")["results"] if each["state"] != "waiting"]
        return {
            "golden records": comparable(self._cloud),
            "loads": sorted(
                (each["state"], each["rowsDone"], file["file"], file.get("rejected"), "rejectsUrl" in each)
                for each in loads
                for file in each["files"]
            ),
            "job": get("/data-mastering/v1/jobs/first")["state"],
            "deliveries": _number_random_ids(get(f"{_DATASETS}/delivery")),
            "alerts": get(f"{_DATASETS}/alert"),
            "notices": {each["eventId"]: each for each in map(json.loads, sent["DatasetsTopic"])},
            "mailed": {alert for letter in sent["AlertsTopic"] for alert in letter.split("\n\n")},
            "loaders": {json.loads(each.body)["attempt"] for each in self._cloud.sqs.queues["LoadersQueue"]},
        }

    def _statuses(self):
        return [each["properties"] for body in self._cloud.sns.topics["StatusTopic"] for each in json.loads(body)]

    def reported_statuses(self):
        """Return what the statuses say of each record, less what is random. A race or a retry may add more."""
        reported = set()
        for each in self._statuses():
            subject = each.get("additionalProperties", {}).get("inputRecordId", each["recordId"])
            # To a part that is retried, a record that its first try stored is unchanged.
            outcome = "stored" if each["stage"] == "STORAGE_SYNC" else each["status"]
            if ":wke-" not in subject and outcome != "IN_PROGRESS":
                reported.add((self._loads.get(id := each["correlationId"], id), each["stage"], subject, outcome))
        return reported

    def unreported_changes(self):
        """List the stored changes that were not published, and the deletions of made records that have no status."""
        events = (json.loads(item["event"]["S"]) for item in self._cloud.table.stream)
        changes = [event["change"] for event in events if "change" in event]
        published = [each for body in self._cloud.sns.topics["RecordChangesTopic"] for each in json.loads(body)]
        gone = {id for id, op in {each["id"]: each["op"] for each in changes}.items() if op == "delete"}
        gone -= {each["recordId"] for each in self._statuses() if each["message"] == "Record deleted"}
        return [each for each in changes if each not in published] + [id for id in gone if "master-data" in id]
