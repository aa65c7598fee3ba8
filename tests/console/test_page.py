"""What answers without a credential."""

import html
import json
import posixpath
import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from onewell.api.routes import console
from onewell.auth.api_keys import WORKING_DAY, ApiKeys
from onewell.console.assets import STATIC, folder
from onewell.core.errors import Unauthenticated
from tests.support.template import functions, module_of, sample_event


def fetch(platform, path="/", method="GET", headers=None, **environment):
    event = {"httpMethod": method, "path": path, "headers": headers, "requestContext": {}}
    assert console.is_open(method, path)
    return console.answer_open(replace(platform.backend, environment=environment), event)


def policy_of(page):
    [policy] = page["multiValueHeaders"]["Content-Security-Policy"]
    return {name: sources for name, *sources in map(str.split, policy.split(";"))}


def settings_of(page):
    return json.loads(html.unescape(re.search(r'data-settings="([^"]*)"', page["body"])[1]))


def test_by_default_the_page_may_use_nothing_but_its_own_origin(platform):
    policy = policy_of(fetch(platform))

    assert policy["default-src"] == policy["frame-ancestors"] == ["'none'"]
    assert {source for sources in policy.values() for source in sources} == {"'none'", "'self'"}


def test_the_policy_names_the_hosts_that_the_operator_set(platform, sign_on):
    page = fetch(
        platform,
        ONEWELL_BASE_MAP="https://{s}.tiles.example.com/{z}/{x}/{y}.png",
        ONEWELL_BASE_MAP_CREDIT='"><script>',
        ONEWELL_UPLOAD_ORIGIN="https://bucket.example.com",
        **sign_on.environment(),
    )

    assert policy_of(page)["img-src"] == ["'self'", "https://*.tiles.example.com", "data:"]
    assert policy_of(page)["connect-src"] == ["'self'", "https://bucket.example.com", sign_on.url]
    assert settings_of(page)["baseMap"]["credit"] == '"><script>'


@pytest.mark.parametrize("tiles", ["http://tiles.example.com/{z}", "https://example.com;script-src */{z}", "tiles"])
def test_a_base_map_that_is_no_https_address_is_refused_by_name(platform, tiles):
    assert "ONEWELL_BASE_MAP" in json.loads(fetch(platform, ONEWELL_BASE_MAP=tiles)["body"])["message"]


def test_an_issuer_that_is_down_leaves_signing_in_with_a_key(platform, sign_on):
    environment = sign_on.environment()
    environment["ONEWELL_OIDC_ISSUER"] += "/elsewhere"

    page = fetch(platform, **environment)

    assert page["statusCode"] == 200
    assert "cannot be reached" in settings_of(page)["oidc"]["problem"]


def test_every_file_that_the_page_leads_to_is_served_and_none_is_unused(platform):
    waiting, seen = set(re.findall(r'(?:src|href)="([^"]+)"', fetch(platform)["body"])), set()
    while waiting:
        seen.add(path := waiting.pop())
        reply = fetch(platform, path)
        assert reply["statusCode"] == 200, path
        imported = re.findall(r'^import .* from "(.+)";$', reply["body"], re.MULTILINE)
        waiting |= {posixpath.normpath(f"{path}/../{each}") for each in imported} - seen

    assert seen >= {folder() + path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.js")}


@pytest.mark.parametrize("name", ["../page.py", "index.html", "", "../000000000000/app.js"])
def test_no_other_file_is_served(platform, name):
    assert fetch(platform, folder() + name)["statusCode"] == 404


def test_no_script_turns_text_into_markup():
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|bindPopup|bindTooltip")

    assert [path.name for path in STATIC.rglob("*.js") if sinks.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("asked", ["/live", "/live/"])
def test_the_lambda_puts_its_stage_in_front_of_the_files(stack, asked):
    event = sample_event("api-console")
    event["requestContext"]["path"] = asked

    page = module_of(functions()["ConsoleFunction"]).handler(event, None)

    assert f'src="/live{folder()}app.js"' in page["body"]


def test_an_invitation_gives_one_key_for_an_admin_of_the_servers_partition(platform):
    backend = replace(platform.backend, environment={"ONEWELL_PARTITION": "north", "USER": "steward"})
    headers = {"invitation": console.invitation(backend).removeprefix("/#invitation=")}

    first, second = (fetch(platform, "/console/invitation", "POST", headers) for _ in range(2))

    caller = platform.http("GET", "/console/caller", key=json.loads(first["body"])["key"]).body
    assert (caller["email"], caller["role"], caller["partitions"]) == ("steward", "admin", ["north"])
    assert second["statusCode"] == 401


@pytest.mark.parametrize(("method", "path"), [("POST", "/console/invitation"), ("GET", "/console/caller")])
def test_without_a_secret_nobody_is_signed_in(platform, method, path):
    console.invitation(platform.backend)

    assert fetch(platform, path, method)["statusCode"] == 401


def test_an_invitation_and_its_key_expire(platform):
    keys = ApiKeys(platform.backend)
    unused, key = keys.invite("main", "steward"), keys.redeem(keys.invite("main", "steward"))
    assert keys.authenticate(key).email == "steward"

    later = ApiKeys(replace(platform.backend, clock=lambda: datetime.now(UTC) + WORKING_DAY))

    assert later.all() == []
    with pytest.raises(Unauthenticated):
        later.authenticate(key)
    with pytest.raises(Unauthenticated):
        later.redeem(unused)
