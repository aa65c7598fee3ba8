"""A steward's override, as merging needs it."""

from typing import Any, NamedTuple


class Override(NamedTuple):
    """Sets one value of a golden record, whatever the contributors say."""

    id: str
    """The id of its decision. A later decision has a greater one."""
    attribute: str
    value: Any
    """None clears the attribute."""
    steward: str
    reason: str
    reference: str | None = None
    """For a well's column that names something, such as its operator, a reference to that thing's record."""
