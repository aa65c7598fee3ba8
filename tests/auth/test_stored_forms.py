"""The literal JSON of callers, API keys and invitations."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from onewell.auth.api_keys import ApiKeys
from onewell.auth.principal import Principal, Role
from onewell.storage.documents import Documents

NOW = datetime(2100, 1, 1, tzinfo=UTC)


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize(
    ("caller", "stored"),
    [
        (
            Principal("a@example.com", Role.steward, ("main", "other"), frozenset({"y", "x"})),
            {"email": "a@example.com", "role": "steward", "partitions": ["main", "other"], "groups": ["x", "y"]},
        ),
        (
            Principal.operator("main", "dana"),
            {"email": "dana", "role": "admin", "partitions": ["main"], "groups": [], "operator": True},
        ),
    ],
)
def test_a_caller_keeps_its_stored_form(caller, stored):
    assert (caller.to_json(), Principal.from_json(stored)) == (stored, caller)


def test_an_invitation_and_its_key_keep_their_stored_forms(platform):
    keys, documents = ApiKeys(replace(platform.backend, clock=lambda: NOW)), Documents(platform.backend, "")
    expires = NOW.timestamp() + 12 * 3600

    secret = keys.invite("main", "dana")
    invitation = documents.get("invitations", sha256(secret)).value
    key = keys.redeem(secret)

    assert invitation == {"partition": "main", "email": "dana", "expires": expires}
    assert documents.get("keys", key.split("_")[1]).value == {
        "hash": sha256(key),
        "created": "2100-01-01T00:00:00+00:00",
        "email": "dana",
        "role": "admin",
        "partitions": ["main"],
        "groups": ["data.default.owners@main.onewell.local", "data.default.viewers@main.onewell.local"],
        "expires": expires,
    }
