"""Validates records as clients send them, and parses their ids."""

import re
import uuid
from typing import Annotated, Any

import orjson
from pydantic import AfterValidator, ConfigDict, Field

from onewell.core.errors import Invalid
from onewell.core.validation import Model, errors_at
from onewell.osdu.acl import check_group, default_acl
from onewell.osdu.conditions import PARTITION_PLACEHOLDER
from onewell.osdu.kinds import parse_kind
from onewell.osdu.types import Acl, Legal, RecordContent

MAX_ID_BYTES = 512
MAX_RECORD_BYTES = 5 * 1024 * 1024

_ID = re.compile(r"([\w.\-]+):[\w.\-]+:[\w.\-:%]+", re.ASCII)
_VERSION = re.compile(r"[0-9]{1,19}")


def is_id(text: str, partition: str | None = None) -> bool:
    """Tell whether text is a record id, and in this partition if one is given."""
    match = _ID.fullmatch(text) if len(text) <= MAX_ID_BYTES else None
    return bool(match and partition in (None, match[1].lower()))


def check_id(text: str, partition: str) -> str:
    """Return the id, or raise `Invalid` if it is malformed or belongs to another partition."""
    if not is_id(text):
        hint = f"write {partition}:entity:name, in at most {MAX_ID_BYTES} ASCII letters, digits and . - _ : %"
        raise Invalid("id", f"{text[:100]!r} is not a record id", hint)
    if not is_id(text, partition):
        raise Invalid("id", f"{text!r} does not belong to the partition {partition!r}")
    return text


def split_version(text: str) -> tuple[str, int]:
    """Parse `id:version`."""
    id, _, version = text.rpartition(":")
    if not (is_id(id) and _VERSION.fullmatch(version)):
        raise Invalid("", f"{text[:100]!r} is not a record id followed by ':' and its version")
    return id, int(version)


def referenced_ids(reference: str) -> list[str]:
    """List the ids that `id`, `id:` or `id:version` may mean, likeliest first."""
    stem, _, suffix = reference.rpartition(":")
    if not is_id(stem) or not (suffix == "" or _VERSION.fullmatch(suffix)):
        return [reference]
    return [reference, stem]


def parent_ids(record: RecordContent) -> list[str]:
    """List the ids of a record's parents, without their versions."""
    return [parent.rpartition(":")[0] for parent in record.get("ancestry", {}).get("parents", ())]


def _check_not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _check_country(text: str) -> str:
    if not re.fullmatch("[A-Z]{2}", text):
        raise ValueError(f"{text[:20]!r} is not a country code of two capital letters")
    return text


def _check_group_or_placeholder(group: str) -> str:
    return group if group in ("<acl_viewers>", "<acl_owners>") else check_group(group)


class LenientModel(Model):
    # OSDU clients send fields that are not used here.
    model_config = ConfigDict(extra="ignore")


class AclModel(LenientModel):
    viewers: list[Annotated[str, AfterValidator(_check_group_or_placeholder)]] = Field(min_length=1)
    owners: list[Annotated[str, AfterValidator(_check_group_or_placeholder)]] = Field(min_length=1)

    def to_json(self, partition: str) -> Acl:
        """Return the ACL, with the partition's default groups in place of the placeholders."""
        default = default_acl(partition)
        groups = {"<acl_viewers>": default["viewers"][0], "<acl_owners>": default["owners"][0]}
        return {
            "viewers": [groups.get(group, group) for group in self.viewers],
            "owners": [groups.get(group, group) for group in self.owners],
        }


class LegalModel(LenientModel):
    legaltags: list[Annotated[str, AfterValidator(_check_not_blank)]] = Field(default_factory=list)
    other_relevant_data_countries: list[Annotated[str, AfterValidator(_check_country)]] = Field(min_length=1)

    def to_json(self) -> Legal:
        return legal_block(self.legaltags, self.other_relevant_data_countries)


def legal_block(tags: list[str], countries: list[str]) -> Legal:
    return {"legaltags": tags, "otherRelevantDataCountries": countries, "status": "compliant"}


def default_legal(partition: str) -> Legal:
    return legal_block([f"{partition}-default"], ["US"])


class AncestryModel(LenientModel):
    parents: list[str] | None = Field(None, max_length=1000)


class SentRecord(LenientModel):
    id: str | None = None
    kind: str
    acl: AclModel
    legal: LegalModel
    data: dict[str, Any] = Field(min_length=1)
    ancestry: AncestryModel | None = None
    meta: list[dict[str, Any]] | None = None
    tags: dict[str, str] | None = None


def parse_record(document: Any, partition: str) -> RecordContent:
    """Validate a client's record, keeping only the fields that a client sets."""
    given = SentRecord.parse(document)
    with errors_at("kind"):
        kind = parse_kind(given.kind)
    if kind.is_golden:
        raise Invalid("kind", "golden (wke) records are written only by mastering", "send a raw or wks record")
    id = f"{partition}:{kind.entity}:{uuid.uuid4().hex}" if given.id is None else given.id
    record: RecordContent = {
        "id": check_id(id.replace(PARTITION_PLACEHOLDER, partition), partition),
        "kind": str(kind),
        "acl": given.acl.to_json(partition),
        "legal": given.legal.to_json(),
        "data": given.data,
    }
    if given.ancestry and given.ancestry.parents:
        for index, parent in enumerate(given.ancestry.parents):
            with errors_at(f"ancestry.parents[{index}]"):
                split_version(parent)
        record["ancestry"] = {"parents": given.ancestry.parents}
    elif not given.legal.legaltags:
        raise Invalid("legal.legaltags", "must not be empty, unless the record has parents")
    if given.meta is not None:
        record["meta"] = given.meta
    if given.tags is not None:
        record["tags"] = given.tags
    return check_size(record)


def parse_trial_record(document: Any, partition: str) -> RecordContent:
    """Validate a record that is only being tried, and so needs no ACL or legal tags."""
    defaults = {"acl": default_acl(partition), "legal": default_legal(partition)}
    return parse_record({**defaults, **document} if isinstance(document, dict) else document, partition)


def check_size(record: RecordContent) -> RecordContent:
    """Return the record, or raise `Invalid` if it is too big to store."""
    if (size := len(orjson.dumps(record))) > MAX_RECORD_BYTES:
        raise Invalid("data", f"the record has {size:,} bytes, and the limit is {MAX_RECORD_BYTES:,}")
    return record
