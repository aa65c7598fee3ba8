"""Validates the names of data partitions and ACL groups, and names the default groups."""

import re

from onewell.core.errors import Invalid
from onewell.osdu.types import Acl

DEFAULT_PARTITION = "main"
_PARTITION = re.compile(r"[a-z0-9][a-z0-9-]{0,62}")
_GROUP = re.compile(r"data(\.[a-zA-Z0-9_+&*-]+)+@([a-zA-Z0-9-]+\.)+[a-zA-Z]{2,7}")


def parse_partition(text: str) -> str:
    if not _PARTITION.fullmatch(partition := text.strip().lower()):
        raise Invalid("partition", f"{text[:80]!r} is not a partition name", "use letters, digits and '-'")
    return partition


def check_group(group: str) -> str:
    """Validate a group's name. The error is a `ValueError`, for use in pydantic models."""
    if len(group) > 256 or not _GROUP.fullmatch(group):
        raise ValueError(f"{group[:80]!r} is not a group such as data.default.viewers@main.onewell.local")
    return group


def admin_group(partition: str) -> str:
    return f"data.admins@{partition}.onewell.local"


def default_acl(partition: str) -> Acl:
    return {
        "viewers": [f"data.default.viewers@{partition}.onewell.local"],
        "owners": [f"data.default.owners@{partition}.onewell.local"],
    }
