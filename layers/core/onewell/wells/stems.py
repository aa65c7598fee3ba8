"""Splits a wellbore's name into the stem that names its well, and what follows."""

import re
from functools import lru_cache

_RUN = re.compile(r"[0-9]+|[^\W\d_]+")
_PILOT = re.compile(r"(?<=[^\W_])[ -]+\(?(?:PILOT(?: HOLE)?|PH|OH|ORIGINAL HOLE)\)?$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def split_name(name: str, designation: str) -> tuple[str, str] | None:
    """Split a name after the designation of its well, such as `NO 15/12-9`. None if it does not start with that.

    The stem keeps its own spelling. What follows is in capitals, without punctuation.
    """
    scheme, *wanted = (run.lstrip("0") for run in _RUN.findall(designation.upper()) or [""])
    runs = list(_RUN.finditer(name))
    texts = [run[0].upper().lstrip("0") for run in runs]
    start = int(texts[:1] == [scheme] != wanted[:1])
    end = start + len(wanted)
    if not wanted or texts[start:end] != wanted:
        return None
    return name[: runs[end - 1].end()], " ".join(texts[end:])


def without_pilot(name: str) -> str:
    """Remove the words that mark a name as that of a pilot or original hole."""
    return _PILOT.sub("", name)
