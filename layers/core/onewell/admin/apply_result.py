"""The result of applying a document. It is apart from the applier, so that a route can name it cheaply."""

from typing import TypedDict


class ApplyResult(TypedDict):
    """What became of one configuration document."""

    type: str
    name: str
    changed: bool
    job: str | None
    """The id of the job that applies the change to stored records, if one was started."""
