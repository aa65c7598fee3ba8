import dataclasses
import json
import random
from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest

from onewell.core.errors import Unavailable, UnknownFormat
from onewell.datasets.deliveries.reported_load import parse_load
from onewell.datasets.ids import DeliveryId
from onewell.services import Services
from onewell.storage.context import Context
from onewell.storage.ports import Transaction, Write
from onewell.worker import consume, tick
from tests.datasets.service import DAY, DSID, messages
from tests.support.interleaving import Killed, dying_after, interleave
from tests.support.interleaving import watched as counting

ID = DeliveryId.parse(f"{DSID}:{DAY}")


def test_a_dataset_that_receives_nothing_goes_through_every_band_once(monitored):
    seen = {}
    for _ in range(11 * 60):
        monitored.now += timedelta(minutes=1)
        monitored.tick()
        delivery = monitored.delivery()
        seen.setdefault((delivery["status"], delivery["score"]), f"{monitored.now:%H:%M}")

    assert seen == {
        ("waiting", 4): "08:01",
        ("active", 4): "10:00",
        ("late", 3): "12:01",
        ("late", 2): "13:01",
        ("late", 1): "16:01",
        ("missing", 1): "18:01",
    }
    assert monitored.actions() == ["late", "late", "late", "missing"]
    assert monitored.alerts() == [("late", "medium", "open")] * 3 + [("missing", "high", "open")]
    assert messages(delivery)[-2:] == [
        "warning system lateness score changed to 1",
        "fatal system lateness status changed to missing",
    ]
    assert len(delivery["timeline"]) == 7
    assert monitored.sent["alerts"][0].startswith(
        f"OPEN: {DSID} for {DAY} was due by 12:00 (Late Data: < 1h). Expected 2 total tenors, got 0"
    )

    monitored.report("M01", "M02")
    assert {status for *_, status in monitored.alerts()} == {"closed"}
    assert [each["alert"]["status"] for each in monitored.notices("alertrecord")] == ["open"] * 4 + ["closed"] * 4
    assert len({json.loads(body)["eventId"] for body in monitored.sent["datasets"]}) == 14


def test_a_jump_over_several_bands_reports_the_one_reached(monitored):
    monitored.at(f"{DAY} 17:00").tick()

    [notice] = monitored.notices()
    assert {**notice, "eventId": ""} == {
        "eventId": "",
        "service": "dataset",
        "action": "late",
        "id": DSID,
        "source": "private",
        "ondate": DAY,
        "status": "late",
        "score": 1,
        "qualityStatus": "unchecked",
        "timestamp": f"{DAY}T17:00:00.000Z",
    }


def test_a_load_that_is_late_before_any_check_noticed_leaves_a_closed_alert(monitored):
    monitored.at(f"{DAY} 12:30").report("M01", "M02")

    assert (monitored.actions(), monitored.alerts()) == (["update", "late", "complete"], [("late", "medium", "closed")])


def test_after_an_outage_the_last_seven_days_are_made_up(monitored):
    monitored.at("2025-01-27 09:00").tick()

    statuses = {
        row["ondate"][-2:]: monitored.delivery(ondate=row["ondate"])["status"]
        for row in monitored.get("?_function=report&name=tenors")
    }
    assert statuses == {
        **dict.fromkeys(["15", "20", "21", "22", "23", "24"], "missing"),
        "25": "holiday",
        "26": "holiday",
        "27": "waiting",
    }


def test_a_worker_whose_clock_is_behind_does_not_lose_the_next_day(monitored):
    monitored.tick()
    tick(monitored.at("2025-01-16 00:00").backend)
    monitored.at(f"{DAY} 23:59:59.9").settle()

    monitored.at("2025-01-16 00:01").tick()

    assert monitored.ids("/delivery") == [f"{DSID}:2025-01-16"]


def test_alerts_false_keeps_the_notices_and_drops_the_records(monitored):
    monitored.dataset(alerts=False)
    monitored.at(f"{DAY} 12:01").tick()

    assert (monitored.actions(), monitored.alerts(), monitored.sent["alerts"]) == (["late"], [], [])


def test_a_change_reaches_today_and_later_and_leaves_the_past(monitored):
    for ondate in ("2025-01-14", DAY, "2025-01-16"):
        monitored.report("M01", ondate=ondate)

    monitored.at(f"{DAY} 13:00").dataset(expected={"*": 1})

    assert [monitored.delivery(ondate=day)["complete"] for day in ("2025-01-14", DAY, "2025-01-16")] == [
        False,
        True,
        True,
    ]
    assert monitored.delivery()["score"] == 4


def test_a_later_deadline_takes_lateness_back_and_can_be_missed_again(monitored):
    monitored.at(f"{DAY} 19:00").tick()

    monitored.feed(late="20:00", missing=None)
    assert (monitored.delivery()["status"], monitored.delivery()["score"], monitored.get("/alert?status=open")) == (
        "active",
        4,
        [],
    )
    monitored.at(f"{DAY} 20:01").tick()
    assert [alert["kind"] for alert in monitored.get(f"/alert?status=open&dsid={DSID}")] == ["late"]


def test_deleting_a_dataset_closes_its_alerts_and_ends_the_checks(monitored):
    monitored.at(f"{DAY} 12:01").tick()

    monitored.ok("DELETE", f"/info/{DSID}")
    monitored.at("2025-01-17 23:00").tick()

    assert (monitored.actions(), monitored.alerts()) == (["late"], [("late", "medium", "closed")])
    assert (monitored.delivery()["status"], monitored.get(f"/delivery/{DAY}")) == ("late", [])
    assert not [item for item in monitored.stored() if "timers" in item[0]]


def test_people_raise_and_close_alerts(monitored):
    alert = monitored.ok("POST", "/alert", {"dsid": DSID, "ondate": DAY, "message": "Looks odd"})
    monitored.report("M01", "M02")
    assert monitored.get(f"/alert?ondate={DAY}") == [alert]

    closed = monitored.ok("POST", "/alert", {"_id": alert["_id"], "status": "closed", "reason": "It was fine"})

    assert (closed["kind"], closed["status"], closed["reason"]) == ("manual", "closed", "It was fine")
    assert monitored.call("POST", "/alert", {"_id": "nothing", "status": "closed", "reason": "x"}).status == 404


def test_a_reset_discards_the_data_and_allows_new_notices(monitored):
    monitored.report("M01", "M02", id="a")

    reset = monitored.act("reset")

    assert (reset["status"], reset["actual"], reset["deliveries"], reset["timings"]["actual"]) == (
        "waiting",
        {"*": 0},
        {},
        [],
    )
    assert monitored.report("M01", "M02", id="a")["complete"]
    assert monitored.actions() == ["update", "complete"] * 2


def test_an_operator_can_mark_a_delivery_as_delivered_or_accept_its_counts(monitored):
    monitored.report("M01")
    assert (monitored.act("saveExpected")["status"], monitored.get(f"/info/{DSID}")["expected"]) == (
        "loaded",
        {"*": 1, "Month": 1},
    )

    monitored.at("2025-01-16 12:10").tick()
    marked = monitored.act("delivered&_reason=by+phone", ondate="2025-01-16")
    assert (marked["status"], marked["score"], monitored.get("/alert?status=open")) == ("loaded", 3, [])
    assert any(
        line.endswith("@onewell.local completeness Marked as delivered: by phone") for line in marked["timeline"]
    )


def reporting(service, tenor):
    load = parse_load({"tenors": [tenor]}, ID, at=service.now, id=tenor, origin="loader")
    return lambda backend: Services(Context(backend, "main")).delivery_actions.report_load(ID, load)


@pytest.mark.parametrize("seed", range(8))
def test_racing_and_dying_workers_count_every_load_and_raise_one_alert(monitored, seed):
    monitored.at(f"{DAY} 12:30").dataset(expected={"*": 5})
    monitored.act("reset")
    monitored.settle()
    monitored.sent["datasets"].clear()
    checks = [lambda backend: Services(Context(backend, "main")).monitor.check_lateness([ID])] * 3

    interleave(
        monitored.backend, [*checks, *(reporting(monitored, f"M0{n}") for n in range(5))], random.Random(seed), 0.05
    )

    assert (monitored.delivery()["actual"]["*"], len(monitored.delivery()["deliveries"])) == (5, 5)
    assert sorted(monitored.actions()) == ["complete", "late", *["update"] * 5]
    assert len(monitored.alerts()) == 2  # one from before the reset


def test_a_crash_at_any_point_of_saving_a_dataset_leaves_it_unsaved_or_monitored(service):
    service.feed(late="07:00")
    for calls in count():
        with suppress(Killed):
            context = Context(dying_after(service.backend, calls), "main")
            Services(context).configurator.configure(lambda draft, id=f"ACME.GAS.P{calls}": draft.define({"_id": id}))
            break
    service.tick()

    assert 1 < len(service.ids("/info")) < calls
    assert sorted(notice["id"] for notice in service.notices()) == service.ids("/info")


class Flaky:
    """A port whose calls fail now and then, before or after they take effect."""

    def __init__(self, port, chance, after):
        self._port, self._chance, self._after = port, chance, after

    def __getattr__(self, name):
        def call(*arguments):
            if self._chance.random() < 0.05:
                raise Unavailable("throttled")
            result = getattr(self._port, name)(*arguments)
            if self._after and name == "commit" and self._chance.random() < 0.3:
                raise Unavailable("timed out")
            return result

        return call


@pytest.mark.parametrize("seed", range(3))
def test_faults_neither_lose_nor_double_an_alert(service, seed):
    chance, backend = random.Random(seed), service.backend
    service.apply({"_id": "A.B", "late": "12:00"}, *({"_id": f"A.B.P{number}"} for number in range(10)))
    flaky = dataclasses.replace(
        backend, store=Flaky(backend.store, chance, True), topics=Flaky(backend.topics, chance, False)
    )

    def stubbornly(*message):
        while True:
            with suppress(Unavailable):
                return consume(flaky, *message)

    service.at("2025-01-16 12:30")
    for _ in range(2):
        tick(backend)
    service.embedded.queues.drain(stubbornly)

    assert len(service.alerts()) == 20
    assert (
        len({notice["eventId"] for notice in service.notices()})
        == len({(each["id"], each["ondate"]) for each in service.notices()})
        == 20
    )
    assert all(alert["_id"] in "".join(service.sent["alerts"]) for alert in service.get("/alert"))


def test_an_event_that_is_relayed_twice_is_published_once(monitored):
    monitored.at(f"{DAY} 12:01").get("?_function=lateness")
    [(body,)] = monitored.embedded._database.read("SELECT body FROM messages")
    monitored.settle()

    consume(monitored.backend, "changes", body, last_try=False)

    assert (monitored.actions(), len(monitored.sent["alerts"])) == (["late"], 1)


def test_one_broken_dataset_does_not_stop_the_rest(service):
    service.apply({"_id": "A.B", "late": "12:00"}, *({"_id": f"A.B.P{number}"} for number in range(5)))
    service.backend.store.commit([Transaction([Write(("main|definition|A.B.P2", "."), b"\x63j{}")])])
    tick(service.at("2025-01-16 12:30").backend)

    errors = service.settle_despite_errors()

    assert errors
    assert all(isinstance(error, UnknownFormat) for error in errors)
    assert sorted(notice["id"][-1] for notice in service.notices()) == list("00113344")


def test_a_check_with_nothing_due_reads_the_same_whatever_is_stored(service):
    def calls():
        service.tick()
        made = []
        tick(counting(service.backend, lambda: made.append(1)))
        return len(made), service.embedded.queues.waiting()

    service.feed(late="12:00")
    few = calls()
    service.apply(*({"_id": f"ACME.GAS.P{number}"} for number in range(300)))

    assert calls() == few == (9, {})
