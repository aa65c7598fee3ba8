"""Turns API Gateway REST events into calls of route handlers, and their results and errors into responses."""

import base64
import logging
import re
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from types import NoneType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints
from urllib.parse import unquote

import orjson
from aws_lambda_powertools.event_handler import APIGatewayRestResolver, Response

from onewell.auth.principal import Principal, Role
from onewell.core.errors import Forbidden, Invalid, NotFound, OnewellError, Unauthenticated
from onewell.core.json import Json, parse_json
from onewell.core.validation import errors_at, suggest
from onewell.osdu.acl import parse_partition
from onewell.osdu.records import is_id
from onewell.records.service import RecordService
from onewell.services import Services
from onewell.storage.context import Context
from onewell.storage.ports import Backend
from onewell.storage.restore_marker import require_whole

_CORRELATION_ID = re.compile(r"[!-~]{1,128}")

_log = logging.getLogger(__name__)


class Reply[T](NamedTuple):
    """A response. A handler returns one to set the status or headers, and otherwise just its body."""

    status: int
    body: T
    headers: Mapping[str, str] = {}
    text: str | None = None
    """The body as it is sent, if it has been serialised already or is not JSON."""


NO_CONTENT = Reply(204, None)


class ApiStyle(NamedTuple):
    """How an API takes its partition, and how it formats an error."""

    partition_header: str
    error_reply: Callable[[OnewellError], Reply[Any]]
    aliases: Mapping[str, str] = {}
    """Other names that are accepted for partitions."""
    default_partition: str | None = None
    """The partition of a request that names none, if the credential has it."""
    error_schema: str = "Error"
    """The name of an error's schema in the OpenAPI document."""


class WrongMethod(OnewellError):
    status = 405
    reason = "Method not allowed"


OSDU = ApiStyle(
    "data-partition-id",
    lambda error: Reply(error.status, {"code": error.status, "reason": error.reason, "message": str(error)}),
)


@dataclass
class Call:
    """An authorised request, as a route's handler receives it."""

    event: Json
    caller: Principal
    services: Services
    segments: dict[str, str]
    """The path's parameters, still percent-encoded."""

    @cached_property
    def storage(self) -> RecordService:
        return self.services.storage(self.caller)

    def body(self) -> Any:
        text = self.event.get("body") or ""
        with errors_at("the body"):
            return parse_json(base64.b64decode(text) if self.event.get("isBase64Encoded") else text)

    def path(self, name: str) -> str:
        return unquote(self.segments[name])

    def query_values(self, name: str) -> list[str]:
        return list((self.event.get("multiValueQueryStringParameters") or {}).get(name, ()))

    def query(self, name: str, default: str | None = None) -> str:
        if values := self.query_values(name):
            return values[-1]
        if default is None:
            raise Invalid(name, "is required in the query string")
        return default

    def flag(self, name: str) -> bool:
        if (value := self.query(name, "false").lower()) not in ("true", "false"):
            raise Invalid(name, "must be true or false")
        return value == "true"


class Route(NamedTuple):
    tag: str
    method: str
    path: str
    role: Role
    handler: Callable[[Call], Any]
    needs_partition: bool
    style: ApiStyle
    body: Any = None
    """The type of the request's body. This and what follows are for the OpenAPI document."""
    query: str = ""
    """The names of the query parameters, with a `!` after a required one."""
    answers: tuple[int, ...] = (200,)
    suffix: str = ""
    """Text that follows the path's last parameter, as in `/records/{id}:delete`."""

    @property
    def reply_type(self) -> Any:
        """The type of a successful reply's body, from the handler's return annotation. None if it has no body."""
        returned = get_type_hints(self.handler, include_extras=True)["return"]
        members = get_args(returned) if get_origin(returned) is Union else [returned]
        bodies = [get_args(each)[0] if get_origin(each) is Reply else each for each in members]
        return reduce(or_, filled) if (filled := [each for each in bodies if each is not NoneType]) else None


class Routes(list[Route]):
    """The routes of one API, served under each of its base paths."""

    def __init__(self, tag: str, *bases: str, needs_partition: bool = False, style: ApiStyle = OSDU) -> None:
        self._tag, self._bases, self._shared = tag, bases, (needs_partition, style)

    def add[Handler: Callable[[Call], Any]](
        self, method: str, path: str, role: Role, **described: Any
    ) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            for base in self._bases:
                self.append(Route(self._tag, method, base + path, role, handler, *self._shared, **described))
            return handler

        return register


class Api:
    """Answers API Gateway events with some routes.

    It is not safe for threads, as the Powertools resolver keeps the current event on its class.
    """

    def __init__(self, backend: Backend, *groups: Iterable[Route]) -> None:
        self._backend = backend
        self._resolver = APIGatewayRestResolver()
        for route in (route for group in groups for route in group):
            self._resolver.route(route.path, route.method)(self._view(route))
        self._resolver.get("/health")(lambda: respond(Reply(200, {"status": "ok"})))
        self._routes = [route for group in groups for route in group]
        self._resolver.not_found(lambda _: self._no_route())

    def style(self, path: str) -> ApiStyle:
        """Return the style of the API that a path is under."""
        return next((each.style for each in self._routes if each.path.split("/")[:3] == path.split("/")[:3]), OSDU)

    def _no_route(self) -> Response[str]:
        path = self._resolver.current_event.path
        fitting = (route for route in self._routes if re.fullmatch(re.sub(r"<\w+>", "[^/]+", route.path), path))
        methods = {route.method for route in fitting}
        if not methods or self._resolver.current_event.http_method in methods:
            return respond(self.style(path).error_reply(NotFound("there is no such route")))
        allowed = ", ".join(sorted(methods))
        status, body, headers, _ = self.style(path).error_reply(WrongMethod(f"this path takes {allowed}"))
        return respond(Reply(status, body, {**headers, "Allow": allowed}))

    def __call__(self, event: Json) -> Json:
        self._correlation_id = correlation_id(event)
        response = self._resolver.resolve(event, None)  # type: ignore[arg-type]
        response["multiValueHeaders"] = {**response["multiValueHeaders"], "correlation-id": [self._correlation_id]}
        return response

    def _view(self, route: Route) -> Callable[..., Response[str]]:
        return lambda **segments: self._serve(route, segments)

    def _serve(self, route: Route, segments: dict[str, str]) -> Response[str]:
        event = self._resolver.current_event.raw_event
        try:
            caller = _caller(event)
            partition = _partition(event, caller, route)
            caller.require(route.role)
            require_whole(self._backend)
            services = Services(Context(self._backend, partition, self._correlation_id, caller.email))
            result = route.handler(Call(event, caller, services, segments))
        except OnewellError as error:
            if error.status >= 500:
                _log.exception("%s %s failed", route.method, route.path, extra={"correlation_id": self._correlation_id})
            return respond(route.style.error_reply(error))
        except Exception:
            _log.exception("%s %s failed", route.method, route.path, extra={"correlation_id": self._correlation_id})
            unforeseen = OnewellError("something went wrong; the log has it under this reply's correlation-id")
            return respond(route.style.error_reply(unforeseen))
        return respond(result if isinstance(result, Reply) else Reply(200, result))


def record_id(segment: str) -> str:
    """Read a record id from a path. Ids may hold a literal `%`, and clients differ on whether they encode it."""
    return decoded if is_id(decoded := unquote(segment)) else segment


def header(event: Json, name: str) -> str | None:
    return next((value for key, value in (event.get("headers") or {}).items() if key.lower() == name), None)


def correlation_id(event: Json) -> str:
    """Return the request's correlation id, or a new one if it has none that is usable."""
    given = header(event, "correlation-id") or ""
    return given if _CORRELATION_ID.fullmatch(given) else str(uuid.uuid4())


def respond(reply: Reply[Any]) -> Response[str]:
    status, body, headers, text = reply
    if text is None:
        text = "" if body is None else orjson.dumps(body).decode()
    usual = {"Content-Type": "application/json", "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
    return Response(status, body=text, headers={**usual, **headers})


def as_gateway_response(reply: Reply[Any]) -> Json:
    """Turn a reply that was made outside the routes into a response for API Gateway."""
    response = respond(reply)
    headers = {name: [value] for name, value in response.headers.items()}
    return {"statusCode": reply.status, "multiValueHeaders": headers, "body": response.body}


def _caller(event: Json) -> Principal:
    if principal := (event["requestContext"].get("authorizer") or {}).get("principal"):
        return Principal.from_json(orjson.loads(principal))
    raise Unauthenticated("the request did not pass the authorizer")


def _partition(event: Json, caller: Principal, route: Route) -> str:
    name = route.style.partition_header
    if not (named := header(event, name) or header(event, OSDU.partition_header)):
        if route.style.default_partition in caller.partitions:
            return route.style.default_partition
        if route.needs_partition or len(caller.partitions) != 1:
            raise Invalid(name, "the header is required")
        return caller.partitions[0]
    partition = parse_partition(named)
    if (partition := route.style.aliases.get(partition, partition)) not in caller.partitions:
        hint = suggest(partition, caller.partitions)
        raise Forbidden(f"the credential is not for the partition {partition!r}" + (f"; {hint}" if hint else ""))
    return partition
