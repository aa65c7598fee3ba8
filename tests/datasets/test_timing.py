import re
from datetime import date

import pytest

from onewell.datasets.calendars.calendar import built_in, from_rules
from onewell.datasets.calendars.holiday_rules import read_rule
from onewell.datasets.ids import days
from tests.datasets.service import DAY, check, messages

TIMINGS = [
    ("2024-11-04", "+05:00 EU1", "2024-11-08 17:22:29", "+17:22 EU1", 5062, 1),
    ("2025-01-15", "23:00 EU1", "2025-01-15 22:10:00", "22:10 EU1", 0, 4),
    ("2025-01-15", "23:00 EU1", "2025-01-15 23:00:59", "23:00 EU1", 0, 4),
    ("2025-01-15", "23:00 EU1", "2025-01-15 23:01:00", "23:01 EU1", 1, 3),
    ("2025-01-15", "23:00 EU1", "2025-01-16 00:00:00", "+00:00 EU1", 60, 3),
    ("2025-01-15", "23:00 EU1", "2025-01-16 00:01:00", "+00:01 EU1", 61, 2),
    ("2025-01-15", "23:00 EU1", "2025-01-16 03:00:00", "+03:00 EU1", 240, 2),
    ("2025-01-15", "23:00 EU1", "2025-01-16 03:01:00", "+03:01 EU1", 241, 1),
    ("2025-07-15", "23:00 EU1", "2025-07-15 22:30:00", "23:30 EU1", 30, 3),
    ("2025-07-15", "00:30 EU2", "2025-07-14 22:45:00", "00:45 EU2", 15, 3),
    ("2025-01-17", "+05:00 EU1", "2025-01-20 04:00:00", "+04:00 EU1", 2820, 1),
    ("2025-03-29", "+05:00 EU1", "2025-03-30 04:30:00", "+05:30 EU1", 30, 3),
    ("2025-03-30", "09:00 EU2", "2025-03-30 07:30:00", "09:30 EU2", 30, 3),
    ("2025-03-30", "02:30 EU2", "2025-03-30 01:45:00", "03:45 EU2", 15, 3),
    ("2025-03-30", "01:30 EU1", "2025-03-30 01:30:00", "02:30 EU1", 0, 4),
    ("2025-03-30", "01:30 EU2", "2025-03-30 01:15:00", "03:15 EU2", 45, 3),
    ("2025-10-25", "+05:00 EU1", "2025-10-26 04:30:00", "+04:30 EU1", 0, 4),
    ("2025-10-26", "02:30 EU2", "2025-10-26 01:15:00", "02:15 EU2", 45, 3),
    ("2025-10-25", "23:00 EU2", "2025-10-26 01:30:00", "+02:30 EU2", 270, 1),
    ("2025-03-12", "17:00 America/New_York", "2025-03-12 21:30:00", "17:30 America/New_York", 30, 3),
    ("2024-12-31", "+01:00 UTC", "2025-01-01 03:00:00", "+03:00 UTC", 120, 2),
]


@pytest.mark.parametrize("checked", [False, True])
@pytest.mark.parametrize(("ondate", "late", "completed", "loaded", "minutes", "score"), TIMINGS)
def test_lateness_and_score_follow_from_the_time_of_the_load(
    service, checked, ondate, late, completed, loaded, minutes, score
):
    service.at(f"{ondate} 00:00").feed(calendar="DAILY", late=late)
    service.dataset()
    if checked:
        service.at(completed).tick()

    delivery = service.at(completed).report("M01", ondate=ondate)

    assert (delivery["timings"]["loaded"], delivery["timings"]["late_delta"], delivery["score"]) == (
        loaded,
        minutes,
        score,
    )


def test_the_published_delivery(service):
    where = {"dsid": "ODSL.DS.TEST", "ondate": "2024-11-04"}
    zeros = check("zeroCheck('PRICE')", "Check for zero values")
    service.at("2024-11-08 17:22:04").ok(
        "POST", "/api/group/v1", {"type": "quality", "name": "DS Quality", "checks": [zeros]}
    )
    service.feed("ODSL.DS", time="23:35 EU1", late="+05:00 EU1", timezone="Europe/London")
    service.dataset(
        "ODSL.DS.TEST",
        expected={"*": 2, "CalendarDay": 2, "Month": 2},
        expectedChecks=[check(f"hasTenor('{code}')", f"has tenor {code}") for code in ("D00", "M00")],
        qualityGroup="DS Quality",
    )
    events = [{"relative": code, "PRICE": 1.5} for code in ("D01", "D02", "M01", "D00", "M00")]

    first = service.report(*events[:3], id="a", origin="ODSL_LOADER", **where)
    last = service.at("2024-11-08 17:22:26").report(*events, id="b", origin="ODSL_LOADER", **where)

    assert first["status"] == "late"
    assert first["issues"] == ["Expected 2 Month tenors, got 1", "Missing D00 tenor", "Missing M00 tenor"]
    assert last["expectedChecks"]["a"]["has tenor D00"] == {
        "_id": "#LOG",
        "ScriptReturnStatus": "failed",
        "failures": ["Missing D00 tenor"],
    }
    assert {name: last[name] for name in ("status", "issues", "score", "qualityStatus", "actual", "loadedTimeUTC")} == {
        "status": "loaded",
        "issues": [],
        "score": 1,
        "qualityStatus": "valid",
        "actual": {"*": 5, "CalendarDay": 3, "Month": 2},
        "loadedTimeUTC": "2024-11-08T17:22:26.000Z",
    }
    assert last["timings"] == {
        "expected": "23:35 EU1",
        "late": "+05:00 EU1",
        "timezone": "Europe/London",
        "loaded": "+17:22 EU1",
        "late_delta": 5062,
        "actual": [{"+17:22 EU1": "late"}, {"+17:22 EU1": "loaded"}],
    }
    assert last["deliveries"]["b"] == {
        "id": "b",
        "timestamp": "2024-11-08T17:22:26.000Z",
        "reason": "Unknown",
        "origin": "ODSL_LOADER",
        "tenors": {"*": 2, "CalendarDay": 1, "Month": 1},
    }
    assert len(last["checks"]) == 2
    assert (
        last["timeline"][0] == "2024-11-08T17:22:04.000000Z[UTC] info ODSL_LOADER initialise status changed to waiting"
    )
    assert messages(last)[len(first["timeline"]) :] == [
        "info ODSL_LOADER delivery Got delivery b with 5 tenors",
        "info ODSL_LOADER delivery Delivery b had 2 new tenors",
        "info ODSL_LOADER completeness Check: has tenor D00 valid",
        "info ODSL_LOADER completeness Check: has tenor M00 valid",
        "info ODSL_LOADER completeness status changed to loaded",
        "info ODSL_LOADER completeness statusinfo changed to Loaded data matches expected",
        "info qualityChecks quality Running quality checks from group: DS Quality",
        "info ODSL_LOADER quality Check: Check for zero values valid",
    ]


def test_the_day_starts_in_the_feeds_zone(service):
    service.feed(timezone="Asia/Tokyo", late="09:00")
    service.dataset()

    service.at(f"{DAY} 14:59").tick()
    assert service.get("/delivery/2025-01-16") == []
    service.at(f"{DAY} 15:00").tick()
    assert [(each["ondate"], each["status"]) for each in service.get("/delivery")] == [("2025-01-16", "waiting")]


def test_a_holiday_is_never_late_and_keeps_score_0_when_data_comes(service):
    service.at("2025-04-18 08:00").feed(calendar="#HTR", late="09:00")
    service.dataset()
    service.at("2025-04-18 23:00").tick()

    closed = service.delivery(ondate="2025-04-18")
    loaded = service.report("M01", ondate="2025-04-18")

    assert (closed["status"], closed["score"], closed["scoreinfo"], closed["issues"]) == ("holiday", 0, "Holiday", [])
    assert (loaded["status"], loaded["score"], service.alerts()) == ("loaded", 0, [])


def closed_days(calendar, year, weekends=True):
    found = (day for day in days(date(year, 1, 1), date(year, 12, 31)) if calendar.holiday(day))
    return " ".join(f"{day:%m-%d}" for day in found if weekends or day.weekday() < 5)


@pytest.mark.parametrize(
    ("phrase", "year", "closed"),
    [
        ("1st of May", 2025, "05-01"),
        ("29 FEBRUARY", 2025, ""),
        ("30th December to 2nd of January", 2025, "01-01 01-02 12-30 12-31"),
        ("third Monday in January named 'from 2030'", 2025, "01-20"),
        ("last Monday in August", 2025, "08-25"),
        ("good friday", 2025, "04-18"),
        ("Easter Sunday", 2025, "04-20"),
        ("Easter Monday", 2025, "04-21"),
        ("Ascension Day", 2025, "05-29"),
        ("Pentecost", 2025, "06-08"),
        ("Whit Monday", 2025, "06-09"),
        ("Corpus Christi", 2025, "06-19"),
        ("Victoria Day", 2026, "05-18"),
        ("1st January on saturday shift -1 days and on sunday shift 1 day", 2021, "01-01 12-31"),
        ("1st January on saturday shift -1 days and on sunday shift 1 day", 2022, ""),
        ("26th December on sunday shift 1 days and on monday shift 1 days", 2021, "12-27"),
        ("1st May from 2025 to 2026", 2026, "05-01"),
        ("1st May from 2025 to 2026", 2027, ""),
        ("1st May repeating every 4 years starting 2021", 2025, "05-01"),
        ("1st May repeating every 4 years starting 2021", 2026, ""),
    ],
)
def test_a_rule_closes_its_days(phrase, year, closed):
    rule = read_rule(phrase)

    assert closed_days(from_rules([rule]), year) == closed
    assert read_rule(rule) == rule


@pytest.mark.parametrize(
    ("name", "closed"),
    [
        ("BUSINESS", ""),
        ("#HENG", "01-01 04-18 04-21 05-05 05-26 08-25 12-25 12-26"),
        ("HTR", "01-01 04-18 04-21 05-01 12-25 12-26"),
        ("XEEE", "01-01 04-18 04-21 05-01 12-24 12-25 12-26 12-31"),
        ("XNYS", "01-01 01-09 01-20 02-17 04-18 05-26 06-19 07-04 09-01 11-27 12-25"),
    ],
)
def test_built_in_calendars_close_at_weekends_and_on_their_holidays(name, closed):
    assert closed_days(built_in(name), 2025, weekends=False) == closed
    assert built_in(name).holiday(date(2025, 1, 18)) == "Weekend"


def test_changing_a_calendar_reaches_today_and_one_in_use_cannot_be_deleted(service):
    service.ok("POST", "/api/calendar/v1", {"_id": "OURS", "rules": ["every Sunday"]})
    service.feed(calendar="OURS", late="07:00")
    service.dataset()
    assert service.alerts() == [("late", "medium", "open")]

    service.ok("POST", "/api/calendar/v1", {"_id": "OURS", "rules": ["15th January named 'Stocktaking'"]})

    assert (service.delivery()["status"], service.alerts()) == ("holiday", [("late", "medium", "closed")])
    assert service.get("/api/calendar/v1/private/OURS")["rules"] == [
        {"type": "actual", "name": "Stocktaking", "dom": 15, "month": 1}
    ]
    assert service.call("DELETE", "/api/calendar/v1/private/OURS").status == 409
    service.feed(calendar=None)
    service.ok("DELETE", "/api/calendar/v1/private/OURS")
    assert service.get("/api/calendar/v1/private") == []
    assert service.get("/api/calendar/v1/public/%23HENG")["_id"] in service.ids("/api/calendar/v1/public?_limit=-1")


@pytest.mark.parametrize(
    "rule",
    ["30th February", "fifth Monday in May", "1st May or so", "1st May repeating every 2 years", 7, {"type": "last"}],
)
def test_a_wrong_rule_is_named(service, rule):
    answer = service.call("POST", "/api/calendar/v1", {"_id": "OURS", "rules": ["every Sunday", rule]})

    assert answer.status == 400
    assert re.match(r"rules\[1\]", answer.body["error"]["message"])
