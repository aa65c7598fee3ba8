"""Serves the console's scripts and styles, and those of Leaflet from its installed package."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from onewell.core.errors import NotFound

STATIC = Path(__file__).with_name("static")

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class Asset(NamedTuple):
    type: str
    text: str


@cache
def _assets() -> dict[str, str]:
    leaflet = files("xstatic.pkg.leaflet") / "data"
    own = (path for path in sorted(STATIC.rglob("*")) if path.suffix in _TYPES)
    return {
        **{name: (leaflet / name).read_text("utf-8") for name in ("leaflet.js", "leaflet.css")},
        **{path.relative_to(STATIC).as_posix(): path.read_text("utf-8") for path in own},
    }


@cache
def folder() -> str:
    """Return the path under which the assets are served. It holds their hash, so a browser may cache them for good."""
    return f"/console/{hashlib.sha256(repr(_assets()).encode()).hexdigest()[:12]}/"


def find(path: str) -> Asset:
    name = path.removeprefix(folder())
    if name not in _assets():
        raise NotFound("the console has no such file; reload its page")
    return Asset(f"{_TYPES[Path(name).suffix]}; charset=utf-8", _assets()[name])
