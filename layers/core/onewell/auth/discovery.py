"""OpenID Connect discovery."""

import jwt

from onewell.core.json import Json

TIMEOUT_SECONDS = 5


def discover(issuer: str) -> Json:
    """Fetch an issuer's configuration document, which is not validated here."""
    # This client fetches any JSON object, and follows no redirect, which could lead away from https.
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    return dict(jwt.PyJWKClient(url, cache_jwk_set=False, timeout=TIMEOUT_SECONDS).fetch_data())
