import base64
import json
import time

import pytest

from onewell.api.authorizer import authorize
from tests.auth.issuer import AUDIENCE, DISCOVERY, new_key, running_issuer, signed
from tests.support.platform import raw

MAPPINGS = "/api/mapping/v1/mappings"


@pytest.fixture
def issuer(monkeypatch):
    with running_issuer() as running:
        monkeypatch.setenv("ONEWELL_OIDC_ISSUER", running.url)
        monkeypatch.setenv("ONEWELL_OIDC_AUDIENCE", AUDIENCE)
        yield running


@pytest.fixture
def wait(monkeypatch):
    def skip(seconds):
        earlier = time.monotonic
        monkeypatch.setattr(time, "monotonic", lambda: earlier() + seconds)

    return skip


@pytest.fixture
def ask(platform):
    return lambda token: platform.http("GET", MAPPINGS, key=token)


def holder(platform, token):
    return json.loads(authorize(platform.backend, {"Authorization": f"Bearer {token}"})["principal"])


@pytest.mark.parametrize("backend", ["platform", "stack"])
def test_a_token_carries_an_email_a_role_partitions_and_groups(request, backend):
    client, issuer = map(request.getfixturevalue, (backend, "issuer"))  # A stack sets the environment, so it is first.
    records, editor = "/api/storage/v2/records", issuer.token(onewell_role="editor")

    assert client.http("PUT", records, [raw("w1", name="A")], issuer.token()).status == 403
    assert client.http("PUT", records, [raw("w1", name="A")], editor).status == 201
    assert client.http("GET", f"{records}/main:well:w1", key=editor).body["createUser"] == "user@example.com"
    for outsider in (issuer.token(onewell_groups=None), issuer.token(onewell_partitions="other")):
        assert client.http("GET", f"{records}/main:well:w1", key=outsider).status == 403
    assert client.http("GET", MAPPINGS).status == 200  # a key still works


def test_claims_may_be_arrays_or_text_and_the_highest_role_counts(platform, issuer):
    issuer.rotate("RS256")
    arrays = issuer.token(onewell_role=["viewer", "Steward", "pilot", 7], onewell_partitions=["a", "B"])
    text = issuer.token(
        onewell_role="steward viewer",
        onewell_partitions="a, b",
        onewell_groups=",".join(issuer.claims()["onewell_groups"]),
    )

    assert holder(platform, arrays) == holder(platform, text)
    assert (holder(platform, text)["role"], holder(platform, text)["partitions"]) == ("steward", ["a", "b"])


@pytest.mark.parametrize(
    "claims", [{"email": None}, {"email": 7}, {"email_verified": False}, {"email_verified": "false"}]
)
def test_without_a_trustworthy_email_the_subject_is_recorded(platform, issuer, claims):
    assert holder(platform, issuer.token(**claims))["email"] == "user-1"


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        ({"exp": 1_000_000}, "has expired"),
        ({"nbf": 2**40}, "not valid yet"),
        ({"aud": "another"}, "another audience"),
        ({"iss": "http://127.0.0.1/another"}, "another issuer"),
        *(({name: None}, "lacks one of the claims") for name in ("exp", "aud", "iss", "sub")),
        *(({"onewell_role": role}, "onewell_role names none") for role in (None, "", "root", {"admin": 1}, 4)),
        ({"onewell_role": None, "custom:onewell_role": "admin"}, "onewell_role names none"),
        ({"onewell_partitions": None}, "names no partition"),
        ({"onewell_partitions": ["main|record"]}, "not a partition name"),
    ],
)
def test_a_token_with_a_wrong_claim_gets_nothing(ask, issuer, claims, message):
    answer = ask(issuer.token(**claims))

    assert answer.status == 401
    assert message in answer.body["message"]


def test_only_the_issuers_private_key_can_sign(ask, issuer):
    claims, named, secret = issuer.claims(), {"kid": issuer.key_id}, b"s" * 32
    issuer.pages["/keys"]["keys"].append({"kty": "oct", "kid": "shared", "k": _segment(secret)})
    header, _, signature = issuer.token().split(".")
    forged = [
        signed(claims, None, "none", **named),
        signed(claims, secret, "HS256", **named),
        signed(claims, secret, "HS256", kid="shared"),
        signed(claims, new_key("ES256"), "ES256", **named),
        signed(claims, new_key("RS256"), "RS256", **named),
        signed(claims, issuer.key, "ES256"),
        f"{header}.{issuer.token(onewell_role='admin').split('.')[1]}.{signature}",
        *("..", "a.b.c", "é.é.é", "a.b." + "c" * 20_000),
        *(f"{_segment(text)}.e30." for text in (b"[" * 10_000, b'{"kid": []}', b"\xff", b"[]")),
        f"{header}.{_segment(b'[' * 10_000)}.{signature}",
        f"{_segment(json.dumps({**named, 'alg': []}).encode())}.e30.",
    ]

    assert [ask(token).status for token in forged] == [401] * len(forged)
    assert ask(issuer.token()).status == 200


def _segment(content):
    return base64.urlsafe_b64encode(content).decode().rstrip("=")


@pytest.mark.parametrize("unset", ["ONEWELL_OIDC_ISSUER", "ONEWELL_OIDC_AUDIENCE"])
def test_tokens_are_off_unless_both_settings_are_made(ask, issuer, monkeypatch, unset):
    monkeypatch.setenv(unset, "")

    assert (ask(issuer.token()).status, issuer.requests) == (401, [])


def test_a_new_key_works_within_ten_seconds_and_a_withdrawn_one_stops_within_five_minutes(ask, issuer, wait):
    first = issuer.token()
    assert ask(first).status == 200

    issuer.rotate()
    wait(10)
    assert (ask(issuer.token()).status, ask(first).status) == (200, 200)

    issuer.rotate(keeping_old=False)
    wait(300)
    assert (ask(first).status, ask(issuer.token()).status) == (401, 200)


def test_unknown_key_ids_do_not_hammer_the_issuer_even_while_it_is_down(ask, issuer, wait):
    assert {ask(issuer.token(key_id=f"unknown-{number}")).status for number in range(20)} == {401}
    assert issuer.requests == [DISCOVERY, "/keys"]

    pages, issuer.pages = issuer.pages, {}
    wait(10)
    assert {ask(issuer.token(key_id=f"unknown-{number}")).status for number in range(20)} == {503}
    assert (ask(issuer.token()).status, len(issuer.requests)) == (200, 3)

    issuer.pages = pages
    issuer.rotate()
    wait(10)
    assert ask(issuer.token()).status == 200


@pytest.mark.parametrize(
    ("configuration", "message"),
    [({"issuer": "another"}, "calls itself 'another'"), ({"jwks_uri": None}, "must use https")],
)
def test_a_wrong_discovery_document_is_not_followed(ask, issuer, configuration, message):
    issuer.pages[DISCOVERY] |= configuration

    answer = ask(issuer.token())

    assert (answer.status, issuer.requests) == (503, [DISCOVERY])
    assert message in answer.body["message"]


def test_plain_http_is_for_loopback_only(ask, issuer, monkeypatch):
    monkeypatch.setattr("onewell.auth.tokens._LOOPBACK", ())  # the issuer now counts as a distant one

    answer = ask(issuer.token())

    assert (answer.status, issuer.requests) == (503, [])
    assert "must use https" in answer.body["message"]
