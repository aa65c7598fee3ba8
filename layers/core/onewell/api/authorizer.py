"""Checks a request's credential, for API Gateway and for the local server."""

import orjson

from onewell.access.keys import Keys
from onewell.access.principal import Principal
from onewell.ports import Backend
from onewell.values import Json


def authorize(backend: Backend, authorization: str | None) -> Json:
    """What the routes find under `requestContext.authorizer`. Raises `Unauthenticated`."""
    return stated(Keys(backend).authenticate(authorization))


def stated(caller: Principal) -> Json:
    return {"principalId": caller.email, "principal": orjson.dumps(caller.to_json()).decode()}


def gateway_policy(backend: Backend, event: Json) -> Json:
    """API Gateway caches this by key, so it allows the whole stage. Each route then checks the role."""
    context = authorize(backend, event.get("authorizationToken"))
    api, stage = event["methodArn"].split("/")[:2]
    statement = {"Effect": "Allow", "Action": "execute-api:Invoke", "Resource": f"{api}/{stage}/*"}
    return {
        "principalId": context.pop("principalId"),
        "policyDocument": {"Version": "2012-10-17", "Statement": [statement]},
        "context": context,
    }
