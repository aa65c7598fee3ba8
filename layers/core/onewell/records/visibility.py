"""Describes how much of a stored version one caller may read, and which versions they can tell apart."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, cast

from onewell.osdu.records import legal_block
from onewell.osdu.types import Acl, Record, RecordContent
from onewell.records.metadata import Grant
from onewell.records.partial_master import OverridePeriod


class Visibility(NamedTuple):
    """A stored version, with its inputs divided into those that a caller may read and the rest.

    A golden record's inputs are its contributors, each as `id:version`, and in its history also its overrides.
    """

    stored: Record
    readable: Sequence[str]
    hidden: Sequence[str] = ()
    grants: Sequence[Grant] = ()
    """For a place or code that several sources name, the ACLs and legal tags of those that the caller may read."""


def with_overrides(version: Visibility, periods: Mapping[str, Sequence[OverridePeriod]]) -> Visibility:
    """Add to a version's inputs the overrides that were then pinned on them. `periods` is by record."""
    time = written_at(version.stored)

    def extended(inputs: Sequence[str]) -> list[str]:
        pinned = (period for each in inputs for period in periods.get(each.rpartition(":")[0], ()))
        return [*inputs, *(period.id for period in pinned if period.includes(time))]

    return version._replace(readable=extended(version.readable), hidden=extended(version.hidden))


def visible_versions(history: Iterable[Visibility]) -> list[list[Visibility]]:
    """Group a record's versions, oldest first, into runs that the caller sees as one version.

    A version that only hidden inputs made continues the run before it. One with no readable input is in none.
    """
    runs: list[list[Visibility]] = []
    previous = None
    for each in history:
        if previous and each.hidden and each.readable == previous.readable and each.hidden != previous.hidden:
            runs[-1].append(each)
        elif each.readable:
            runs.append([each])
        previous = each if each.readable else None
    return runs


def with_version(content: RecordContent, runs: Sequence[Sequence[Visibility]]) -> Record:
    """Date a view: it was created when the first of these runs began, and modified when the last did."""
    first, current = runs[0][0].stored, runs[-1][0].stored
    created = {"createUser": first.get("modifyUser", first["createUser"]), "createTime": written_at(first)}
    view = cast(Record, {**content, "version": current["version"], **created})
    if current is not first:
        view["modifyUser"], view["modifyTime"] = current["modifyUser"], current["modifyTime"]
    return view


def written_at(record: Record) -> str:
    return record.get("modifyTime", record["createTime"])


def with_grants(record: RecordContent, grants: Sequence[Grant]) -> RecordContent:
    """Copy a record's content, with the groups and legal tags of all these sources in place of its own."""

    def union(field: Literal["viewers", "owners", "legaltags", "otherRelevantDataCountries"]) -> list[str]:
        return sorted({value for grant in grants for value in grant[field]})

    return {
        "id": record["id"],
        "kind": record["kind"],
        "data": record["data"],
        "acl": Acl(viewers=union("viewers"), owners=union("owners")),
        "legal": legal_block(union("legaltags"), union("otherRelevantDataCountries")),
    }
