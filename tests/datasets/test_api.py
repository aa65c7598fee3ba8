from itertools import count
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from onewell.api.datasets import filters
from onewell.api.datasets.listing import Listing
from onewell.core.errors import Invalid
from tests.datasets.service import DAY, DSID, check

LOAD = f"/delivery/{DSID}:{DAY}"


def test_a_post_merges_by_field_and_keeps_unknown_ones(service):
    service.ok(
        "POST",
        "/api/dataset?_reason=new",
        {"dsid": DSID, "expected": {"*": 1, "Month": 1}, "desk": "gas", "category": "a"},
    )

    merged = service.dataset(expected={"*": 2}, category=None)

    identity = {"_id": DSID, "_type": "Dataset", "dsid": DSID, "provider": "ACME", "feed": "GAS", "product": "NBP"}
    assert merged == {**identity, "name": DSID, "source": "private", "expected": {"*": 2}, "desk": "gas"}
    assert "desk" not in service.ok("POST", "/info?_replace=true", {"_id": DSID})
    assert sorted(each["reason"] for each in service.get(f"/info/{DSID}?_function=audit")) == ["", "", "new"]


def test_a_reference_reads_as_the_catalogue_with_the_customers_fields(service):
    assert service.ids("/alldf?_project=name") == ["ICE.NDEX"]
    assert (len(service.ids("/allds")), service.ids("/info"), service.ids("/feed")) == (5, [], [])

    record = service.dataset("ICE.NDEX.BEP", source="common", priority="high")

    assert (record["expected"]["*"], record["priority"], service.ok("POST", "/info", record)) == (82, "high", record)
    assert service.ids("/common") + service.ids("/private") + service.ids("/feed?source=common") == [
        "ICE.NDEX.BEP",
        "ICE.NDEX",
    ]
    assert service.get("/feed/ICE.NDEX?_project=time,%20late") == {
        "_id": "ICE.NDEX",
        "time": "19:00 EU1",
        "late": "22:00 EU1",
    }
    assert service.call("POST", "/info", {"_id": "ICE.NDEX.BEP", "expected": {"*": 1}}).status == 400
    assert service.call("POST", "/feed", {"_id": "ICE.NDEX", "late": "23:00"}).status == 400
    assert service.call("POST", "/info", {"_id": "ICE.NDEX.XXX", "source": "common"}).status == 404

    service.ok(
        "POST",
        "/api/wells/v1/apply?catalogue=true",
        [{"_id": "ICE.NDEX.BEP", "source": "public", "expected": {"*": 1}}],
    )
    assert service.get("/public?_project=expected,priority") == [
        {"_id": "ICE.NDEX.BEP", "expected": {"*": 1}, "priority": "high"}
    ]
    assert service.delivery("ICE.NDEX.BEP")["expected"] == {"*": 1}


def test_the_datasets_of_a_deleted_feed_are_named_and_never_late(monitored):
    assert monitored.ok("DELETE", "/feed/ACME.GAS")["datasets"] == [DSID]
    monitored.at(f"{DAY} 23:00").tick()

    assert (monitored.delivery()["status"], monitored.call("GET", "/feed/ACME.GAS").status) == ("waiting", 404)


def feed(**fields):
    return "POST", "/feed", {"_id": "ACME.GAS", **fields}


def dataset(**fields):
    return "POST", "/info", {"_id": DSID, **fields}


REFUSED = [
    (feed(late="9:00"), "late"),
    (feed(late="24:00"), "late"),
    (feed(late="13:00 EU3"), "late"),
    (feed(late="13:00 ../etc"), "late"),
    (feed(late="09:00"), "late: '09:00' is before time, '10:00'; for the day after the ondate, write '+09:00'"),
    (feed(timezone="Europe"), "timezone"),
    (feed(calendar="MOON"), "calendar"),
    (feed(_id=DSID), "_id"),
    (feed(loaders=[{"id": "a", "process": "P", "start": "soon"}]), "loaders[0].start"),
    (feed(loaders=[{"id": "a", "process": "P", "calendar": "MOON"}]), "loaders[0].calendar"),
    (feed(loaders=[{"id": "a", "process": "P"}] * 2), "loaders"),
    (
        feed(loaders=[{"id": "a", "process": "P", "retryStrategy": {"strategy": "keen"}}]),
        "loaders[0].retryStrategy.strategy",
    ),
    (dataset(_id="ACME.GAS.N B P"), "_id"),
    (dataset(provider="OTHER"), "provider"),
    (dataset(source=["x"]), "source"),
    (dataset(expected={"Months": 1}), "expected: 'Months' is not a tenor type; did you mean 'Month'?"),
    (dataset(expected={"*": -1}), "expected.*"),
    (dataset(expected={"*": True}), "expected.*"),
    (dataset(priority="urgent"), "priority"),
    (dataset(qualityGroup="none"), "qualityGroup"),
    (dataset(checks=[{"type": "group", "group": "none"}]), "checks[0].group"),
    (dataset(checks=[check("__import__('os').getcwd()")]), "checks[0].expression"),
    (dataset(checks=[check("zeroCheck(PRICE)")]), "checks[0].expression"),
    (dataset(checks=[check("zeroChek('PRICE')")]), "checks[0].expression: 'zeroChek' is not a check function; did you"),
    (dataset(checks=[check("rangeCheck('PRICE', 1)")]), "checks[0].expression"),
    (dataset(checks=[check("rangeCheck('PRICE', 2, 1)")]), "checks[0].expression"),
    (dataset(checks=[check("intradayCheck('H', 'EU9', 1)")]), "checks[0].expression"),
    (dataset(checks=[check("rollingOffDayTenors('MONDAY', 1, 'MOON')")]), "checks[0].expression"),
    (dataset(checks=[check("hasTenor(" + "[" * 400 + "]" * 400 + ")", "deep")]), "checks[0].expression"),
    (dataset(checks=[check(r"hasTenor('\ud800')")]), "checks[0].expression"),
    (dataset(checks=[check(r"zeroCheck('\ud800')")]), "checks[0].expression"),
    (dataset(checks=[check(r"rollingOffDayTenors('MONDAY', 1, '\ud800')")]), "checks[0].expression"),
    (dataset(checks=[check("gapCheck('M')", "log")]), "checks"),
    (dataset(checks=[check("gapCheck('M')")], criticalChecks=[check("gapCheck('M')")]), "checks"),
    (("POST", "/info", "{"), "the body"),
    (("POST", "/info", []), "the document"),
    (("POST", "/api/group/v1", {"name": "g", "checks": [{"type": "group", "group": "default"}]}), "checks[0].group"),
    (("POST", "/api/calendar/v1", {"_id": "XLON", "rules": []}), "_id"),
    (("POST", LOAD, {}), "events"),
    (("POST", LOAD, {"tenors": ["M01", 2]}), "tenors[1]"),
    (("POST", LOAD, {"events": [{"PRICE": 1}]}), "events[0]"),
    (("POST", LOAD, {"events": [{"_id": "a", "_dsid": "A.B.C"}]}), "events[0]._dsid"),
    (("POST", LOAD, {"tenors": [], "timestamp": "2025-01-01T00:00:00Z"}), "timestamp"),
    (("POST", LOAD, {"tenors": [], "history": True, "timestamp": "2026-01-01T00:00:00Z"}), "timestamp"),
    (("POST", f"{LOAD}?_limit=x", {"tenors": ["M01"]}), "_limit"),
    (("POST", "/delivery/A.B.C:2025-02-30", {"tenors": []}), "ondate"),
    (("POST", f"{LOAD}?_function=undo", None), "_function"),
    (("GET", "/delivery/yesterday", None), "ondate"),
    (("GET", "/delivery?score=gt(high)", None), "score"),
    (("GET", "/info?_aggregate=x", None), "_aggregate"),
    (("GET", "/ACME?_function=report&name=usage", None), "name"),
    (("GET", "/ACME?_function=report&name=scores&from=2030-01-01", None), "from"),
]


def test_bad_input_is_a_400_that_names_the_field_and_changes_nothing(monitored):
    before = monitored.stored()
    for request, start in REFUSED:
        status, body, headers = monitored.call(*request)

        assert (status, body["error"]["status"]) == (400, 400), request
        assert body["error"]["message"].startswith(start if ": " in start else (f"{start}:", f"{start}.")), request
        assert headers["x-odsl-error"] == [body["error"]["message"]]
    assert monitored.stored() == before


def test_other_refusals_have_the_same_shape(monitored):
    viewer, editor = monitored.key("viewer"), monitored.key("editor")
    answers = [
        monitored.call("GET", "/info", key="wrong"),
        monitored.call("GET", f"/{DAY}?_function=initialise", key=viewer),
        monitored.call("GET", f"/{DSID}?_function=expected&_save=true", key=viewer),
        monitored.call("POST", LOAD, {"tenors": []}, key=viewer),
        monitored.call(*dataset(), key=editor),
        monitored.call("GET", "/info", headers={"x-odsl-environment": "test"}),
        monitored.call("GET", f"/{quote('é')}%0A"),
        monitored.call("GET", "/NOBODY?_function=expected"),
        monitored.call("DELETE", LOAD),
        monitored.call("POST", LOAD, {"tenors": ["M01"] * 10_001}),
    ]

    assert [each.body["error"]["status"] for each in answers] == [401, 403, 403, 403, 403, 403, 404, 404, 405, 413]
    assert all(each.headers["x-odsl-error"][0].isascii() for each in answers)


def test_environments_are_kept_apart_and_production_is_the_default(monitored):
    key = monitored.key(partitions=["test", "main"])

    def call(environment, *request):
        return monitored.call(
            *request, key=key, headers={"data-partition-id": None, "x-odsl-environment": environment}
        ).body

    call("test", "POST", "/info", {"_id": "T.T.T"})
    monitored.at("2025-01-16 01:00").tick()

    assert [call(name, "GET", "/delivery?_distinct=dsid") for name in (None, "production", "test")] == [
        [DSID],
        [DSID],
        ["T.T.T"],
    ]


RECORDS = [
    {"_id": "a", "name": "Gas (UK)", "score": 4, "complete": True, "timings": {"late_delta": 0}, "tags": ["x", "y"]},
    {"_id": "b", "name": "Power and gas", "score": 2, "complete": False, "timings": {"late_delta": 90}},
    {"_id": "c", "name": "Oil", "score": 2, "complete": False, "description": "crude"},
]


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({"score": "4.0"}, "a"),
        ({"complete": "false", "name": "Oil"}, "c"),
        ({"_id": ["c", "a"]}, "ac"),
        ({"name": "Gas (UK)"}, "a"),
        ({"tags": "y"}, "a"),
        ({"score": "ne(4)"}, "bc"),
        ({"description": "ne(null)"}, "c"),
        ({"timings.late_delta": "range(0, 90)"}, "ab"),
        ({"timings.late_delta": "gt(9)"}, "b"),
        ({"_id": "in(a, 'b')"}, "ab"),
        ({"name": "regex(^(Oil|Gas))"}, "ac"),
        ({"_filter": "(_id=a or _id=b) and score=lt(3)"}, "b"),
        ({"_filter": "_id=a OR _id=b and score=lte(1)"}, "a"),
        ({"_filter": "name='Power and gas' or (name=regex(\\(UK\\)|x or y))"}, "ab"),
        ({"_filter": '{"$or": [{"score": {"$gte": 4}}, {"_id": {"$in": ["c"]}, "complete": false}]}'}, "ac"),
        ({"_filter": '{"score": "4"}'}, ""),
        ({"_search": "GAS -power"}, "a"),
        ({"_search": "(crude|power) score==2"}, "bc"),
        ({"_search": "-(crude|power)"}, "a"),
        ({"_search": "name=gas", "score": "2"}, "b"),
        ({"_search": "name==gas"}, ""),
        ({"_sort": "score,-name"}, "bca"),
        ({"_sort": '{"timings.late_delta": -1}'}, "bac"),
        ({"_sort": "-_id", "_skip": "1", "_limit": "1"}, "b"),
    ],
)
def test_a_list_is_filtered_sorted_and_paged(query, ids):
    listing = Listing({name: [value] if isinstance(value, str) else value for name, value in query.items()})

    assert "".join(record["_id"] for record in listing.select(RECORDS)[0]) == ids


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(
            ("_filter", text)
            for text in ("(a=1", "a=1)", "a=1 and", "a", "a>1", "(" * 3000, "{", '{"$nor": []}', '{"a": {"$in": 1}}')
        ),
        *(("name", text) for text in ("like(a)", "range(1)", "regex(()", "regex((a{1000}){1000})")),
        ("_search", "a |"),
        ("_search", "-(" * 2000),
        ("_limit", "-2"),
        ("_sort", '{"a": 2}'),
    ],
)
def test_a_wrong_parameter_is_named(name, value):
    with pytest.raises(Invalid) as refusal:
        Listing({name: [value]})

    assert refusal.value.at == name


def test_a_pattern_that_would_backtrack_for_years_is_answered():
    assert Listing({"name": ["regex(^(a+)+$)"]}).select([{"_id": "a", "name": "a" * 200 + "!"}]) == ([], 0)


def test_a_pattern_is_stopped_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(filters, "time", SimpleNamespace(monotonic=count().__next__))

    with pytest.raises(Invalid, match="takes too long"):
        Listing({"name": ["regex(x)"]}).select(RECORDS * 5)


def test_lists_have_a_hundred_records_and_the_whole_count(service):
    service.apply(*({"_id": f"A.B.P{number:03}"} for number in range(120)))
    service.report("M01", dsid="A.B.P110", id="run")

    answer = service.call("GET", "/delivery?_project=score,timings.late_delta")

    assert (len(answer.body), answer.headers["x-total-count"]) == (100, ["120"])
    assert answer.body[0] == {"_id": f"A.B.P000:{DAY}", "score": 4, "timings": {"late_delta": 0}}
    assert len(service.get("/info?_limit=-1")) == 120
    found = service.get(f"/delivery/{DAY}?deliveries.run.id=run")
    assert found == service.get("/delivery?dsid=A.B.P110") == [service.get(f"/delivery/A.B.P110.{DAY}")]
    assert service.get(f"/delivery/A.B.P110%3A{DAY}") == found[0]


def test_initialise_and_lateness_count_and_are_safe_to_repeat(monitored):
    monitored.dataset("ACME.GAS.TTF")

    assert monitored.get(f"/2025-01-16?_function=initialise&dsid={DSID}") == {
        "ondate": "2025-01-16",
        "created": 1,
        "existing": 0,
    }
    assert monitored.get("/2025-01-16?_function=initialise") == {"ondate": "2025-01-16", "created": 1, "existing": 1}
    assert monitored.get("/2025-01-14?_function=lateness")["checked"] == 0
    for time in ("12:10", "12:20"):
        assert monitored.at(f"2025-01-17 {time}").get("?_function=lateness") == {
            "ondate": "2025-01-17",
            "checked": 2,
            "late": 2,
            "missing": 0,
        }
    assert (monitored.actions(), monitored.delivery(ondate="2025-01-17")["timings"]["late_delta"]) == (["late"] * 2, 20)


def test_expected_is_the_least_of_past_complete_days(monitored):
    monitored.dataset(f"{DSID}2")
    days = {"09": "M01 M02 M03 Y01 Y02 X", "10": "M01 M02 M03 M04 X", "11": "M01 M02", "13": "M01", "15": "Q01 Q02"}
    for day, tenors in days.items():
        monitored.report(*tenors.split(), ondate=f"2025-01-{day}")
    learned = {"dsid": DSID, "expected": {"*": 4, "Month": 3}, "days": 2}

    assert monitored.get(f"/private/{DSID}?_function=expected") == [{**learned, "saved": False}]
    assert monitored.get(f"/info/{DSID}")["expected"] == {"*": 2}
    assert monitored.get("/ACME?_function=expected&_save=true") == [
        {**learned, "saved": True},
        {"dsid": f"{DSID}2", "expected": {}, "days": 0, "saved": False},
    ]
    assert monitored.get(f"/info/{DSID}")["expected"] == learned["expected"]


def test_reports_cover_their_range(monitored):
    for day, time in (("10", "11:00"), ("11", "11:00"), ("13", "14:00")):
        monitored.report("M01", "M02", ondate=f"2025-01-{day}", history=True, timestamp=f"2025-01-{day}T{time}Z")

    def report(name):
        return monitored.get(f"/ACME.?_function=report&from=2025-01-10&to={DAY}&name={name}")

    assert report("scores") == [
        {"dsid": DSID, "counts": {"0": 1, "1": 0, "2": 1, "3": 0, "4": 2}, "mean": 3, "onTimePercent": 50}
    ]
    assert report("loadedTime")[2] == {
        "dsid": DSID,
        "ondate": "2025-01-13",
        "loadedTimeUTC": "2025-01-13T14:00:00.000Z",
        "late_delta": 120,
    }
    assert report("tenors")[3] == {"dsid": DSID, "ondate": DAY, "expected": {"*": 2}, "actual": {"*": 0}}
    assert [(row["ondate"], row["name"]) for row in report("holidays")] == [
        ("2025-01-11", "Weekend"),
        ("2025-01-12", "Weekend"),
    ]
    assert report("summary&by=provider") == [
        {"key": "ACME", "status": {"loaded": 3, "waiting": 1}, "qualityStatus": {"unchecked": 4}}
    ]


def test_apply_takes_documents_in_any_order_and_all_or_none(service):
    documents = [
        {"_id": DSID, "qualityGroup": "g"},
        {"source": "vendor"},
        {"_id": "ACME.GAS", "calendar": "OURS", "late": "07:00"},
        {"type": "quality", "name": "g"},
        {"_id": "OURS", "rules": []},
    ]
    with pytest.raises(Invalid, match=r"^\[2\]\.calendar"):
        service.apply(*documents[:4])
    assert service.stored() == []

    assert [each["type"] for each in service.apply(*documents)] == ["dataset", "source", "feed", "group", "calendar"]
    assert service.delivery()["status"] == "late"
    assert not any(each["changed"] for each in service.apply(*documents))
