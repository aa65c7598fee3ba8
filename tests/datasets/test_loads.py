import json
from datetime import UTC, datetime
from itertools import permutations

import pytest

from onewell.datasets.checks.tenors import count_tenors, read_tenor
from onewell.datasets.deliveries.reported_load import parse_load
from onewell.datasets.ids import DeliveryId
from onewell.worker import report_queued_load
from tests.datasets.service import DAY, DSID, check, messages, priced

CODES = {
    "Intraday": "QH96 HH01 H24 2025D0115-H01 2025D0115-QH04",
    "CalendarDay": "D00 GD01 2025D0105 2025GD0115",
    "Day": "DA01 GDA01 2025DA0115 EOM01 2025EOQ01 GEOY01",
    "Weekend": "WKD01 2025WKD03",
    "Week": "W01 WW02 2025W03 2025GWW03",
    "FirstHM": "HM01 HM(14)03 2025HM11",
    "SecondHM": "HM02 2025HM(14)10",
    "Month": "M01 M120 GM01 2025GM01",
    "Quarter": "Q01 2025Q04",
    "Season": "S01 HY02 2025S01 USW01 2025USS",
    "Year": "Y01 YAPR01 GY01 GCY02 2025Y 2025YAPR 2025GY 2025GCY",
    "Balance": "BOW BOM GBOQ BOY",
    "Short": "WD GWD SPOT PROMPT DTD SAT GSUN",
    "Financial": "SP ON TN SN SW 1W 18M 1Y",
    "Spread": "M01-M02 2021Y-2022Y H01-H02",
    "Custom": "C2024HW",
    "Invalid": "M X01 2025D1301 GH01 M01-M02-M03 1234M M01-",
}
WELLS = "State_A.WELLS.HEADERS"


@pytest.mark.parametrize(("type", "codes"), CODES.items())
def test_each_code_has_its_type(type, codes):
    assert [read_tenor(code.lower()) for code in codes.split()] == [(code, type) for code in codes.split()]


def test_distinct_tenors_are_counted_and_invalid_ones_are_not_in_the_total(service):
    events = [{"_id": str(number), "relative": code} for number, code in enumerate(["m1", "M001", "GM01", "NOPE"])]

    delivery = service.report(*events, {"_id": "no code"}, {"absolute": "2025q1"})

    assert delivery["actual"] == {"*": 4, "Invalid": 1, "Month": 2, "Quarter": 1}
    assert any(line.startswith("warning") and "NOPE" in line for line in messages(delivery))
    assert count_tenors([{"relative": "HM01", "absolute": "2025HM02"}]) == {"*": 1, "SecondHM": 1}


def test_issues_say_what_stands_in_the_way(service):
    service.dataset(expected={"Year": 1, "*": 3, "Month": 2})

    delivery = service.report("M01", "Q01")

    assert (delivery["status"], delivery["complete"], "loadedTimeUTC" in delivery) == ("partial", False, False)
    assert delivery["issues"] == [
        "Expected 3 total tenors, got 2",
        "Expected 2 Month tenors, got 1",
        "Expected 1 Year tenors, got 0",
    ]


def test_an_empty_load_completes_nothing(service):
    service.dataset()

    assert (service.report()["status"], service.delivery()["issues"]) == ("waiting", ["Expected 1 total tenors, got 0"])
    assert service.actions() == []


def test_a_repeated_load_changes_nothing_and_other_content_is_a_further_batch(monitored):
    first = monitored.report("M01", id="run")

    assert monitored.at(f"{DAY} 09:00").report("M01", id="run") == first
    assert monitored.report("Q01", id="run")["deliveries"]["run"]["tenors"] == {"*": 2, "Month": 1, "Quarter": 1}
    assert monitored.actions() == ["update", "update", "complete"]


def test_a_changed_value_is_a_correction_and_leaves_the_score_alone(monitored):
    before = monitored.report(*priced(M01=48.0, M02=1), id="a")
    resent = [{"relative": "M01", "PRICE": 48, "VOLUME": 3, "eventtime": "now"}, *priced(M02=True)]

    after = monitored.at(f"{DAY} 20:00").report(*resent, id="b")

    correction = {
        "timestamp": f"{DAY}T20:00:00.000Z",
        "load": "b",
        "event": "M02",
        "property": "PRICE",
        "old": 1,
        "new": True,
    }
    assert after["corrections"] == [correction]
    assert [after[name] for name in ("actual", "score", "loadedTimeUTC")] == [
        before["actual"],
        4,
        before["loadedTimeUTC"],
    ]
    assert monitored.actions() == ["update", "complete", "update", "correction"]
    assert monitored.get("/ACME?_function=report&name=corrections") == [{"dsid": DSID, "ondate": DAY, **correction}]


def queue(service, time, **body):
    sent = datetime.fromisoformat(f"{DAY} {time}").replace(tzinfo=UTC)
    report_queued_load(service.backend, json.dumps({"dsid": DSID, "ondate": DAY, **body}), time, sent)


@pytest.mark.parametrize("loads", list(permutations([("09:00", 1), ("10:00", 0), ("11:00", 1)])))
def test_the_later_load_wins_in_whatever_order_they_are_handled(monitored, loads):
    monitored.at(f"{DAY} 11:30").dataset(checks=[check("zeroCheck('PRICE')")])

    for time, price in loads:
        queue(monitored, time, events=priced(M01=price))

    assert monitored.delivery()["qualityStatus"] == "valid"


@pytest.mark.parametrize(("early", "loaded", "score"), [(["M01"], "12:30 UTC", 3), (["M01", "M03"], "11:00 UTC", 4)])
def test_a_load_held_up_in_the_queue_is_timed_by_when_the_needed_data_was_sent(monitored, early, loaded, score):
    monitored.at(f"{DAY} 17:00").tick()

    queue(monitored, "12:30", tenors=["M02"])
    queue(monitored, "11:00", tenors=early)

    assert (monitored.delivery()["timings"]["loaded"], monitored.delivery()["score"]) == (loaded, score)
    assert monitored.alerts() == [("late", "medium", "closed")]


def test_history_is_scored_and_tells_nobody(monitored):
    past = {"ondate": "2025-01-06", "history": True}

    partial = monitored.report("M01", timestamp="2025-01-06T11:00:00Z", **past)
    monitored.tick()
    whole = monitored.report("M02", timestamp="2025-01-06T14:30:00+02:00", **past)

    assert (partial["status"], whole["score"]) == ("missing", 3)
    assert whole["timings"]["actual"] == [{"11:00 UTC": "partial"}, {"12:30 UTC": "loaded"}]
    assert (monitored.actions(), monitored.alerts()) == ([], [])


def test_an_unknown_dataset_is_recorded_but_not_monitored(service):
    service.feed(late="07:00")

    assert service.report("M01")["score"] == 4
    service.at("2025-01-16 12:00").tick()

    assert service.get("/allds?provider=ACME&_project=source,managed") == [
        {"_id": DSID, "source": "private", "managed": False}
    ]
    assert (service.get("/info"), service.get(f"/delivery/{DAY}"), service.actions()) == ([], [], [])
    assert service.get(f"/{DSID}?_function=expected&_save=true") == [
        {"dsid": DSID, "expected": {"*": 1, "Month": 1}, "days": 1, "saved": False}
    ]


def test_a_thousand_loads_keep_every_item_small(monitored):
    id = DeliveryId.parse(f"{DSID}:{DAY}")
    for number in range(1000):
        body = {"tenors": [f"M{number % 50}"]}
        monitored.services.delivery_actions.report_load(
            id, parse_load(body, id, at=monitored.now, id=f"run-{number}", origin="loader")
        )

    delivery = monitored.delivery()

    assert list(delivery["deliveries"]) == [f"run-{number}" for number in range(1000)]
    assert len(delivery["timeline"]) > 2000
    assert max(len(item[-1]) for item in monitored.stored()) < 40_000
    assert monitored.backend.files.names("bodies") == []
    emptied = monitored.act("reset")
    assert (emptied["deliveries"], emptied["timeline"][:-2]) == ({}, delivery["timeline"])


def test_a_load_whose_record_is_too_big_to_return_is_still_acknowledged(monitored):
    def load(value):
        return monitored.report(*({"_id": str(number), **dict.fromkeys("ABCDEF", value)} for number in range(10_000)))

    load(1)

    assert load(2)["actual"] == {"*": 10_000}
    assert monitored.call("GET", f"/delivery/{DSID}:{DAY}").status == 413
    assert monitored.get(f"/delivery/{DSID}:{DAY}?_project=status")["status"] == "loaded"


def test_users_text_cannot_forge_a_line_of_the_timeline(monitored):
    delivery = monitored.report("M01", id="a\nb\x1b", origin="gas loader\n")

    assert "info gas_loader_ delivery Got delivery a b  with 1 tenors" in messages(delivery)


def test_a_feed_with_a_deadline_monitors_a_source_of_wells(service):
    def load(id, ondate=DAY, **counts):
        service.services.delivery_actions.report_well_load(
            "State A", id, service.now, **{"accepted": 0, "rejected": 0, **counts}
        )
        return service.delivery(WELLS, ondate)

    service.feed("State_A.WELLS", late="12:00")
    service.dataset(WELLS, expected={"*": 2_000_000})

    short = load("a", accepted=1_500_000, rejected=3)
    assert (short["status"], short["qualityStatus"], short["actual"]) == ("partial", "warning", {"*": 1_500_000})
    assert load("a", accepted=7) == short
    whole = load("b", accepted=500_000)
    assert (whole["status"], whole["qualityStatus"]) == ("loaded", "valid")
    service.at("2025-01-16 09:00")
    assert load("c", "2025-01-16", no_news=True)["status"] == "loaded"
    service.at("2025-01-17 12:01").tick()
    assert [(alert["dsid"], alert["ondate"]) for alert in service.get("/alert")] == [(WELLS, "2025-01-17")]


def test_saving_the_feed_is_enough_to_monitor_wells(service):
    service.feed("State_A.WELLS", time="06:00")
    assert service.ids("/info") == []

    service.feed("State_A.WELLS", late="07:00")
    assert service.delivery(WELLS)["status"] == "late"
