"""Renders the console's one page, with its settings and its content security policy."""

import html
import re
from collections.abc import Mapping
from functools import cache
from string import Template
from typing import NamedTuple

import orjson

from onewell.console import assets
from onewell.core.errors import Invalid, OnewellError, Unavailable
from onewell.core.json import Json
from onewell.wells.columns import SHOWN_COLUMNS

_ORIGIN = re.compile(r"(https://(?:\{s\}\.)?[\w.-]+|http://(?:127\.0\.0\.1|localhost))(:\d+)?(?=/|$)", re.ASCII)


class Page(NamedTuple):
    text: str
    policy: str


def render(environment: Mapping[str, str], prefix: str) -> Page:
    """Render the page. `prefix` is the path that the API is under, such as API Gateway's stage."""
    settings: Json = {"columns": SHOWN_COLUMNS}
    images, connections = ["'self'"], ["'self'"]
    if tiles := environment.get("ONEWELL_BASE_MAP"):
        settings["baseMap"] = {"tiles": tiles, "credit": environment.get("ONEWELL_BASE_MAP_CREDIT", "")}
        images += [_origin(tiles, "ONEWELL_BASE_MAP"), "data:"]  # Leaflet cancels a tile by giving it an empty image
    if uploads := environment.get("ONEWELL_UPLOAD_ORIGIN"):
        connections.append(_origin(uploads, "ONEWELL_UPLOAD_ORIGIN"))
    issuer, audience, client = (environment.get(f"ONEWELL_OIDC_{name}") for name in ("ISSUER", "AUDIENCE", "CLIENT_ID"))
    if issuer and audience and client:
        try:
            settings["oidc"] = {"client": client, "audience": audience, **_endpoints(issuer)}
            connections.append(_origin(settings["oidc"]["token"], "token_endpoint"))
        except OnewellError as error:
            settings["oidc"] = {"problem": str(error)}  # keys must work all the same
    text = Template((assets.STATIC / "index.html").read_text("utf-8")).substitute(
        assets=html.escape(prefix + assets.folder()), settings=html.escape(orjson.dumps(settings).decode())
    )
    return Page(
        text,
        f"default-src 'none'; script-src 'self'; style-src 'self'; img-src {' '.join(images)}; "
        f"connect-src {' '.join(connections)}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    )


def _origin(url: str, setting: str) -> str:
    """Return a URL's origin, as a content security policy names it."""
    if not (match := _ORIGIN.match(url)):
        raise Invalid(setting, f"{url[:200]!r} is not an https address")
    return match[0].replace("{s}", "*")


@cache
def _endpoints(issuer: str) -> dict[str, str]:
    """Discover the issuer's endpoints. The browser cannot, as the policy must name the host that gives out tokens."""
    import jwt  # Without an issuer, the page does without the cryptography library.

    from onewell.auth.discovery import discover

    _origin(issuer, "ONEWELL_OIDC_ISSUER")
    try:
        configuration = discover(issuer)
    except (jwt.PyJWTError, OSError, ValueError) as error:
        raise Unavailable(f"the issuer {issuer} cannot be reached") from error
    endpoints = {name: str(configuration.get(f"{name}_endpoint")) for name in ("authorization", "token")}
    for name, endpoint in endpoints.items():
        _origin(endpoint, f"{name}_endpoint")
    return endpoints
