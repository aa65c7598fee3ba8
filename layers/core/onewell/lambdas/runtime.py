"""A structured log, and one backend for the life of the process."""

import os
from functools import cache

from aws_lambda_powertools import Logger

from onewell.backends.aws.connection import connect
from onewell.storage.ports import Backend

logger = Logger(service="onewell")
"""The package's own loggers are its children, so they write JSON too."""


@cache
def backend() -> Backend:
    return connect(os.environ)
