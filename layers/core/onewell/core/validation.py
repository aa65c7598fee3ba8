"""Checks users' documents against pydantic models, and words the first error for a person."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from onewell.core.errors import Invalid

_PROBLEMS = {
    "missing": "is required",
    "model_type": "must be an object",
    "dict_type": "must be an object",
    "list_type": "must be an array",
    "string_type": "must be a string",
    "too_short": "must not be empty",
    "string_too_short": "must not be empty",
}


class Model(BaseModel):
    """A document in camelCase, in which an unknown field is a mistake."""

    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", strict=True, frozen=True, defer_build=True)

    @classmethod
    def parse(cls, document: Any) -> Self:
        """Validate a document, raising `Invalid` for its first error."""
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            raise _first_error(error) from error

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_fields(cls, document: Any) -> Any:
        if isinstance(document, dict) and cls.model_config["extra"] == "forbid":
            known = [to_camel(name) for name in cls.model_fields]
            for name in document:
                if name not in known:
                    raise ValueError(Invalid(name, "is not a field here", suggest(name, known)))
        return document


def _first_error(error: ValidationError) -> Invalid:
    first = error.errors(include_url=False)[0]
    location = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"]).lstrip(".")
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, ValueError) and isinstance(cause.args[0], Invalid):
        return cause.args[0].within(location)
    problem = _PROBLEMS.get(first["type"]) or first["msg"].replace("Input should", "must", 1)
    return Invalid(location or "the document", problem.removeprefix("Value error, "))


def suggest(word: str, choices: Iterable[str]) -> str:
    """Word a hint that names the closest choice or, if none is close and there are few, all of them."""
    by_lower = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word[:100].lower(), by_lower, n=1):
        return f"did you mean {by_lower[close[0]]!r}?"
    return f"use one of {', '.join(by_lower.values())}" if len(by_lower) <= 12 else ""


@contextmanager
def errors_at(location: str) -> Iterator[None]:
    """Prefix a location in the document to any `Invalid` that is raised inside."""
    try:
        yield
    except Invalid as error:
        raise error.within(location) from error


def as_list(value: Any) -> Any:
    """Wrap a lone string in a list, for a field that takes one string or several."""
    return [value] if isinstance(value, str) else value
