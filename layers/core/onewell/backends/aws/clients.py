"""Makes boto3 clients, and translates their errors into the product's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from onewell.core.errors import Unavailable

CONNECTIONS = 16

_CONFIG = Config(
    retries={"mode": "standard", "max_attempts": 6},
    max_pool_connections=CONNECTIONS,
    connect_timeout=5,
    read_timeout=20,
)
# DynamoDB answers in milliseconds, and a call that hangs must be tried again within an API request's 29 seconds.
# Five seconds is also when a repeat of a transaction that is still in progress starts to bring it to an end.
_CONFIGS = {"dynamodb": _CONFIG.merge(Config(connect_timeout=2, read_timeout=5))}


def client(service: Any) -> Any:
    """Make a boto3 client with the product's retries and timeouts."""
    with translate_errors(service):
        return boto3.client(service, config=_CONFIGS.get(service, _CONFIG))


@contextmanager
def translate_errors(service: str) -> Iterator[None]:
    """Turn any botocore error that is raised inside into `Unavailable`."""
    try:
        yield
    except ClientError as error:
        raise Unavailable(
            f"{service} answered {error.operation_name} with {error.response['Error']['Code']}"
        ) from error
    except BotoCoreError as error:
        raise Unavailable(f"{service} could not be called: {error}") from error
