"""The errors that only dataset monitoring raises."""

from onewell.core.errors import Invalid


class TooLarge(Invalid):
    status = 413
    reason = "Too large"
