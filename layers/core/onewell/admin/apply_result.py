"""The result of applying a document. It is apart from the applier, so that a route can name it cheaply."""

from typing import NotRequired, TypedDict

from onewell.core.json import Json


class ApplyResult(TypedDict):
    """What became of one configuration document."""

    type: str
    name: str
    changed: bool
    summary: str
    """What changed, in words."""
    replaced: NotRequired[Json]
    """The document that was in force before, if it has changed."""
    job: str | None
    """The id of the job that applies the change to stored records, if one was started."""
