"""What the two scripts that wrote `format_1/` share."""

import json
import lzma
import os
import sqlite3
import tarfile
from contextlib import closing
from datetime import datetime

from tests.released.answers import FORMAT_1

RECORDS = "/api/storage/v2/records"
MASTERING = "/data-mastering/v1"
WELLS = "/api/wells/v1"
DATASETS = "/api/dataset/v1"
WELL = "osdu:wks:master-data--Well:1.*.*"
WELLBORE = "osdu:wks:master-data--Wellbore:1.*.*"
RAW = "acme:corp:wellbore:1.0.0"

MAPPING = {
    "sourceSchemaKind": "acme:corp:wellbore:1.*.*",
    "targetSchemaKind": WELLBORE,
    "mappings": [
        {"identifier": target, "operations": [{"sourceProperty": source, "targetProperty": f"data.{target}", **how}]}
        for source, target, how in [
            ("Corp", "Source", {"type": "CONSTANT"}),
            ("data.number", "FacilityID", {"type": "COPY"}),
            ("data.name", "FacilityName", {"type": "COPY"}),
            ("data.parent", "KickOffWellbore", {"type": "RELATIONSHIP", "relatedEntityType": "master-data--Wellbore"}),
        ]
    ],
}


def isolate():
    """Keeps the machine's user and settings out of the data, and every client off the network."""
    for name in [name for name in os.environ if name.startswith(("ONEWELL_", "AWS_"))]:
        del os.environ[name]
    os.environ.update(
        USER="dana",
        AWS_ACCESS_KEY_ID="dummy",
        AWS_SECRET_ACCESS_KEY="dummy",
        AWS_EC2_METADATA_DISABLED="true",
        SAM_CLI_TELEMETRY="0",
        SNOWFLAKE_DISABLE_PLATFORM_DETECTION="true",
    )


def record(id, kind, data, partition="main", **more):
    acl = {role: [f"data.default.{role}@{partition}.onewell.local"] for role in ("viewers", "owners")}
    legal = {"legaltags": [f"{partition}-default"], "otherRelevantDataCountries": ["US"]}
    return {"id": f"{partition}:{id}", "kind": kind, "acl": acl, "legal": legal, "data": data, **more}


def wellbore(name, source, partition="main", **data):
    kind = "osdu:wks:master-data--Wellbore:1.0.0"
    return record(f"master-data--Wellbore:{name}", kind, {"Source": source, **data}, partition)


def match_rules(source, key):
    rules = [{"priority": 1, "matchKeys": [{"matchKey": f"data.{key}"}]}]
    return {"kind": WELLBORE, "source": source, "matchRules": rules}


def merge_rules(kind, *sources):
    return {"kind": kind, "mergeRules": [{"attribute": "data.*", "rules": [{"priorities": list(sources)}]}]}


def question(path, body=None, **options):
    return {"method": "POST" if body else "GET", "path": path, **({"body": body} if body else {}), **options}


def write_json(name, value):
    with (FORMAT_1 / name).open("xb") as file:
        file.write(lzma.compress(json.dumps(value, indent=1).encode()))


def write_folder(name, folder, moment):
    seconds = int(datetime.fromisoformat(moment).timestamp())

    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=seconds, deep=False)

    with closing(sqlite3.connect(folder / "onewell.db")) as connection:
        connection.execute("VACUUM")
    with tarfile.open(FORMAT_1 / name, "x:xz") as archive:
        archive.add(folder, ".onewell", filter=anonymous)
