from onewell.context import Context
from onewell.ports import Backend
from onewell.values import Json


def tick(backend: Backend) -> None: ...


def handle(context: Context, message: Json) -> None: ...
