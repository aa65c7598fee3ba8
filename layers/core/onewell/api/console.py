from onewell.api.routing import Routes
from onewell.ports import Backend
from onewell.values import Json

routes = Routes("Console", "/api/console/v1")


def is_open(method: str, path: str) -> bool:
    return False


def answer_open(backend: Backend, event: Json) -> Json:
    raise NotImplementedError


def invitation(backend: Backend) -> str:
    return "/"
