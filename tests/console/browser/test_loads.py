import csv
import io

from playwright.sync_api import expect

from tests.console.browser.steps import card, go, open_well, press, row
from tests.support.files import shapefile_set, workbook


def upload(page, text, source=""):
    upload_files(page, {"<b>.csv": text.encode()}, source)


def upload_files(page, files, source=""):
    go(page, "Loads")
    chosen = [{"name": name, "mimeType": "application/octet-stream", "buffer": files[name]} for name in files]
    page.locator("[type=file]").set_input_files(chosen)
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

    press(console, "Load 199 rows")

    expect(card(console, "<b>.csv")).to_contain_text("Rows199Unchanged199Rejected0")


def test_a_whole_list_replaces_its_sources_wells(console):
    upload(console, "API,Well Name\n3305390003,TWIN BUTTE 7\n", source="permits")
    console.get_by_label("This is the whole list").check()

    press(console, "Load 1 row")

    expect(card(console, "<b>.csv")).to_contain_text("Deleted3")


def column_row(page, header):
    return card(page, "Columns").get_by_role("row").filter(has=column(page, header))


def test_a_check_shows_samples_reasons_and_what_would_be_rejected(console):
    upload(console, "Register\nGovt Ref,Well Name,TD\n3305380001,<i>PLOVER 1,deep\n3305380002,PLOVER 2,900\n1,2,3,4\n")

    expect(column_row(console, "Well Name")).to_contain_text("<i>PLOVER 1")
    expect(column_row(console, "Govt Ref")).to_contain_text("API numbers")
    foretold = card(console, "What it would do")
    for text in ("Rows3New2Rejected1", "the row has 4 fields", "not a number", "passed over as a title"):
        expect(foretold).to_contain_text(text)


def test_the_sheet_and_the_header_row_are_chosen_and_outlast_a_reload(console):
    wells = [["API", "Well Name"], ["3305380001", "PLOVER 1"]]
    later = [*wells, [], ["Ref", "Hole", "Rig"], ["3305380002", "PLOVER 2", "R1"], ["3305380003", "PLOVER 3", "R2"]]
    upload_files(console, {"book.xlsx": workbook(north=wells, south=later)})
    expect(console.get_by_role("alert")).to_contain_text("could each hold the wells; you can choose below")

    console.get_by_label("Sheet").select_option("south")
    console.get_by_text("The header is line 1").click()
    press(console, "Use line 4 as the header")
    column(console, "Hole").fill("WELL_NAME")
    console.get_by_label("Dates").select_option("DMY")
    console.reload()

    expect(console.get_by_label("Sheet")).to_have_value("south")
    expect(console.get_by_label("Dates")).to_have_value("DMY")
    press(console, "Load 2 rows")
    expect(card(console, "book.xlsx")).to_contain_text("New2")
    open_well(console, "plover 3")


def test_the_second_of_two_columns_with_one_name_is_chosen_and_a_users_own_is_kept(console):
    upload(console, "API,Well Name,Party,Party,Cost Center\n3305380001,PLOVER 1,First Oil,Second Oil,CC-17\n")

    column(console, "Party").fill("")
    column(console, "Party (column 4)").fill("CURRENT_OPERATOR")
    console.get_by_label("Keep Cost Center").check()
    press(console, "Check again")
    expect(column_row(console, "Cost Center")).to_contain_text("You kept it")
    press(console, "Load 1 row")

    expect(card(console, "<b>.csv")).to_contain_text("New1")
    go(console, "Loads")
    [well] = [each for each in downloaded(console, "Golden wells") if each["WELL_NAME"] == "PLOVER 1"]
    assert (well["CURRENT_OPERATOR"], well["COST_CENTER"]) == ("Second Oil", "CC-17")


def test_a_shapefiles_files_are_chosen_together(console):
    files = shapefile_set(["API", "WELL_NAME"], [["3305380001", "PLOVER 1"]], [(-103.25, 47.75)], name="brønn")
    upload_files(console, {**files, "other.csv": b"API"})
    expect(console.get_by_role("alert")).to_contain_text("the files of one shapefile")

    upload_files(console, {**files, "brønn.shp.xml": b"<a/>"})

    expect(column_row(console, "LATITUDE")).to_contain_text("47.75")
    press(console, "Load 1 row")
    expect(card(console, "brønn.shp")).to_contain_text("New1")


def test_a_held_load_shows_its_numbers_and_is_discarded_or_approved(console):
    wells = [f"33053800{number},PLOVER {number}\n" for number in range(10, 40)]
    upload(console, "API,Well Name\n" + "".join(wells), source="office")
    press(console, "Load 30 rows")
    expect(card(console, "<b>.csv")).to_contain_text("New30")

    def load_a_short_list():
        upload(console, "API,Well Name\n" + wells[0], source="office")
        console.get_by_label("This is the whole list").check()
        press(console, "Load 1 row")
        expect(card(console, "This load is held")).to_contain_text("Wells now30Would be deleted29")

    load_a_short_list()
    press(console, "Discard")
    expect(console.get_by_text("This load was discarded")).to_be_visible()

    load_a_short_list()
    go(console, "Loads")
    press(console, "Approve")
    expect(console.get_by_role("dialog")).to_contain_text("would delete 29")
    console.get_by_role("dialog").get_by_role("button", name="Approve").click()
    expect(console.get_by_role("button", name="Discard")).to_have_count(0)
    console.get_by_role("link", name="<b>.csv").first.click()
    expect(card(console, "<b>.csv")).to_contain_text("Deleted29")
