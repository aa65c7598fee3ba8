"""A value is planted in a licensed source, and looked for by callers who have no right to it."""

import base64
import json
import logging
import re
from contextlib import suppress
from itertools import product
from urllib.parse import quote, urlencode

import pytest
from aws_lambda_powertools.logging.formatter import LambdaPowertoolsFormatter

from onewell.auth.principal import Role
from onewell.backends.sqlite import queues
from onewell.core.errors import Unavailable
from onewell.mapping.engine import Mapping
from onewell.mastering import component_reader, subgraph
from onewell.records.repository import Repository
from onewell.reporting import search
from onewell.worker import consume
from tests.auth.test_access import EVERY_ROUTE, LICENSED, PUBLIC
from tests.mapping.definitions import copy, definition, op
from tests.support.platform import ACL, header_row, match_rules, merge_rules, raw, record, table

SECRET = "ZEBRAFISH"
CLOSED = {"viewers": [LICENSED], "owners": [LICENSED]}
WELLBORE = "osdu:wks:master-data--Wellbore:1.0.0"
MASTERING = "/data-mastering/v1"
STATUSES = "/api/status-processor/v1/status/query"


def wellbore(name):
    return f"main:master-data--Wellbore:{name}"


def closed(sent):
    return {**sent, "acl": CLOSED}


@pytest.fixture
def world(platform):
    """The secret is in rows, operators, an earlier golden version, a case, warnings, decisions and a preview."""
    named = dict.fromkeys(("WELL_NAME", "CURRENT_OPERATOR", "FIELD", "PLAY", "SPUD_DATE"), SECRET)
    platform.apply({"source": "vendor", "acl": CLOSED})
    lookup = op("REFERENCE_LOOKUP", "data.name", "data.State", referenceKind="osdu:wks:reference-data--State:1.*.*")
    platform.apply(definition(copy("name", "Name"), lookup), match_rules("Corp", ["Rig"]))
    platform.load(
        table(
            *(header_row(id, "vendor", API10=f"330530000{id}", **named) for id in "123"),
            *(header_row(id, "state", API10=f"330530000{id}", WELL_NAME="OPEN") for id in "12"),
        )
    )
    platform.load(table(header_row("2", "vendor", at="2024-02-01", deleted="true")))
    platform.put(
        closed(raw("w1", name=SECRET)),
        closed(record("g1", "Gov", FacilityID="1", FacilityName=SECRET, Rig="R")),
        record("g2", "Gov", FacilityID="4", Rig="R"),
        record("held", "Corp", Rig="R"),
        record("a", "Gov", FacilityID="2"),
        record("b", "Gov", FacilityID="3"),
    )
    assert platform.decide("different", "a", "b", "g1", reason=f"unlike {SECRET}").status == 201
    assert platform.decide("override", "g1", attribute="data.Note", value=SECRET).status == 201
    preferring = merge_rules(("data.*", ["vendor"]), entity="Well")
    platform.http("POST", f"{MASTERING}/preview", preferring, headers={"correlation-id": "preview"})
    platform.settle()
    return platform


def requests(world):
    """For every route, requests that name all that is stored. None holds the secret, so no reply can echo it."""
    records = world.services.records
    heads = records.heads(
        records.kind_index.ids(kind for kind in records.kind_index.kinds() if "reference" not in kind)
    )
    ids = [id for id in heads if SECRET not in id]
    versions = [(id, each["version"]) for id in ids for each in records.versions(heads[id])]
    correlations = sorted({each["correlationId"] for each in world.statuses()})
    decisions = [each["id"] for each in world.http("GET", f"{MASTERING}/decisions").body["results"]]
    loads = [each["id"] for each in world.http("GET", "/api/wells/v1/loads").body["results"]]
    values = {
        "id": [*ids, *decisions, *correlations, *loads, "preview"],
        "recordId": ids,
        "what": [*ids, "3305300001", "3305300003", SECRET[:4]],
        "kind": records.kind_index.kinds(),
        "entity": ["Well", "Wellbore", "Organisation", "Field", "Play"],
        "crosswalk": ["true"],
        "name": ["vendor"],
        "source": ["vendor"],
    }
    searches = [{"kind": "*:*:*:*", "limit": 1000, "query": query} for query in ("", f"{SECRET[:4]}*")]
    bodies = {
        "get_records": [{"records": ids}],
        "fetch_records": [{"records": [id]} for id in ids],
        "query": searches,
        "query_with_cursor": searches,
        "query_statuses": [
            {"statusQuery": {name: each}, "limit": 1000}
            for name, known in (("recordId", ids), ("correlationId", correlations))
            for each in known
        ],
        "match": [record(name, "Corp", Rig="R") for name in ("new", "g1", "held")],
        "put_records": [
            [{**raw("child", a=1), "ancestry": {"parents": [f"{id}:{version}"]}}] for id, version in versions
        ],
        "decide": [
            {"type": "same", "recordIds": [wellbore("a"), wellbore(name)], "reason": "r"} for name in ("b", "g1")
        ],
        "delete_records": [ids],
    }
    yield "explain", "GET", f"{MASTERING}/explain/{wellbore('a')}?other={wellbore('b')}", None
    for id, version in versions:
        yield "get_version", "GET", f"/api/storage/v2/records/{id}/{version}", None
    for route in sorted(EVERY_ROUTE, key=lambda each: (each.role, each.method != "GET")):
        name, asked = route.handler.__name__, route.query.replace("!", "").split()
        if route.path.startswith(f"/api{MASTERING}") or name == "get_version":
            continue
        chosen = product(*(values.get(each, ["x"]) for each in re.findall(r"<(\w+)>", route.path)))
        paths = [re.sub(r"<\w+>", "{}", route.path).format(*map(quote, each)) + route.suffix for each in chosen]
        queries = [urlencode({each: value}) for each in asked for value in values.get(each, ())]
        for path, query, body in product(paths, [""] + queries * (len(paths) == 1), bodies.get(name, [None])):
            yield name, route.method, f"{path}?{query}", body


def holds_secret(reply):
    text = json.dumps(reply)
    for cursor in re.findall(r'"cursor": "([^"]+)"', text):
        with suppress(ValueError):
            text += str(base64.urlsafe_b64decode(cursor))
    return SECRET in text.upper()


def telling(world, key, partition="main"):
    """The routes that gave the secret away."""
    headers = {each.style.partition_header: partition for each in EVERY_ROUTE}
    found = set()
    for name, method, url, body in list(requests(world)):
        answer = world.http(method, url, body, key, headers)
        assert answer.status < 500, (url, body)
        if holds_secret(answer.body):
            found.add(name)
    return found


def test_no_route_shows_a_licensed_value_outside_its_acl_or_partition(world):
    assert telling(world, world.key("admin", partitions=["other"]), "other") == set()
    assert telling(world, world.key("steward", [PUBLIC, *ACL["owners"]])) == set()


def test_the_same_requests_do_show_it_to_an_admin(world):
    assert telling(world, world.key(Role.admin.name)) >= {
        *("get_record", "get_version", "get_records", "fetch_records", "list_records", "query", "query_with_cursor"),
        *("query_statuses", "export", "explain", "find_and_explain", "get_links", "list_cases", "list_decisions"),
        *("get_job", "get_load", "list_loads"),
    }


def test_a_right_guess_gets_the_same_answer_as_a_wrong_one(world):
    world.apply(match_rules("Probe", ["FacilityName"]))

    def answers(key, guess):
        search = {"kind": "*:*:*:*", "trackTotalCount": True}
        asked = [
            *(("POST", "/api/search/v2/query", {**search, "query": each}) for each in (guess, f"NOT {guess}")),
            ("POST", "/api/search/v2/query_with_cursor", {**search, "query": f"data.FacilityName:{guess}*"}),
            ("GET", f"/api/wells/v1/explain?what={guess}"),
            ("POST", f"{MASTERING}/match", record("new", "Probe", FacilityName=guess)),
        ]
        return [str(world.http(*each, key=key)[:2]).replace(guess, "") for each in asked]

    def differing(key):
        return sum(right != wrong for right, wrong in zip(answers(key, SECRET), answers(key, "CLOWNFISH"), strict=True))

    assert differing(world.key("steward", [PUBLIC])) == 0
    assert differing(world.key("viewer", [PUBLIC, LICENSED])) == 5


def test_a_trial_match_does_not_tell_of_a_crowd_of_licensed_records(platform, monkeypatch):
    monkeypatch.setattr(component_reader, "TOO_COMMON", 2)
    platform.put(*(closed(record(name, "Gov", FacilityID="1")) for name in "abc"))

    def reason(key):
        return platform.http("POST", f"{MASTERING}/match", record("new", "Corp", FacilityID="1"), key).body["reason"]

    assert "too many" in reason(platform.key())
    assert reason(platform.key("viewer", [PUBLIC])) == "no other record matches it"


def test_a_cursor_does_not_name_a_closed_record_and_still_reaches_every_open_one(platform, monkeypatch):
    monkeypatch.setattr(search, "MAX_SCANNED", 2)
    platform.put(*(raw(name, a=1) for name in "Ayz"), *(closed(raw(f"{SECRET}{n}", a=1)) for n in range(6)))
    key, cursor, found = platform.key("viewer", [PUBLIC]), None, []

    for _ in range(5):
        page = platform.http(
            "POST", "/api/search/v2/query_with_cursor", {"kind": "*:*:*:*", "cursor": cursor}, key
        ).body
        assert not holds_secret(page)
        cursor, found = page["cursor"], found + [each["id"][-1] for each in page["results"]]

    assert (found, cursor) == (["A", "y", "z"], None)


def test_a_status_does_not_name_a_closed_candidate(world):
    def held(key):
        found = world.http("POST", STATUSES, {"statusQuery": {"recordId": wellbore("held")}}, key).body["results"]
        return [each for each in found if "Held for review" in each["message"]]

    assert held(world.key("viewer", [PUBLIC, LICENSED]))
    assert held(world.key("viewer", [PUBLIC])) == []


def test_taking_a_purged_records_id_does_not_open_its_warnings(world):
    owner, asked = world.key("admin", [LICENSED]), {"statusQuery": {"recordId": "main:well:w1"}}
    assert world.http("DELETE", "/api/storage/v2/records/main:well:w1", key=owner).status == 204
    world.settle()

    world.put(raw("w1", name="mine"))

    assert holds_secret(world.http("POST", STATUSES, asked, owner).body)
    assert not holds_secret(world.http("POST", STATUSES, asked, world.key("editor")).body)


def test_a_closed_golden_version_cannot_be_a_parent(world):
    [master] = [each for each in world.golden() if each["acl"] == CLOSED]
    [shared] = [each for each in world.golden() if len(each["ancestry"]["parents"]) == 2]

    def storing(parent):
        child = {**raw("child", a=1), "ancestry": {"parents": [f"{parent['id']}:{parent['version']}"]}}
        return world.http("PUT", "/api/storage/v2/records", [child], world.key("editor")).status

    assert (storing(master), storing(shared)) == (403, 201)


@pytest.mark.parametrize("formatter", [logging.Formatter(), LambdaPowertoolsFormatter()], ids=["plain", "lambda"])
def test_the_log_says_where_an_error_was_but_holds_no_value_or_key(platform, monkeypatch, caplog, formatter):
    def quoting(*_):
        try:
            float(SECRET)
        except ValueError as error:
            raise KeyError(SECRET) from error

    def giving_up(*_):
        raise Unavailable("the store is busy") from ValueError(SECRET)

    caplog.set_level(logging.DEBUG, "onewell")
    monkeypatch.setattr(queues, "_FIRST_DELAY_SECONDS", 0)
    key = platform.key()
    platform.apply(definition(copy("name", "Name")))
    monkeypatch.setattr(Mapping, "apply", quoting)
    platform.put(raw("w1", name=SECRET))
    platform.put(record("a", "Gov", FacilityID=SECRET), settle=False)
    monkeypatch.setattr(subgraph.SubgraphReader, "read", quoting)
    platform.embedded.queues.drain(lambda *message: consume(platform.backend, *message))
    replies = []
    for failure in (quoting, giving_up):
        monkeypatch.setattr(Repository, "heads", failure)
        replies.append(platform.http("PUT", "/api/storage/v2/records", [raw("w2", name=SECRET)], key))

    log = "\n".join(map(formatter.format, caplog.records))
    assert [each.status for each in replies] == [500, 503]
    assert sum("in quoting" in formatter.format(each) for each in caplog.records) == 3
    assert all(text in log for text in ("KeyError", "ValueError", "the store is busy"))
    assert not holds_secret([log, replies, platform.statuses()])
    assert key[-64:] not in log
