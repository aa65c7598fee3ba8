from datetime import date

import pytest

from onewell.datasets.calendars.calendar import built_in
from onewell.datasets.checks.functions import CheckInput
from onewell.datasets.checks.runner import run_checks
from tests.datasets.service import DAY, DSID, check, messages, priced


def tenors(prefix, count):
    return [{"relative": f"{prefix}{number:02}"} for number in range(1, count + 1)]


@pytest.mark.parametrize(
    ("expression", "events", "failures"),
    [
        ("hasTenor('m1')", tenors("M", 1), []),
        ("hasTenor('2025M02')", [{"relative": "M01", "absolute": "2025M02"}], []),
        ("hasTenor('M00')", tenors("M", 1), ["Missing M00 tenor"]),
        ("noTenor('D01')", tenors("D", 1), ["Unexpected D01 tenor"]),
        ("noTenor('D00')", tenors("D", 1), []),
        ("rollingOffDayTenors('MONDAY',14,'BUSINESS')", tenors("D", 10), []),
        ("rollingOffDayTenors('MONDAY',14,'BUSINESS')", tenors("D", 9), ["Expected 10 day tenors, got 9"]),
        (
            "zeroCheck(['PRICE'])",
            [{"relative": "M01", "absolute": "2025M04", "PRICE": 0.0}],
            ["Zero value for 2025M04"],
        ),
        ("zeroCheck('PRICE')", [*priced(M01=1), *tenors("Q", 1)], []),
        ("zeroCheck('PRCE')", priced(M01=1), ["No event has PRCE"]),
        ("zeroCheck('PRICE')", priced(M01="1"), ["PRICE '1' is not a number for M01"]),
        ("negativeCheck('PRICE')", priced(M01=0, M02=-1), ["Negative value for M02"]),
        ("rangeCheck('PRICE',-1,2.5)", priced(M01=-1, M02=2.5, M03=3), ["PRICE of 3 is outside -1 to 2.5 for M03"]),
        ("changeCheck('PRICE',10)", priced(M01=1.1, M02=9, M03=9), []),
        ("changeCheck('PRICE',10)", priced(M01=0.8), ["PRICE moved more than 10%, from 1.0 to 0.8, for M01"]),
        ("missingCheck('PRICE')", priced(M01=0, M02=None), ["Missing PRICE for M02"]),
        ("gapCheck('M')", priced(M02=1, M04=1, Q09=1), ["Missing M03 tenor"]),
        ("gapCheck('M')", priced(M01=1, M999999999999=1), [f"Missing M{number:02} tenor" for number in range(2, 102)]),
        ("intradayCheck('H','EU2',2)", tenors("H", 23), []),
        ("intradayCheck('H','EU2',1)", tenors("H", 23), ["Expected 24 H periods for 2025-03-29, got 23"]),
        ("intradayCheck('QH','EU2',212)", tenors("QH", 96), ["Expected 100 QH periods for 2025-10-26, got 96"]),
    ],
)
def test_a_check_on_the_friday_before_the_clocks_change(expression, events, failures):
    day = CheckInput(date(2025, 3, 28), events, built_in, lambda: priced(M01=1.0, M02=0))

    [result] = run_checks([check(expression)], day)

    assert (result.status, result.failures) == ("failed" if failures else "valid", failures)


def test_a_check_whose_group_is_gone_fails():
    [result] = run_checks([{"name": "g", "group": "g"}], CheckInput(date(2025, 3, 28), [], built_in, list))

    assert (result.status, result.failures) == ("failed", ["The check could not run: there is no group 'g'"])


def test_only_a_failed_check_for_that_weekday_blocks_completeness(service):
    service.dataset(
        expectedChecks=[
            check("hasTenor('Q01')", severity="warning"),
            check("hasTenor('Y01')", days=["FRIDAY"]),
            check("hasTenor('M02')", days=["WEDNESDAY"]),
            check("noTenor('D00')"),
        ]
    )

    assert service.report("M01")["issues"] == ["Missing M02 tenor"]
    assert service.report("M02")["complete"]
    spoilt = service.report("D00", origin="x")
    assert (spoilt["complete"], spoilt["issues"]) == (True, [])
    assert messages(spoilt)[-1] == "warning x completeness Check: noTenor('D00') has failed"


def test_a_critical_failure_holds_complete_back_until_it_is_corrected(monitored):
    monitored.dataset(checks=[check("zeroCheck('PRICE')")], criticalChecks=[check("negativeCheck('PRICE')")])

    severe = monitored.report(*priced(M01=-1, M02=0))
    assert (severe["status"], severe["qualityStatus"], severe["score"]) == ("loaded", "severe", 4)
    assert monitored.actions() == ["update", "failed"]
    assert monitored.report(*priced(M01=1))["qualityStatus"] == "failed"
    assert monitored.report(*priced(M02=1))["qualityStatus"] == "valid"

    assert monitored.actions()[2:] == ["update", "correction", "failed", "complete", "update", "correction"]
    assert monitored.alerts() == [("quality", "critical", "closed"), ("quality", "high", "closed")]


def test_change_is_measured_from_the_latest_complete_delivery_by_absolute_tenor(monitored):
    monitored.dataset(checks=[check("changeCheck('PRICE', 20)", "jump")])
    march = {"absolute": "2025M03"}
    monitored.report({**march, "relative": "M03", "PRICE": 10}, *priced(Q01=1), ondate="2024-12-31")
    monitored.report({**march, "relative": "M02", "PRICE": 13}, ondate="2025-01-14")

    [run] = monitored.report({**march, "relative": "M02", "PRICE": 13})["checks"].values()

    assert run["jump"]["failures"] == ["PRICE moved more than 20%, from 10 to 13, for 2025M03"]


def test_a_changed_group_is_used_when_quality_is_run_again(monitored):
    group = {"type": "quality", "category": "dataset", "name": "Gas checks", "checks": []}
    monitored.ok("POST", "/api/group/v1", group)
    monitored.dataset(
        checks=[
            {"type": "group", "group": "Gas checks", "severity": "warning"},
            check("gapCheck('M')", "gaps", days=["MONDAY"]),
        ]
    )
    assert monitored.report(*priced(M01=0))["qualityStatus"] == "unchecked"

    assert monitored.call("POST", "/api/group/v1", {**group, "checks": [check("gapCheck('M')", "gaps")]}).status == 400
    monitored.ok("POST", "/api/group/v1", {**group, "checks": [check("zeroCheck('PRICE')")]})

    assert monitored.act("quality")["qualityStatus"] == "warning"
    assert (monitored.actions(), monitored.alerts()) == (["update", "warning"], [])
    assert monitored.ids("/api/group/v1/quality") == ["Gas checks", "default"]
    refused = monitored.call("DELETE", "/api/group/v1/quality/Gas%20checks")
    assert (refused.status, DSID in refused.body["error"]["message"]) == (409, True)
    monitored.dataset(checks=None)
    monitored.ok("DELETE", "/api/group/v1/quality/Gas%20checks")
    assert monitored.call("GET", "/api/group/v1/quality/Gas%20checks").status == 404
    assert monitored.delivery(ondate=DAY)["qualityStatus"] == "warning"
