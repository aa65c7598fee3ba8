from playwright.sync_api import expect

from tests.console.browser.conftest import IMAGE, SCRIPT
from tests.console.browser.steps import card, give_reason, go, open_well, press, row


def test_a_golden_record_shows_who_won_why_and_how_far_apart_the_sources_are(console):
    open_well(console, "33-053-99999")

    status = row(console, "STATUS").get_by_role("cell")
    expect(status).to_contain_text(["SHUT IN", "Producing", "SHUT IN", "\N{EN DASH}"])
    expect(status.nth(1).get_by_role("img", name="differs")).to_be_visible()
    expect(status.nth(2).get_by_role("img", name="chosen")).to_be_visible()
    expect(status.first.get_by_title("data.FacilityStates[*]: regulator > company")).to_be_visible()
    expect(row(console, "WELL_NAME").get_by_role("img", name="written differently")).to_have_count(1)
    # 0.00047 degrees of latitude and 0.00041 of longitude, at 47.8 degrees north
    expect(card(console, "Positions").get_by_role("row", name="regulator")).to_contain_text("61 m")
    expect(card(console, "Made from 3 records")).to_contain_text("It agrees with regulator on identifier = 3305399999")

    console.get_by_label("Only disagreements").check()
    expect(row(console, "API10")).to_have_count(0)
    card(console, "Wellbores").get_by_role("link").click()
    expect(console.get_by_text("Golden wellbore")).to_be_visible()


def test_an_override_shows_in_the_values_and_the_history_until_it_is_undone(console):
    open_well(console, "W-0001")
    press(console, "Override SPUD_DATE")
    console.get_by_role("textbox", name="Value").fill("never")
    give_reason(console, "from the log")
    expect(console.get_by_role("dialog").get_by_role("alert")).to_contain_text("SPUD_DATE")

    console.get_by_role("textbox", name="Value").fill("2016-01-05")
    console.keyboard.press("Enter")

    expect(row(console, "SPUD_DATE")).to_contain_text("2016-01-05 overridden by")
    expect(card(console, "History")).to_contain_text("2016-07-06 → 2016-01-05")
    card(console, "Decisions").get_by_role("button", name="Undo").click()
    expect(row(console, "SPUD_DATE").get_by_role("cell").first).to_contain_text("2016-07-06")


def test_a_record_is_split_off_and_joined_again(console):
    open_well(console, "33-053-99999")
    press(console, "Split off C")
    give_reason(console)
    expect(card(console, "History")).to_contain_text("Left by vendor/33053999990000")
    expect(card(console, "Made from 2 records")).to_be_visible()

    console.locator("#toast").get_by_role("button", name="Undo").click()

    expect(card(console, "Made from 3 records")).to_be_visible()


def test_a_steward_joins_two_wells_that_no_rule_links(console):
    open_well(console, "3305390003")
    press(console, "Join with another")
    console.get_by_label("Name, alias or API number").fill("3305390001")
    console.get_by_role("radio", name=SCRIPT).check()
    give_reason(console)

    expect(console.get_by_role("columnheader", name="3305390001")).to_be_visible()
    expect(console.get_by_role("columnheader", name="3305390003")).to_be_visible()


def test_the_map_paints_a_well_where_it_is_and_its_name_stays_text(console):
    console.get_by_label("Search").fill("3305390001")
    expect(console.get_by_role("link", name=SCRIPT)).to_contain_text(IMAGE)
    area = console.get_by_role("region", name="Map of the wells").bounding_box()
    middle = (area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)
    console.mouse.move(*middle)
    expect(console.get_by_role("tooltip")).to_have_text("3 here")

    console.mouse.click(*middle)
    expect(console.locator(".leaflet-control-scale")).to_contain_text("100 m")
    console.mouse.move(middle[0] + 1, middle[1])
    expect(console.get_by_role("tooltip")).to_have_text(f"{SCRIPT} 1")
    console.wait_for_function(_IS_PAINTED, arg=middle)
    assert not console.evaluate(_IS_PAINTED, [middle[0] + 40, middle[1]])
    console.mouse.click(*middle)

    expect(console.get_by_role("heading", level=1)).to_have_text(f"{SCRIPT} 1")
    expect(row(console, "CURRENT_OPERATOR")).to_contain_text(IMAGE)
    expect(console.locator("main script, main img")).to_have_count(0)


_IS_PAINTED = """([x, y]) => [...document.querySelectorAll(".dots canvas")].some((canvas) => {
    const { left, top } = canvas.getBoundingClientRect();
    return canvas.getContext("2d").getImageData(x - left - 9, y - top - 9, 18, 18).data.some(Boolean);
})"""


def test_a_search_without_results_and_a_server_out_of_reach_both_say_so(console):
    console.get_by_label("Search").fill("no such lease")
    expect(console.get_by_role("heading", name="No well fits")).to_be_visible()

    console.context.set_offline(True)
    go(console, "Review")
    expect(console.get_by_role("alert")).to_contain_text("cannot be reached")
    console.context.set_offline(False)
    press(console, "Try again")

    expect(console.get_by_text("2 open cases")).to_be_visible()


def test_every_page_of_a_new_folder_says_what_to_do_next(page, serve):
    page.goto(serve(empty=True))
    for tab, title in {
        "Wells": "No wells yet",
        "Review": "Nothing to review",
        "Loads": "No loads yet",
        "Deliveries": "No datasets are monitored yet",
    }.items():
        go(page, tab)
        expect(page.get_by_role("heading", name=title)).to_be_visible()


def test_the_operators_base_map_is_shown_with_its_credit(page, serve, sign_on):
    tiles = f"{sign_on.url}/tiles"  # any other origin on loopback
    blank = '<svg xmlns="http://www.w3.org/2000/svg"/>'
    page.route(f"{tiles}/*/*/*", lambda route: route.fulfill(content_type="image/svg+xml", body=blank))

    page.goto(serve(ONEWELL_BASE_MAP=tiles + "/{z}/{x}/{y}", ONEWELL_BASE_MAP_CREDIT="© <b>Example</b>"))

    expect(page.locator("img.leaflet-tile-loaded").first).to_be_attached()
    expect(page.get_by_text("© <b>Example</b>")).to_be_visible()
