import json

import pytest
from playwright.sync_api import expect

from tests.console.browser.steps import card, go, open_well, press, row


def open_document(page, title, name):
    go(page, "Rules and mappings")
    page.get_by_role("list", name=title).get_by_role("link", name=name).first.click()
    return page.get_by_role("textbox", name=title)


def replace(editor, old, new):
    """Change the text as a paste does. `fill` types each line, which is slow for a long document."""
    paste = "(area, text) => { area.value = text; area.dispatchEvent(new Event('input')); }"
    editor.evaluate(paste, editor.input_value().replace(old, new, 1))


@pytest.mark.parametrize(
    ("old", "new", "button", "message"),
    [
        ('"wellDigits"', '"wellDigit"', "Preview", "normalize"),
        ('"withinMetres": 150', '"withinMeters": 150', "Apply", "did you mean 'withinMetres'"),
        ('"priority": 1', '"priority": one', "Preview", "not JSON"),
        ('"priority": 1', '"priority": 1 2', "Preview", "not JSON"),
    ],
)
def test_an_error_is_shown_at_its_line(console, old, new, button, message):
    editor = open_document(console, "Match rules", "Well well-headers")
    line = editor.input_value().partition(old)[0].count("\n") + 1
    replace(editor, old, new)

    press(console, button)
    if button == "Apply":
        console.get_by_role("dialog").get_by_role("button", name="Apply").click()

    expect(console.get_by_role("alert")).to_contain_text(f"Line {line}, ")
    expect(console.get_by_role("alert")).to_contain_text(message)
    expect(editor).to_be_focused()


def test_a_preview_names_what_would_join_and_split_and_saves_nothing(console, onewell):
    before = onewell("export")
    editor = open_document(console, "Match rules", "Well well-headers")
    by_name = [{"priority": 1, "matchKeys": [{"matchKey": "data.FacilityName"}]}]
    editor.fill(
        json.dumps({"kind": "osdu:wks:master-data--Well:1.*.*", "source": "well-headers", "matchRules": by_name})
    )

    press(console, "Preview")

    preview = card(console, "Preview")
    expect(preview.locator("details", has_text="Joins")).to_contain_text("TWIN BUTTE 7 survey/S2")
    expect(preview.locator("details", has_text="Splits")).to_contain_text("vendor/")
    assert onewell("export") == before


def test_applied_merge_rules_change_the_golden_records_and_a_draft_outlives_a_reload(console):
    editor = open_document(console, "Merge rules", "Well")
    replace(editor, '["company", "regulator", "vendor"]', '["vendor", "company"]')
    console.reload()
    expect(console.get_by_text("Not applied")).to_be_visible()

    press(console, "Apply")
    console.get_by_role("dialog").get_by_role("button", name="Apply").click()

    expect(console.get_by_text("golden records changed")).to_be_visible()
    expect(console.get_by_text("Not applied")).to_have_count(0)
    open_well(console, "33-053-99999")
    expect(row(console, "WELL_NAME").get_by_role("cell").first).to_contain_text("#17-8H CURLEW")


def test_a_mapping_is_tried_on_a_typed_and_on_a_stored_record(console):
    go(console, "Rules and mappings")
    console.get_by_role("link", name="New: Mappings").click()
    console.get_by_role("textbox", name="Record").fill('{"data": {"name": "<b>1", "depth": 5}}')
    press(console, "Try the mapping")
    expect(card(console, "Try it")).to_contain_text('"FacilityName": "<b>1"')
    expect(card(console, "Try it").get_by_role("code")).to_have_text("data.depth")

    replace(console.get_by_role("textbox", name="Mappings"), "COPY", "COPPY")
    press(console, "Try the mapping")
    expect(console.get_by_role("alert")).to_contain_text("Line 9, mappings[0].operations[0].type")

    open_document(console, "Mappings", "Wellbore")
    expect(console.get_by_role("heading", level=1)).to_contain_text("Wellbore")
    press(console, "Use a stored record")
    expect(console.get_by_role("textbox", name="Record")).to_contain_text("delivered")
    press(console, "Try the mapping")
    expect(card(console, "Try it")).to_contain_text('"WellID": "main:master-data--Well:')
