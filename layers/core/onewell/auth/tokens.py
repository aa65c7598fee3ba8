"""JSON Web Tokens from the one OpenID Connect issuer that the operator trusts."""

import re
import time
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import jwt

from onewell.auth.discovery import TIMEOUT_SECONDS, discover
from onewell.auth.principal import Principal, Role
from onewell.core.errors import Invalid, Unauthenticated, Unavailable
from onewell.core.json import Json
from onewell.osdu.acl import parse_partition

_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_LONGEST_TOKEN = 16 * 1024

_CLOCK_SKEW_SECONDS = 30
_KEY_CACHE_SECONDS = 300
_BETWEEN_FETCHES_SECONDS = 10

# The library's own messages may quote the token.
_PROBLEMS = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidAudienceError: "is for another audience",
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.MissingRequiredClaimError: "lacks one of the claims iss, aud, exp and sub",
}


def authenticate(token: str, issuer: str, audience: str) -> Principal:
    """Verify a token and return its caller, or raise `Unauthenticated`."""
    if len(token) > _LONGEST_TOKEN:
        raise Unauthenticated(f"the token is longer than {_LONGEST_TOKEN:,} characters")
    try:
        claims = jwt.decode(
            token,
            _signing_keys(issuer).get_signing_key_from_jwt(token),
            _ALGORITHMS,
            options={"require": ["exp", "sub"]},
            audience=audience,
            issuer=issuer,
            leeway=_CLOCK_SKEW_SECONDS,
        )
    except jwt.PyJWTError as error:
        raise Unauthenticated(f"the token {_PROBLEMS.get(type(error), 'is not one that the issuer signed')}") from None
    return _principal_from_claims(claims)


def _principal_from_claims(claims: Json) -> Principal:
    """Read the caller's role, partitions and groups from a token's claims.

    There are no defaults. Issuers leave an empty claim out, so a default would reward losing one's last group.
    """
    roles = [Role[name] for name in _claim_values(claims, "onewell_role") if name in Role.__members__]
    if not roles:
        raise Unauthenticated(f"the token's claim onewell_role names none of {', '.join(Role.__members__)}")
    try:
        partitions = tuple(map(parse_partition, _claim_values(claims, "onewell_partitions")))
    except Invalid as error:
        raise Unauthenticated(f"in the token's claim onewell_partitions, {error.detail}") from None
    if not partitions:
        raise Unauthenticated("the token's claim onewell_partitions names no partition")
    # Some issuers let users type any address, and it would then stand on their decisions.
    email = claims.get("email") if claims.get("email_verified") not in (False, "false") else None
    name = email if email and isinstance(email, str) else claims["sub"]
    return Principal(name, max(roles), partitions, frozenset(_claim_values(claims, "onewell_groups")))


def _claim_values(claims: Json, claim: str) -> list[str]:
    """Read a claim that is an array or, for issuers that can only add text, names parted by spaces or commas."""
    value = claims.get(claim)
    names = re.split(r"[\s,]+", value) if isinstance(value, str) else value if isinstance(value, list) else []
    return list(dict.fromkeys(name.lower() for name in names if name and isinstance(name, str)))


class _SigningKeys(jwt.PyJWKClient):
    """An issuer's key set, found by discovery.

    The library spaces out the fetches that succeed, and this class those that fail.
    """

    def __init__(self, issuer: str) -> None:
        super().__init__(
            _require_https(issuer),
            lifespan=_KEY_CACHE_SECONDS,
            timeout=TIMEOUT_SECONDS,
            cooldown_duration=_BETWEEN_FETCHES_SECONDS,
        )
        self._issuer = issuer
        self._failure: tuple[float, str] = (0, "")

    def fetch_data(self) -> Any:
        until, problem = self._failure
        if time.monotonic() >= until:
            try:
                self.uri = self._discover()
                return super().fetch_data()
            except (jwt.PyJWTError, Unavailable, OSError, ValueError) as error:
                problem = f"the keys of the issuer {self._issuer} cannot be read: {error}"
                self._failure = (time.monotonic() + _BETWEEN_FETCHES_SECONDS, problem)
        raise Unavailable(problem)

    def _discover(self) -> str:
        configuration = discover(self._issuer)
        if configuration.get("issuer") != self._issuer:
            raise Unavailable(f"it calls itself {configuration.get('issuer')!r}, as ONEWELL_OIDC_ISSUER must")
        return _require_https(str(configuration.get("jwks_uri")))


_signing_keys = cache(_SigningKeys)


def _require_https(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK):
        return url
    raise Unavailable(f"an OpenID Connect issuer must use https, and {url} does not")
