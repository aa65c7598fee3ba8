"""Names a source after its file."""

import re
from pathlib import PurePath

from onewell.core.json import digest

_LONGEST_NAMEABLE_SOURCE = 25


def source_name_for(file: str) -> str:
    """A name short enough for match and merge rules to use."""
    name = re.sub(r"[^\w.-]+", "-", PurePath(file).stem).strip("-") or "wells"
    return name if len(name) <= _LONGEST_NAMEABLE_SOURCE else f"{name[:18]}-{digest(name)[:6]}"
