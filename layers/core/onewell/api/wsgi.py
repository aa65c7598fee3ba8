"""A WSGI application that stands in for API Gateway: it authorises each request, and turns it into an event."""

import base64
import threading
from collections.abc import Iterable
from http import HTTPStatus
from urllib.parse import parse_qs, urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from onewell.api.authorizer import authorize
from onewell.api.openapi import all_routes
from onewell.api.routes import console
from onewell.api.routing import Api, Reply, as_gateway_response, correlation_id
from onewell.core.errors import OnewellError
from onewell.core.json import Json
from onewell.storage.ports import Backend

_MAX_BODY_BYTES = 6 * 1024 * 1024  # what Lambda takes
_TOO_LARGE = Reply(413, {"code": 413, "reason": "Too large", "message": f"a body may have {_MAX_BODY_BYTES:,} bytes"})


class Gateway:
    _api_lock = threading.Lock()

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._api = Api(backend, all_routes())

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_too_large = int(environ.get("CONTENT_LENGTH") or 0) > _MAX_BODY_BYTES
        response = as_gateway_response(_TOO_LARGE) if is_too_large else self.handle(_event(environ))
        status = HTTPStatus(response["statusCode"])
        headers = [(name, value) for name, values in response["multiValueHeaders"].items() for value in values]
        start_response(f"{status.value} {status.phrase}", headers)
        return [response["body"].encode()] if response["body"] else []

    def handle(self, event: Json) -> Json:
        if console.is_open(event["httpMethod"], event["path"]):
            return console.answer_open(self._backend, event)
        try:
            if (event["httpMethod"], event["path"]) != ("GET", "/health"):
                event["requestContext"]["authorizer"] = authorize(self._backend, event["headers"])
        except OnewellError as error:
            response = as_gateway_response(self._api.style(event["path"]).error_reply(error))
            response["multiValueHeaders"]["correlation-id"] = [correlation_id(event)]
            return response
        with self._api_lock:
            return self._api(event)


def _event(environ: WSGIEnvironment) -> Json:
    body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
    return {
        "httpMethod": environ["REQUEST_METHOD"],
        # PATH_INFO is already decoded, and would lose the difference between %2F and /.
        "path": urlsplit(environ["REQUEST_URI"]).path,
        "headers": {name[5:].replace("_", "-"): value for name, value in environ.items() if name.startswith("HTTP_")},
        "multiValueQueryStringParameters": parse_qs(environ.get("QUERY_STRING", "")),
        "requestContext": {"stage": "local"},
        "body": base64.b64encode(body).decode(),
        "isBase64Encoded": True,
    }
