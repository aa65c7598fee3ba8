import json

from playwright.sync_api import expect

from onewell.cli.demo.sample_wells import CASES
from tests.console.browser.conftest import SCRIPT
from tests.console.browser.steps import card, go, row


def decide(page, key, *typed):
    page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_be_visible()
    for text in typed:
        page.keyboard.type(text)
        page.keyboard.press("Enter" if text is typed[-1] else "Tab")


def showing(page):
    expect(page.get_by_role("heading", name="Candidates")).to_be_visible()
    return page.locator(".stage h1").inner_text()


def test_cases_are_compared_settled_and_reopened_from_the_keyboard(console, onewell):
    go(console, "Review")
    first = showing(console)
    console.keyboard.press("j")
    assert {first, showing(console)} == {f"{SCRIPT} 1", "TWIN BUTTE 7"}
    console.keyboard.press("k")
    assert showing(console) == first
    expect(row(console, "Distance").get_by_role("cell")).to_have_text(["", "56 m", "56 m"])
    expect(card(console, "What the rules found")).to_contain_text("another record fits as well")

    console.get_by_role("radio", name="Candidate 1").click()
    console.keyboard.press("2")
    chosen = row(console, "API10").get_by_role("cell").last.inner_text()
    decide(console, "s", "the permit says so")
    expect(console.get_by_text("1 open case")).to_be_visible()
    well = json.loads(onewell("explain", chosen, "--json"))["results"][0]
    assert [each["source"] for each in well["contributors"]] == ["permits", "survey"]

    assert showing(console) != first
    decide(console, "d", "drilled later")
    expect(console.get_by_role("heading", name="Nothing to review")).to_be_visible()
    console.keyboard.press("u")
    expect(console.get_by_text("1 open case")).to_be_visible()

    console.get_by_role("link", name="Decisions").click()
    expect(console.get_by_role("row")).to_contain_text(["Reason", "the permit says so"])
    expect(console.get_by_role("row")).to_have_count(2 + CASES)


def test_a_value_is_overridden_from_the_keyboard(console, onewell):
    go(console, "Review")
    showing(console)

    decide(console, "o", "RENAMED 1", "on the sign")

    expect(console.locator("#toast")).to_contain_text("Overridden.")
    assert "RENAMED 1" in onewell("export")
