"""Moves the clock of a Python process, which goes on ticking from there.

Python runs this file at its start if the folder is on `PYTHONPATH`. So it reaches the `onewell` command and its worker
processes, however they read the time.
"""

import ctypes
import gc
import os
import time
from datetime import date, datetime


def shift(seconds):
    """Moves the clock by so much, and returns a function that puts it back."""
    real_time, real_time_ns = time.time, time.time_ns
    time.time = lambda: real_time() + seconds
    time.time_ns = lambda: real_time_ns() + seconds * 10**9
    real_now = _replace(datetime, "now", classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz)))
    real_today = _replace(date, "today", classmethod(lambda cls: cls.fromtimestamp(time.time())))

    def put_back():
        time.time, time.time_ns = real_time, real_time_ns
        _replace(datetime, "now", real_now)
        _replace(date, "today", real_today)

    return put_back


def _replace(built_in, name, method):
    """Changes the type itself: a subclass would miss earlier imports, and compiled libraries would refuse it."""
    [attributes] = gc.get_referents(vars(built_in))
    earlier, attributes[name] = attributes[name], method
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(built_in))
    return earlier


if __name__ == "sitecustomize":
    shift(int(os.environ["CLOCK_SHIFT_SECONDS"]))
