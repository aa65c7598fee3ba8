"""Every error of the product. The branches follow what the caller would do next."""


class OnewellError(Exception):
    """The base of all the product's errors. `status` and `reason` are those of the HTTP reply."""

    status = 500
    reason = "Internal error"


class Invalid(OnewellError):
    """The input is wrong: fix it and send it again."""

    status = 400
    reason = "Invalid request"

    def __init__(self, at: str, problem: str, hint: str = "") -> None:
        self.at, self.problem, self.hint = at, problem, hint
        super().__init__(f"{at}: {self.detail}" if at else self.detail)

    @property
    def detail(self) -> str:
        return f"{self.problem}; {self.hint}" if self.hint else self.problem

    def within(self, location: str) -> Invalid:
        """Return the same error, located inside a larger document."""
        separator = "." if location and self.at and not self.at.startswith("[") else ""
        return Invalid(f"{location}{separator}{self.at}", self.problem, self.hint)


class Unauthenticated(OnewellError):
    status = 401
    reason = "Unauthorized"


class Forbidden(OnewellError):
    status = 403
    reason = "Access denied"


class NotFound(OnewellError):
    status = 404
    reason = "Not found"


class Conflict(OnewellError):
    """The request contradicts what is stored."""

    status = 409
    reason = "Conflict"


class Unavailable(OnewellError):
    """The input is fine: try again."""

    status = 503
    reason = "Service unavailable"


class LimitExceeded(OnewellError):
    """A call to a port went past what DynamoDB, SQS or SNS would take."""


class UnknownFormat(OnewellError):
    """Stored data was written by a later release."""
