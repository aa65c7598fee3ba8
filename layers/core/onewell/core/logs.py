"""Keeps users' data out of the log, whose readers are held to no ACL.

An unforeseen exception often quotes the value that caused it. So the log gets its type and traceback, without its text.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from onewell.core.errors import LimitExceeded, Unavailable, UnknownFormat

_SYSTEM_ERRORS = (Unavailable, LimitExceeded, UnknownFormat)
_SYSTEM_LIBRARIES = ("botocore", "sqlite3")


def withhold_error_texts() -> None:
    """Redact the exceptions that any logger of this package logs, whichever handler writes its records."""
    make = logging.getLogRecordFactory()

    def make_redacted(*arguments: Any, **named: Any) -> logging.LogRecord:
        record = make(*arguments, **named)
        if str(record.name).partition(".")[0] == "onewell" and record.exc_info and (error := record.exc_info[1]):
            redacted = _without_text(error)
            record.exc_info = (type(redacted), redacted, redacted.__traceback__)
        return record

    logging.setLogRecordFactory(make_redacted)


@contextmanager
def redacted_errors() -> Iterator[None]:
    """Redact the exceptions that escape from a Lambda handler, since Lambda itself logs them."""
    try:
        yield
    except Exception as error:
        raise (error if isinstance(error, _SYSTEM_ERRORS) else _without_text(error)) from None


def _without_text(error: BaseException, causes: int = 5) -> BaseException:
    """Copy an exception with its name, traceback and causes, but without text that could quote users' data."""
    kind = type(error)
    is_safe = isinstance(error, _SYSTEM_ERRORS) or kind.__module__.partition(".")[0] in _SYSTEM_LIBRARIES
    text = str(error) if is_safe else (isinstance(error, OSError) and error.strerror) or "(text withheld)"
    redacted: Exception = type(kind.__name__, (Exception,), {"__module__": kind.__module__})(text)
    if causes and (cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__)):
        redacted.__cause__ = _without_text(cause, causes - 1)
    redacted.__suppress_context__ = True
    return redacted.with_traceback(error.__traceback__)
