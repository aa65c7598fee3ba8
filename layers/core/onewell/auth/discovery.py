"""What an OpenID Connect issuer says about itself."""

import jwt

from onewell.core.json import Json

TIMEOUT_SECONDS = 5


def discover(issuer: str) -> Json:
    # This client fetches any JSON object, and follows no redirect, which could lead away from https.
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    return dict(jwt.PyJWKClient(url, cache_jwk_set=False, timeout=TIMEOUT_SECONDS).fetch_data())
