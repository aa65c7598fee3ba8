"""Validates a decision that a steward sends."""

from typing import Any, Literal

from pydantic import Field

from onewell.core.errors import Invalid
from onewell.core.json import canonical_json
from onewell.core.paths import parse_path
from onewell.core.validation import Model, errors_at
from onewell.mastering.decision import DecisionContent

MAX_RECORDS = 50

_MAX_VALUE_BYTES = 64 * 1024


class Proposal(Model):
    """A decision as a steward sends it."""

    type: Literal["same", "different", "override"]
    record_ids: list[str] = Field(min_length=1, max_length=MAX_RECORDS)
    reason: str = Field(min_length=1, max_length=2000)
    attribute: str | None = None
    value: Any = None

    def content(self) -> DecisionContent:
        """Check that the fields suit the type, and return them as they are stored."""
        ids = sorted(set(self.record_ids))
        fields: DecisionContent = {"type": self.type, "recordIds": ids, "reason": self.reason}
        if self.type != "override":
            if given := self.model_fields_set & {"attribute", "value"}:
                raise Invalid(min(given), "is only for an override")
            if len(ids) < 2:
                raise Invalid("recordIds", f"{self.type!r} needs at least two different records")
            return fields
        if len(ids) != 1:
            raise Invalid("recordIds", "an override takes one record")
        if "value" not in self.model_fields_set or len(canonical_json(self.value)) > _MAX_VALUE_BYTES:
            raise Invalid(
                "value", f"is required, and holds at most {_MAX_VALUE_BYTES:,} bytes", "null clears the attribute"
            )
        with errors_at("attribute"):
            path = parse_path(attribute := self.attribute or "")
            if path[0] != "data" or len(path) < 2 or not all(type(step) is str and step != "*" for step in path):
                raise Invalid("", "must be a path of names under data", "for example data.FacilityName")
        return {**fields, "attribute": attribute, "value": self.value}
