"""API Gateway's request authorizer. Its answers are not cached, so revoking a key takes effect at once."""

from typing import Any

from onewell.lambdas.runtime import backend
from onewell.api.authorizer import gateway_policy
from onewell.core.errors import Unauthenticated


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    try:
        return gateway_policy(backend(), event)
    except Unauthenticated:
        # API Gateway answers 401 for exactly this message, and 500 for any other.
        raise Exception("Unauthorized") from None
