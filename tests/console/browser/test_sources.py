import json

from playwright.sync_api import expect

from tests.console.browser.steps import go, press

LICENSED = "data.licensed@main.onewell.local"


def test_a_source_is_restricted_and_stays_so_when_its_document_leaves_the_acl_out(console):
    def apply(**fields):
        console.get_by_role("textbox").fill(json.dumps({"source": "permits", **fields}))
        press(console, "Apply")
        console.get_by_role("dialog").get_by_role("button", name="Apply").click()

    go(console, "Sources")
    console.get_by_role("link", name="permits", exact=True).click()
    apply(acl={"viewers": [LICENSED], "owners": [LICENSED]})
    expect(console.get_by_text("Changed acl from the default to")).to_be_visible()
    apply(depthUnit="metres")

    expect(console.get_by_text('Changed depthUnit from the default to "metres"')).to_be_visible()
    assert LICENSED in console.get_by_role("textbox").input_value()
    go(console, "Sources")
    expect(console.get_by_role("row").filter(has_text="permits")).to_contain_text("data.licensed")
