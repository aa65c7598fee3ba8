import pytest
from playwright.sync_api import expect

from tests.console.browser.steps import go, open_well, press, sign_in
from tests.console.sign_on import CLIENT


def test_the_printed_link_signs_every_tab_in_and_works_only_once(page, serve):
    link = serve()
    page.goto(link)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert "invitation" not in page.url

    second = page.context.new_page()
    second.goto(page.url)
    press(second, "Sign out")
    expect(second.get_by_label("API key")).to_be_visible()
    second.goto(link)

    expect(second.get_by_role("alert")).to_contain_text("this link has been used")


def test_a_wrong_key_is_refused_and_a_revoked_one_ends_the_visit(page, serve, onewell):
    link = serve()
    sign_in(page, link, "ow_wrong")
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    key = onewell("key", "create", "--role", "viewer").strip()
    sign_in(page, link, key)
    expect(page.get_by_text("206 golden wells")).to_be_visible()

    onewell("key", "revoke", key)
    go(page, "Review")

    expect(page.get_by_role("alert")).to_have_text("Your sign-in has ended.")


def test_a_viewer_is_offered_nothing_that_changes_data(page, serve, onewell):
    sign_in(page, serve(), onewell("key", "create", "--role", "viewer"))
    open_well(page, "33-053-99999")
    expect(page.get_by_role("button", name="Override")).to_have_count(0)
    expect(page.get_by_role("button", name="Split off")).to_have_count(0)

    go(page, "Review")
    expect(page.get_by_role("heading", name="Candidates")).to_be_visible()
    expect(page.get_by_role("button", name="Same")).to_have_count(0)

    go(page, "Rules and mappings")
    expect(page.get_by_role("textbox")).not_to_be_editable()


def test_a_key_for_two_partitions_chooses_between_them(page, serve, onewell):
    link = serve()
    sign_in(page, link, onewell("key", "create", "--role", "admin", "--partition", "main", "--partition", "other"))
    expect(page.get_by_text("206 golden wells")).to_be_visible()

    page.get_by_label("Partition").select_option("other")

    expect(page.get_by_role("heading", name="No wells yet")).to_be_visible()


@pytest.mark.parametrize("audience", [CLIENT, "https://api.example.com"])
def test_single_sign_on_returns_to_the_page_that_was_asked_for(page, serve, sign_on, audience):
    root = serve(**sign_on.environment(audience)).partition("#")[0]
    page.goto(f"{root}#/review")

    press(page, "Sign in with single sign-on")

    expect(page.get_by_text("2 open cases")).to_be_visible()
    expect(page.get_by_role("banner")).to_contain_text("user@example.com viewer")
    assert page.url.startswith(f"{root}#/review")


def test_an_issuers_refusal_and_a_reply_that_nobody_asked_for_sign_nobody_in(page, serve, sign_on):
    sign_on.refuses = True
    root = serve(empty=True, **sign_on.environment()).partition("#")[0]
    page.goto(root)
    press(page, "Sign in with single sign-on")
    expect(page.get_by_role("alert")).to_have_text("The issuer refused: access_denied")

    page.goto(f"{root}?code=1&state=2")

    expect(page.get_by_role("alert")).to_contain_text("not started here")


@pytest.mark.parametrize("path", ["/live", "/live/"])
def test_the_console_works_under_a_stage(page, serve, onewell, path):
    origin = serve().partition("/#")[0]

    def as_api_gateway(route):
        inside = route.request.url.removeprefix(f"{origin}/live")
        if inside == route.request.url:
            return route.abort()
        reply = route.fetch(url=origin + (inside or "/"))
        # The server is not told its stage as a Lambda is, which test_page.py covers.
        return route.fulfill(response=reply, body=reply.text().replace('="/console/', '="/live/console/'))

    page.route("**/*", as_api_gateway)
    sign_in(page, origin + path, onewell("key", "create", "--role", "viewer"))
    open_well(page, "33-053-99999")

    expect(page.get_by_role("heading", level=1)).to_have_text("Curlew 17-8H")
    page.unroute_all(behavior="ignoreErrors")


def test_signing_out_ends_the_links_key_and_every_tab(console):
    key = console.evaluate("localStorage.getItem('onewell.credential')")
    second = console.context.new_page()
    second.goto(console.url)

    press(second, "Sign out")

    expect(second.get_by_label("API key")).to_be_visible()
    expect(console.get_by_label("API key")).to_be_visible()
    caller = f"{console.url.partition('#')[0]}console/caller"
    assert console.request.get(caller, headers={"authorization": f"Bearer {key}"}).status == 401


def test_signing_out_ends_a_pasted_keys_tabs_even_one_that_was_away_but_keeps_the_key(page, serve, onewell):
    link, key = serve(empty=True), onewell("key", "create", "--role", "admin")
    root = link.partition("#")[0]
    watching, away = page.context.new_page(), page.context.new_page()
    for tab in (page, watching, away):
        sign_in(tab, link, key)
        expect(tab.get_by_role("button", name="Sign out")).to_be_visible()
    away.goto(f"{root}health")

    press(page, "Sign out")

    expect(watching.get_by_label("API key")).to_be_visible()
    away.goto(root)
    expect(away.get_by_label("API key")).to_be_visible()
    sign_in(away, link, key)
    expect(away.get_by_role("heading", name="No wells yet")).to_be_visible()


def test_after_a_sign_out_the_issuer_is_told_to_ask_for_credentials_again(page, serve, sign_on):
    asked = []
    page.on("request", lambda sent: "code_challenge=" in sent.url and asked.append("prompt=login" in sent.url))
    page.goto(serve(empty=True, **sign_on.environment()).partition("#")[0])

    press(page, "Sign in with single sign-on")
    press(page, "Sign out")
    press(page, "Sign in with single sign-on")

    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert asked == [False, True]
