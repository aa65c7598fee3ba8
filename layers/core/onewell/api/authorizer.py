"""Checks a request's credential, for API Gateway and for the local server."""

import base64
from collections.abc import Mapping

import orjson

from onewell.auth.api_keys import ApiKeys
from onewell.auth.principal import Principal
from onewell.core.json import Json
from onewell.storage.ports import Backend


def authorize(backend: Backend, headers: Mapping[str, str]) -> dict[str, str]:
    """Authenticate a request, and return its `requestContext.authorizer`. Raises `Unauthenticated`."""
    return authorizer_context(
        _authenticate(backend, _credential({name.lower(): value for name, value in headers.items()}))
    )


def _authenticate(backend: Backend, credential: str) -> Principal:
    issuer, audience = (backend.environment.get(f"ONEWELL_OIDC_{name}") for name in ("ISSUER", "AUDIENCE"))
    if issuer and audience and credential.count(".") == 2:
        from onewell.auth import tokens  # A key does without the cryptography library.

        return tokens.authenticate(credential, issuer, audience)
    return ApiKeys(backend).authenticate(credential)


def _credential(headers: Mapping[str, str]) -> str:
    """Find the key or token in a request's headers. An email that comes with it proves nothing, and is ignored."""
    scheme, _, value = headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(value).decode().rpartition(":")[2]
        except ValueError:
            return ""
    return (value if scheme.lower() == "bearer" else headers.get("x-odsl-key", "")).strip()


def authorizer_context(caller: Principal) -> dict[str, str]:
    return {"principalId": caller.email, "principal": orjson.dumps(caller.to_json()).decode()}


def gateway_policy(backend: Backend, event: Json) -> Json:
    """Answer API Gateway's authorizer request. The policy allows the whole stage, as each route checks the role."""
    context = authorize(backend, event.get("headers") or {})
    api, stage = event["methodArn"].split("/")[:2]
    statement = {"Effect": "Allow", "Action": "execute-api:Invoke", "Resource": f"{api}/{stage}/*"}
    return {
        "principalId": context.pop("principalId"),
        "policyDocument": {"Version": "2012-10-17", "Statement": [statement]},
        "context": context,
    }
