from datetime import UTC, datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from tests.console.browser.conftest import SCRIPT
from tests.console.browser.steps import card, give_reason, go, press

DATASET = "ACME.GAS.NBP"


def days_ago(count):
    return (datetime.now(UTC) - timedelta(count)).date().isoformat()


@pytest.fixture
def monitored(console, onewell):
    """On time five days ago, two hours late and with a zero the day after, and then short."""
    key = onewell("key", "create", "--role", "admin").strip()
    base = console.url.partition("#")[0] + "api/dataset/v1"
    check = {"name": SCRIPT, "expression": "zeroCheck('PRICE')"}
    documents = [
        ("feed", {"_id": "ACME.GAS", "calendar": "DAILY", "late": "12:00 UTC"}),
        ("info", {"_id": DATASET, "expected": {"*": 2}, "checks": [check]}),
    ]
    for ago, time, prices in ((5, "11:00", [1, 2]), (4, "14:00", [1, 0]), (3, "11:00", [1])):
        events = [{"relative": f"M0{month}", "PRICE": price} for month, price in enumerate(prices, 1)]
        load = {"history": True, "timestamp": f"{days_ago(ago)}T{time}:00Z", "events": events}
        documents.append((f"delivery/{DATASET}:{days_ago(ago)}", load))
    documents.append(("alert", {"dsid": DATASET, "ondate": days_ago(4), "message": SCRIPT}))
    with httpx.Client(base_url=base, headers={"Authorization": f"Bearer {key}"}, trust_env=False) as api:
        for path, body in documents:
            api.post(path, json=body).raise_for_status()
    go(console, "Deliveries")
    return console


def score(page, ago):
    return card(page, "Scores").get_by_role("link", name=f"{DATASET} on {days_ago(ago)}")


def test_the_scores_lead_by_keyboard_to_a_deliverys_checks_and_timeline(monitored):
    for ago, digit in ((5, "4"), (4, "2"), (3, "1")):
        expect(score(monitored, ago)).to_have_text(digit)

    score(monitored, 5).press("ArrowRight")
    monitored.keyboard.press("Enter")

    expect(monitored.get_by_role("heading", level=1)).to_have_text(f"{DATASET} on {days_ago(4)}")
    expect(monitored.get_by_text("2 h 0 min")).to_be_visible()
    expect(card(monitored, "Checks").get_by_role("row", name=SCRIPT)).to_contain_text("failedZero value for M02")
    expect(card(monitored, "Timeline")).to_contain_text("status changed to loaded")


def test_a_short_delivery_says_what_it_lacks(monitored):
    score(monitored, 3).click()

    expect(monitored.get_by_text("Expected 2 total tenors, got 1")).to_be_visible()
    expect(card(monitored, "Counts").get_by_role("row", name="All")).to_contain_text("1 short")


def test_an_alert_is_closed_with_a_reason(monitored):
    alert = card(monitored, "Open alerts").get_by_role("row", name=SCRIPT)
    alert.get_by_role("button", name="Close").click()

    give_reason(monitored)

    expect(alert).to_have_count(0)
    score(monitored, 4).click()
    expect(card(monitored, "Alerts").get_by_role("row", name=SCRIPT)).to_contain_text("closed")


def test_a_well_source_is_scored_once_it_has_a_deadline(console):
    go(console, "Deliveries")
    console.get_by_role("row", name="permits.WELLS.HEADERS").get_by_role("button", name="Set a deadline").click()

    press(console, "Monitor it")

    expect(card(console, "Scores").get_by_role("link", name="permits.WELLS.HEADERS").first).to_be_visible()
