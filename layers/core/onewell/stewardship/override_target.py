"""Chooses the contributor on which an override is pinned, and so who may read its value."""

from collections.abc import Sequence

from onewell.core.paths import parse_path, value_at
from onewell.mastering.decision import DecisionContent
from onewell.osdu.acl import default_acl
from onewell.osdu.comparison import comparable
from onewell.osdu.types import Acl, Record


def override_target(record: Record, contributors: Sequence[Record], override: DecisionContent, partition: str) -> str:
    """Return the id of the record that the steward named, unless that would disclose a restricted contributor's value.

    Then return that contributor's.
    """
    if override["value"] is None:
        return record["id"]
    path, value = parse_path(override["attribute"]), comparable(override["value"])
    holders = [each for each in contributors if (own := value_at(each, path)) is not None and comparable(own) == value]
    informed = {group for each in holders for group in _readers(each["acl"])}
    if not holders or informed >= _readers(record["acl"]) or any(is_open(each["acl"], partition) for each in holders):
        return record["id"]
    return min(each["id"] for each in holders)


def is_open(acl: Acl, partition: str) -> bool:
    """Say whether an ACL lets the partition's default viewers read."""
    return not _readers(acl).isdisjoint(default_acl(partition)["viewers"])


def _readers(acl: Acl) -> set[str]:
    return {group.lower() for group in (*acl["viewers"], *acl["owners"])}
