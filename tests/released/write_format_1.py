"""Wrote `folder.tar.xz`, `backup.gz` and `answers.json.xz`, through the command and the HTTP API alone.

It ran once, as `python -m tests.released.write_format_1`, with commit 5e626e3 installed, and is kept to show what the
files hold. They are never written again: a later format gets files of its own. The data and the keys are invented.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from tests.released.answers import FORMAT_1, clock_at, serving
from tests.released.writing import (
    DATASETS,
    MAPPING,
    MASTERING,
    RAW,
    RECORDS,
    WELL,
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

FIRST_DAY, SECOND_DAY, ASKED_AT = "2026-12-01T12:00Z", "2026-12-02T12:00Z", "2026-12-02T13:00Z"

GROUP = "data.partners@main.onewell.local"
USUAL = [f"--group=data.default.{role}@main.onewell.local" for role in ("viewers", "owners")]
KEY_OPTIONS = {
    "admin": ["--role=admin", "--partition=main", "--partition=north", "--email=ada@example.com"],
    "insider": ["--role=steward", *USUAL, f"--group={GROUP}", "--email=ines@example.com"],
    "outsider": ["--role=editor", "--email=otto@example.com"],
    "revoked": ["--role=admin", "--email=rex@example.com"],
}

LIST = "API No,Well Name,Operator,County,Field,Status,Spud Date,TD,Latitude,Longitude\n"
HEADERS = "CHOSEN_ID,DATASOURCE,PROJECT_NAME,API14,WELL_NAME,RIG,__RECORD_SOURCE,__UPDATED_AT,__SOFT_DELETE\n"
FILES = {
    "state-november.csv": f"""{LIST}\
33-053-99991,JUNIPER STATE 1,Specimen Resources,MCKENZIE,ANTELOPE,A,06/23/1984,9100,47.712044,-103.501870
33-053-99992,KESTREL FEDERAL 12-1H,Sample Ridge Energy,MCKENZIE,ANTELOPE,A,03/04/2019,20400,47.935112,-103.220418
33-053-99993,CURLEW 4-9H,Sample Ridge Energy,MCKENZIE,,A,11/17/2021,19850,47.801335,-103.018276
33-053-99994,PLOVER 2,Specimen Resources,MCKENZIE,,PA,01/15/1975,8000,47.600000,-103.700000
""",
    "state.csv": f"""{LIST}\
33-053-99991,JUNIPER STATE 1,Specimen Resources,MCKENZIE,ANTELOPE,PA,06/23/1984,9100,47.712044,-103.501870
33-053-99992,KESTREL FEDERAL 12-1H,Sample Ridge Energy,MCKENZIE,ANTELOPE,A,03/04/2019,20400,47.935112,-103.220418
33-053-99993,CURLEW 4-9H,Sample Ridge Energy,MCKENZIE,,A,11/17/2021,19850,47.801335,-103.018276
""",
    "vendor.csv": """\
id,api,name,company,td,lat,lon
V1,33053999920000,#12-1H Kestrel Fed,Sample Ridge Energy,6222,47.93508,-103.21995
V2,,#4-9H Curlew,Sample Ridge Energy,deep,47.80131,-103.01781
V3,,Old Bjørnstad 7,Specimen Resources,2774,47.75000,-103.45000
V4,,Smith 1,,,48.00003,-102.99955
""",
    "partner.csv": """\
api,name,operator,td
3305399993,CURLEW 4-9H,Hidden Hollow Oil,19999
3305399995,TIGHT HOLE 1,Hidden Hollow Oil,12000
""",
    "smith-a.csv": "api,name,lat,lon\n3305399996,SMITH 1,48.00000,-103\n",
    "smith-b.csv": "api,name,lat,lon\n3305399997,SMITH 1,48.00005,-103\n",
    "headers-november.csv": f"""{HEADERS}\
E1,internal,,33053999920100,Kestrel Federal 12-1H ST,Rig 4,erp,2026-11-01 08:00:00,false
E2,internal,,33053999980000,AVOCET 3,,erp,2026-11-01 08:00:00,false
E1,internal,Infill,33053999920100,Kestrel Planned,,erp,2026-11-01 08:00:00,false
E3,internal,,33053999990000,NO TIME 1,,erp,soon,false
""",
    "headers.csv": f"""{HEADERS}\
E1,internal,,33053999920100,Kestrel Federal 12-1H ST,Rig 5,erp,2026-12-01 08:00:00,false
E2,internal,,33053999980000,AVOCET 3,,erp,2026-12-01 08:00:00,true
""",
}

SOURCES = [
    {"source": "vendor", "crs": "NAD27", "depthUnit": "metres", "columns": {"CHOSEN_ID": "id"}},
    {"source": "partner", "acl": {"viewers": [GROUP], "owners": [GROUP]}, "timezone": "America/Chicago"},
]
RULES = [
    match_rules("Archive", "FacilityID"),
    match_rules("Logs", "LogID"),
    merge_rules(WELL, "vendor", "state"),
    merge_rules(WELLBORE, "Gov", "Corp"),
]
LATER_RULES = [match_rules("Archive", "FacilityName"), merge_rules(WELL, "state", "vendor")]

TIMES = {"time": "09:00 EU1", "late": "10:00 EU1", "missing": "20:00 EU1"}
MONITORING = [
    {"_id": "DESK", "rules": ["every Saturday", "every Sunday", "Good Friday", "25th December on sunday shift 1 day"]},
    {
        "type": "quality",
        "name": "prices",
        "checks": [
            {"name": "no zeros", "expression": "zeroCheck('PRICE')"},
            {"name": "no jumps", "expression": "changeCheck('PRICE', 20)", "severity": "warning"},
        ],
    },
    {"_id": "ACME.GAS", "calendar": "DESK", **TIMES},
    {
        "_id": "ACME.GAS.NBP",
        "expected": {"*": 3, "Month": 2},
        "expectedChecks": [{"name": "front month", "expression": "hasTenor('M01')"}],
        "qualityGroup": "prices",
        "criticalChecks": [{"name": "no negatives", "expression": "negativeCheck('PRICE')"}],
    },
    {"_id": "ACME.GAS.TTF", "expected": {"*": 3}, "priority": "high"},
    {
        "_id": "ACME.POWER",
        **TIMES,
        "smartFeed": True,
        "loaders": [
            {"id": "morning", "process": "POWER", "retryStrategy": {"strategy": "linear", "retryMinutes": 240}}
        ],
    },
    {"_id": "ACME.POWER.UK", "expected": {"*": 1}},
    {"_id": "ICE.NDEX.NLB", "source": "common"},
    {"_id": "state.WELLS", "calendar": "DAILY", "late": "09:00 America/Chicago"},
    {"_id": "state.WELLS.HEADERS", "expected": {"*": 4}},
]
DATASET_IDS = ["ACME.GAS.NBP", "ACME.GAS.TTF", "ACME.POWER.UK", "ICE.NDEX.NLB", "state.WELLS.HEADERS"]


def prices(id, *values):
    return {
        "id": id,
        "events": [{"relative": t, "PRICE": p} for t, p in zip(("M01", "M02", "Q01"), values, strict=False)],
    }


def note(name, text):
    return record(f"note:{name}", "acme:corp:note:1.0.0", {"log": text})


def counting(to):
    """Text that deflates badly enough to need a file, and yet packs well in an archive."""
    return "".join(f"{number:06} " for number in range(to))


def live_ids(http):
    kinds = http("GET", "/api/storage/v2/query/kinds")["results"]
    return [id for kind in kinds for id in http("GET", f"/api/storage/v2/query/records?kind={kind}")["results"]]


class Story:
    def __init__(self, onewell):
        self.onewell, self.jobs, self.named, self.first_ids = onewell, [], {}, []
        self.keys = {name: onewell("key", "create", *options).strip() for name, options in KEY_OPTIONS.items()}
        for name, text in FILES.items():
            onewell.write(name, text)

    def settle(self):
        self.onewell("cases")

    def apply(self, http, *documents):
        self.jobs += [each["job"] for each in http("POST", f"{WELLS}/apply", documents)["results"] if each["job"]]
        self.settle()

    def put(self, http, *records, **options):
        http("PUT", RECORDS, records, **options)
        self.settle()

    def golden_id(self, what):
        return json.loads(self.onewell("links", what, "--json"))["masterId"]

    def decide(self, http, *arguments):
        def standing():
            return {each["id"] for each in http("GET", f"{MASTERING}/decisions")["results"]}

        before = standing()
        self.onewell(*arguments, "--reason", "the permit says so")
        [id] = standing() - before
        return id

    def first_day(self, http):
        self.apply(http, *SOURCES, *RULES, MAPPING, *MONITORING)
        http("POST", f"{WELLS}/apply?catalogue=true", [{"_id": "EXAMPLE.OIL", "source": "public", **TIMES}])

        self.onewell("load", "state-november.csv", "--source", "state", "--as-of", "2026-11-01")
        self.onewell("load", "smith-a.csv", "smith-b.csv")
        self.onewell("load", "vendor.csv", "--source", "vendor", "--as-of", "2026-11-15")
        self.onewell("load", "headers-november.csv", status=1)
        for options in ({}, {"dryRun": True}, None):
            text = FILES["partner.csv"]
            files = {"files": [{"name": "partner.csv", "size": len(text), "source": "partner"}]}
            load = http("POST", f"{WELLS}/loads", files, caller="insider")
            http.upload(load["uploads"][0]["url"], text)
            if options is None:
                self.named["waiting load"] = load["id"]
            else:
                http("POST", f"{WELLS}/loads/{load['id']}/start", options, caller="insider")
            self.settle()

        feet = [{"kind": "Unit", "name": "ft", "persistableReference": "ft", "propertyNames": ["depth"]}]
        self.put(
            http,
            record("wellbore:main-hole", RAW, {"number": "1", "name": "Heron", "depth": 9.5}, meta=feet),
            record("wellbore:side", RAW, {"number": "8", "parent": "main:wellbore:main-hole:"}, tags={"rig": "4"}),
            record("wellbore:orphan", RAW, {"number": "9", "parent": "main:wellbore:awaited:"}),
            # The first of these is held between the next two.
            wellbore("held", "Archive", FacilityName="Egret"),
            wellbore("egret-1", "Gov", FacilityID="1", FacilityName="Egret"),
            wellbore("egret-2", "Gov", FacilityID="2", FacilityName="Egret"),
            # The first of these is placed before the two that it fits, as they have choices of their own.
            wellbore("ambiguous", "Archive", FacilityName="Ibis"),
            *(wellbore(f"ibis-{n}", "Gov", FacilityID=n, FacilityName="Ibis") for n in "34"),
            *(wellbore(f"log-{n}{run}", "Logs", FacilityID=n, LogID=n) for n in "34" for run in "ab"),
            *(wellbore(name, "Gov", FacilityID=name) for name in ("deleted", "purged")),
            note("small", "A short note"),
            note("compressed", counting(200)),
            note("deflated", counting(5000)),
            note("in-a-file", counting(185_000)),
        )
        self.put(http, wellbore("tern", "Gov", "north", FacilityID="1"), partition="north")

        http("POST", f"{DATASETS}/delivery/ACME.GAS.NBP:2026-12-01", prices("run-1", 0, 47.9, 45), caller="outsider")
        http("POST", f"{DATASETS}/delivery/ACME.GAS.NBP:2026-12-01", prices("run-2", 48.2), caller="outsider")
        http("POST", f"{DATASETS}/delivery/ACME.GAS.TTF:2026-12-01", prices("short", 30))
        # So many corrections that the delivery's history needs a page of its own.
        for price in (1, 2):
            events = [{"_id": f"meter-{n}", "PRICE": price} for n in range(300)]
            http("POST", f"{DATASETS}/delivery/ACME.POWER.UK:2026-12-01", {"id": f"run-{price}", "events": events})
        history = {**prices("old", 47, 47, 44), "history": True, "timestamp": "2026-11-30T09:30:00Z"}
        http("POST", f"{DATASETS}/delivery/ACME.GAS.NBP:2026-11-30", history)
        self.settle()
        self.first_ids = live_ids(http)

    def second_day(self, http):
        self.apply(http, *LATER_RULES, {**SOURCES[0], "dateOrder": "DMY"})
        self.onewell("load", "state.csv", "--source", "state", "--as-of", "2026-12-01", "--replace")
        self.onewell("load", "headers.csv")
        self.put(http, record("wellbore:main-hole", RAW, {"number": "1", "name": "Heron A"}), note("deflated", "Cut"))
        http("POST", f"{RECORDS}/main:master-data--Wellbore:deleted:delete")
        http("DELETE", f"{RECORDS}/main:master-data--Wellbore:purged")

        before = {self.golden_id(each) for each in ("vendor/V3", "3305399991")}
        self.named["same"] = self.decide(http, "decide", "same", "vendor/V3", "3305399991")
        [self.named["retired id"]] = before - {self.golden_id("vendor/V3")}
        self.named["different"] = self.decide(http, "decide", "different", "vendor/V2", "state/3305399993")
        self.named["override"] = self.decide(http, "override", "state/3305399991", "SPUD_DATE", "1984-07-01")
        self.onewell("undo", self.decide(http, "override", "vendor/V1", "WELL_NAME", "A MISTAKE"))
        self.decide(http, "override", "partner/3305399995", "WELL_NAME", "TIGHT HOLE 1R")
        clear = {"type": "override", "attribute": "data.LogID", "value": None, "reason": "not ours"}
        clear["recordIds"] = ["main:master-data--Wellbore:log-3a"]
        http("POST", f"{MASTERING}/decisions", clear, caller="insider")
        self.settle()
        for path, body in (("preview", merge_rules(WELL, "vendor")), ("remaster", {"kind": WELL})):
            self.jobs.append(http("POST", f"{MASTERING}/{path}", body)["correlationId"])

        http("POST", f"{DATASETS}/info?_reason=renamed", {"_id": "ACME.GAS.NBP", "name": "NBP curve"})
        http("POST", "/api/calendar/v1", {"_id": "DESK", "rules": [*MONITORING[0]["rules"], "1st of January"]})
        http("POST", f"{DATASETS}/delivery/ACME.GAS.NBP:2026-12-02", prices("run-3", 70, 48, 45))
        for message in ("Ask the desk", "A false alarm"):
            alert = {"dsid": "ACME.GAS.NBP", "ondate": "2026-12-01", "message": message}
            raised = http("POST", f"{DATASETS}/alert", alert)
        http("POST", f"{DATASETS}/alert", {"_id": raised["_id"], "status": "closed", "reason": "it was one"})
        http("GET", f"{DATASETS}/2026-12-03?_function=initialise")
        self.onewell("key", "revoke", self.keys["revoked"])
        self.onewell("deliveries")

    def questions(self, http):
        """By topic."""
        kinds = http("GET", "/api/storage/v2/query/kinds")["results"]
        ids = sorted({*self.first_ids, *live_ids(http)})
        golden = [id for id in ids if ":wke-" in id]
        versions = {id: http.send("GET", f"{RECORDS}/versions/{id}").json().get("versions", []) for id in ids}
        loads = [each["id"] for each in http("GET", f"{WELLS}/loads")["results"]]
        exports = [
            *(f"{WELLS}/export?entity={each}" for each in ("Well", "Wellbore", "Organisation", "Field")),
            *(f"{WELLS}/export?{each}" for each in ("format=csv", "format=csv&entity=Wellbore", "crosswalk=true")),
        ]
        searches = [
            {"kind": "*:*:*:*", "query": f"data.FacilityName:{word}", "returnedFields": ["id"]}
            for word in ("kestrel", "tight", "cur*", "bjørnstad")
        ]
        stewardship = [f"{MASTERING}/cases", f"{MASTERING}/decisions"]
        closed = [id for id in ids if http.send("GET", f"{RECORDS}/{id}", caller="outsider").status_code == 403]

        def deliveries(*days):
            return [
                *(f"{DATASETS}/delivery/{id}:{day}" for id in [*DATASET_IDS, "vendor.WELLS.HEADERS"] for day in days),
                *(f"{DATASETS}/alert?ondate={day}&_sort=_id" for day in days),
            ]

        topics = {
            "exports": exports,
            "records": [
                "/api/storage/v2/query/kinds",
                *(f"/api/storage/v2/query/records?kind={kind}" for kind in kinds),
                *(f"{RECORDS}/{id}" for id in ids if ":note:" not in id),
                question(f"{WELLS}/export?entity=Wellbore", partition="north"),
                *(question("/api/search/v2/query", each) for each in searches),
            ],
            "large records": [f"{RECORDS}/{id}" for id in ids if ":note:" in id],
            "versions": [
                path
                for id, found in versions.items()
                if len(found) > 1
                for path in (f"{RECORDS}/versions/{id}", *(f"{RECORDS}/{id}/{each}" for each in found[:-1]))
            ],
            "lineage": [
                *(f"{MASTERING}/links/{id}" for id in golden),
                *(f"{MASTERING}/explain/{id}" for id in golden if "--Well:" in id),
            ],
            "stewardship": [*stewardship, f"{MASTERING}/links/{self.named['retired id']}"],
            "settings": [
                f"{WELLS}/sources",
                *(f"{WELLS}/sources/{each['source']}" for each in SOURCES),
                f"/api/mapping/v1/mappings?sourceKind={RAW}",
                *(f"{MASTERING}/match-rules/{WELLBORE}/{source}" for source in ("Archive", "Logs")),
                *(f"{MASTERING}/merge-rules/{kind}" for kind in (WELL, WELLBORE)),
            ],
            "access": [
                *(question(path, caller=who) for path in (exports[0], *stewardship) for who in ("insider", "outsider")),
                *(question(f"{RECORDS}/{id}", caller=who) for id in closed for who in ("insider", "outsider")),
                *(question("/api/search/v2/query", searches[1], caller=who) for who in ("insider", "outsider")),
                question(f"{WELLS}/sources", caller="insider"),
                question(exports[0], caller="insider", partition="north"),
                question(exports[0], caller="revoked"),
            ],
            "datasets": [
                *(f"{DATASETS}/{each}" for each in ("info", "feed", "allds", "alldf")),
                f"{DATASETS}/info/ACME.GAS.NBP?_function=audit",
                "/api/calendar/v1/private/DESK",
                "/api/group/v1/quality/prices",
                *deliveries("2026-11-30", "2026-12-01"),
            ],
            "open deliveries": [
                *deliveries("2026-12-02", "2026-12-03"),
                f"{DATASETS}/alert?status=open&_sort=_id",
                *(
                    f"{DATASETS}/ACME.GAS.?_function=report&name={name}&from=2026-11-30&to=2026-12-02"
                    for name in ("scores", "corrections", "tenors")
                ),
            ],
            "loads": [
                *(question(f"{WELLS}/loads", caller=who) for who in ("admin", "insider", "outsider")),
                *(f"{WELLS}/loads/{id}" for id in loads),
            ],
            "jobs and statuses": [
                *(f"{MASTERING}/jobs/{id}" for id in self.jobs),
                *(
                    question("/api/status-processor/v1/status/query", {"statusQuery": each, "limit": 1000})
                    for each in ({"correlationId": loads[0]}, {"recordId": "main:wellbore:main-hole"})
                ),
            ],
        }
        return {
            topic: [question(each) if isinstance(each, str) else each for each in some]
            for topic, some in topics.items()
        }


def main(folder):
    isolate()
    os.environ.update(clock_at(FIRST_DAY))
    story = Story(onewell := Command(folder))
    with serving(onewell, story.keys) as http:
        story.first_day(http)
    os.environ.update(clock_at(SECOND_DAY))
    with serving(onewell, story.keys) as http:
        onewell("deliveries")
        story.second_day(http)
    onewell("verify")
    onewell("backup", FORMAT_1 / "backup.gz")
    shutil.copytree(folder / ".onewell", folder / "kept")
    write_folder("folder.tar.xz", folder / "kept", ASKED_AT)

    os.environ.update(clock_at(ASKED_AT))
    with serving(onewell, story.keys) as http:
        topics = {
            topic: [{"question": each, "answer": http.ask(each)} for each in questions]
            for topic, questions in story.questions(http).items()
        }
    given = {"keys": story.keys, "keyOptions": KEY_OPTIONS, "files": FILES, "named": story.named}
    documents = [MAPPING, SOURCES[1], *LATER_RULES, *MONITORING[1:3]]
    write_json(
        "answers.json.xz",
        {"askedAt": ASKED_AT, **given, "documents": documents, "keyList": onewell("key", "list"), "topics": topics},
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
