"""The documents that users write: feeds, datasets and quality groups. Unknown fields are kept."""

from datetime import date
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.core.validation import Model, suggest
from onewell.datasets.calendars.times import check_time, check_zone, instant
from onewell.datasets.calendars.types import Weekday
from onewell.datasets.checks.tenors import TOTAL, TYPES
from onewell.datasets.ids import is_dataset, parse_id
from onewell.datasets.text import quoted

SOURCES = ("private", "common", "public")
CHECK_LISTS = ("expectedChecks", "checks", "criticalChecks")

_WINTER_AND_SUMMER = (date(2025, 1, 15), date(2025, 7, 15))


def _at_this_field(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Raise errors as `ValueError`, so that pydantic notes which field they came from."""
    try:
        return validate(value)
    except Invalid as error:
        raise ValueError(error) from error


def _check_types(expected: dict[str, int]) -> dict[str, int]:
    for name in expected.keys() - {TOTAL, *TYPES}:
        raise Invalid("", f"{quoted(name)} is not a tenor type", suggest(name, TYPES) or "use '*' for the total")
    return expected


Located = WrapValidator(_at_this_field)
Name = Annotated[str, Field(min_length=1, max_length=200)]
Time = Annotated[str, AfterValidator(check_time), Located]


class _Open(Model):
    model_config = ConfigDict(extra="allow")


class Check(Model):
    type: Literal["function", "group"] = "function"
    name: Name = ""
    description: str = ""
    script: str = ""
    expression: Annotated[str, Field(max_length=1000)] = ""
    group: Name = ""
    severity: Literal["warning", "failed"] = "failed"
    days: Annotated[list[Weekday], Field(min_length=1)] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check(self) -> Self:
        needed, alien = (("group",), "expression") if self.type == "group" else (("name", "expression"), "group")
        if alien in self.model_fields_set:
            raise ValueError(Invalid(alien, f"does not belong in a check of the type {self.type}"))
        for field in needed:
            if not getattr(self, field):
                raise ValueError(Invalid(field, "is required"))
        return self


Checks = Annotated[list[Check], Field(max_length=100)]


class Group(_Open):
    type: Literal["quality"] = "quality"
    category: Literal["dataset"] = "dataset"
    name: Name
    description: str = ""
    checks: Checks = Field(default_factory=list)


class RetryStrategy(Model):
    strategy: Literal["linear", "random", "eager", "lazy"] = "linear"
    retry_minutes: Annotated[int, Field(ge=1, le=1440)] = 10


class Loader(_Open):
    id: Annotated[str, AfterValidator(lambda id: parse_id(id, 1, "")), Located]
    type: Literal["standard", "auto", "manual"] = "standard"
    process: Name
    calendar: Name | None = None
    start: Time | None = None
    retry_strategy: RetryStrategy | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.retry_strategy and self.type != "standard":
            raise ValueError(Invalid("retryStrategy", "is for standard loaders only"))
        return self


class _Definition(_Open):
    name: Name = ""
    description: str = ""
    source: Literal["private", "common", "public"] = "private"
    category: Name = ""
    priority: Literal["highest", "high", "medium", "low", "lowest"] = "medium"


class FeedDocument(_Definition):
    calendar: Name = ""
    timezone: Annotated[str, AfterValidator(check_zone), Located] | None = None
    time: Time | None = None
    late: Time | None = None
    missing: Time | None = None
    smart_feed: bool = False
    loaders: Annotated[list[Loader], Field(max_length=10)] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check(self) -> Self:
        times = [(field, text) for field in ("time", "late", "missing") if (text := getattr(self, field))]
        for (field, first), (later, second) in combinations(times, 2):
            for day in _WINTER_AND_SUMMER:
                if instant(first, self.timezone, day) > instant(second, self.timezone, day):
                    hint = f"for the day after the ondate, write '+{second.lstrip('+')}'"
                    raise Invalid(later, f"{second!r} is before {field}, {first!r}", hint)
        if len({loader.id for loader in self.loaders}) < len(self.loaders):
            raise Invalid("loaders", "two loaders have the same id")
        return self


class DatasetDocument(_Definition):
    expected: Annotated[dict[str, Annotated[int, Field(ge=0)]], AfterValidator(_check_types), Located] = Field({})
    quality_group: Name = ""
    expected_checks: Checks = Field(default_factory=list)
    checks: Checks = Field(default_factory=list)
    critical_checks: Checks = Field(default_factory=list)
    alerts: bool = True


def identity(id: str) -> Json:
    """Build the fields that follow from the id."""
    parts = dict(zip(("provider", "feed", "product"), id.split("."), strict=False))
    return {"_id": id, "_type": "Dataset" if is_dataset(id) else "DatasetFeed", "dsid": id, **parts}


def defaults(id: str) -> Json:
    own: Json = {"expected": {}} if is_dataset(id) else {"calendar": "BUSINESS"}
    return {**identity(id), "name": id, "source": "private", **own}


def identify(document: Json, parts: int | None) -> str:
    """Read a document's id. With no `parts`, `_type` tells a feed from a dataset, or else the id does."""
    field = "_id" if "_id" in document or "dsid" not in document else "dsid"
    if (given := document.get(field)) is None:
        raise Invalid("_id", "is required")
    stated = {"Dataset": 3, "DatasetFeed": 2}.get(str(document.get("_type")))
    id = parse_id(given, parts or stated or (2 if str(given).count(".") == 1 else 3), field)
    for name, value in identity(id).items():
        if document.get(name) not in (None, value):
            raise Invalid(name, f"{quoted(document[name])} contradicts the id {id}", f"send {value!r} or leave it out")
    return id
