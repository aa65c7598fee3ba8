"""Keeps users' data out of the log, whose readers are held to no ACL.

An unforeseen exception often quotes the value that caused it. So the log gets its type and traceback, without its text.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from onewell.core.errors import LimitExceeded, Unavailable, UnknownFormat

_ABOUT_THE_SYSTEM = (Unavailable, LimitExceeded, UnknownFormat)
_SYSTEM_LIBRARIES = ("botocore", "sqlite3")


def withhold_error_texts() -> None:
    """For every logger of this package, whichever handler writes its records."""
    make = logging.getLogRecordFactory()

    def made(*arguments: Any, **named: Any) -> logging.LogRecord:
        record = make(*arguments, **named)
        if str(record.name).partition(".")[0] == "onewell" and record.exc_info and (error := record.exc_info[1]):
            shown = without_text(error)
            record.exc_info = (type(shown), shown, shown.__traceback__)
        return record

    logging.setLogRecordFactory(made)


@contextmanager
def redacted_errors() -> Iterator[None]:
    """For a handler, since Lambda itself logs what escapes from one."""
    try:
        yield
    except Exception as error:
        raise (error if isinstance(error, _ABOUT_THE_SYSTEM) else without_text(error)) from None


def without_text(error: BaseException, causes: int = 5) -> BaseException:
    """A stand-in with the same name, traceback and causes."""
    kind = type(error)
    is_safe = isinstance(error, _ABOUT_THE_SYSTEM) or kind.__module__.partition(".")[0] in _SYSTEM_LIBRARIES
    text = str(error) if is_safe else (isinstance(error, OSError) and error.strerror) or "(text withheld)"
    shown: Exception = type(kind.__name__, (Exception,), {"__module__": kind.__module__})(text)
    if causes and (cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__)):
        shown.__cause__ = without_text(cause, causes - 1)
    shown.__suppress_context__ = True
    return shown.with_traceback(error.__traceback__)
