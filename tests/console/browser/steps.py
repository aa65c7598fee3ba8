"""What a user does on any page."""

from playwright.sync_api import expect


def go(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_well(page, what):
    go(page, "Wells")
    page.get_by_label("Search").fill(what)
    expect(page.get_by_role("heading", name="1 match", exact=True)).to_be_visible()
    page.get_by_label("Search").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="History")).to_be_visible()


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title))


def row(page, label):
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=label, exact=True))


def give_reason(page, reason="checked"):
    page.get_by_label("Reason").fill(reason)
    page.keyboard.press("Enter")


def sign_in(page, link, key):
    page.goto(link.partition("#")[0])
    page.get_by_label("API key").fill(key.strip())
    page.keyboard.press("Enter")
