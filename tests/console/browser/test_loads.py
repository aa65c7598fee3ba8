import csv
import io

from playwright.sync_api import expect

from tests.console.browser.steps import card, go, open_well, press, row


def upload(page, text, source=""):
    go(page, "Loads")
    page.locator("[type=file]").set_input_files({"name": "<b>.csv", "mimeType": "text/csv", "buffer": text.encode()})
    page.get_by_role("textbox", name="Source").fill(source)
    press(page, "Upload and check")


def column(page, header):
    return page.get_by_role("combobox", name=header, exact=True)


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return list(csv.DictReader(io.StringIO(download.value.path().read_text())))


def test_a_file_is_loaded_with_the_columns_that_the_page_shows(console):
    upload(console, "API,Name,Driller,Status\n3305380001,PLOVER 1,Acme,Filed\nbroken\n", source="field office")
    expect(column(console, "Name")).to_have_value("WELL_NAME")
    column(console, "Driller").fill("WELL_NAME")
    press(console, "Check again")
    expect(console.get_by_role("alert")).to_contain_text("Both “Name” and “Driller”")
    column(console, "Driller").fill("current_operator")
    column(console, "Status").fill("")
    press(console, "Check again")
    expect(column(console, "Driller")).to_have_value("CURRENT_OPERATOR")
    console.reload()

    press(console, "Load 2 rows")

    expect(card(console, "<b>.csv")).to_contain_text("source field office")
    assert [(each["LINE"], each["ROW"]) for each in downloaded(console, "Download the rejected rows")] == [
        ("3", "broken")
    ]
    open_well(console, "plover")
    expect(row(console, "CURRENT_OPERATOR")).to_contain_text("Acme")
    expect(row(console, "STATUS")).to_have_count(0)

    go(console, "Loads")
    expect(console.get_by_role("row", name="<b>.csv")).to_contain_text("1 rejected")
    golden = downloaded(console, "Golden wells")
    assert len(golden) == 207
    assert "PLOVER 1" in {each["WELL_NAME"] for each in golden}


def test_a_file_with_no_known_header_is_loaded_once_its_columns_are_named(console):
    upload(console, "Bezeichnung,Tiefe\nPLOVER 1,900\n")
    expect(console.get_by_role("alert")).to_contain_text("no column is recognised")

    column(console, "Bezeichnung").fill("WELL_NAME")
    press(console, "Check again")
    press(console, "Load 1 row")

    console.get_by_role("link", name="See the wells").click()
    expect(console.get_by_text("207 golden wells, 1 without a position")).to_be_visible()


def test_a_well_headers_file_is_read_as_on_the_command_line(console, demo_folder):
    upload(console, (demo_folder / "examples" / "company.csv").read_text())

    press(console, "Load 200 rows")

    expect(card(console, "<b>.csv")).to_contain_text("Rows200Unchanged200Rejected0")


def test_a_whole_list_replaces_its_sources_wells(console):
    upload(console, "API,Well Name\n3305390003,TWIN BUTTE 7\n", source="permits")
    console.get_by_label("This is the whole list").check()

    press(console, "Load 1 row")

    expect(card(console, "<b>.csv")).to_contain_text("Deleted3")
