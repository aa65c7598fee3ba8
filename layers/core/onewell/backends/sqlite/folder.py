"""Files in a folder, and signed links to them, which are the counterpart of S3's presigned URLs."""

import hmac
import io
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode
from wsgiref.types import StartResponse, WSGIEnvironment

from onewell.core.errors import NotFound, Unavailable
from onewell.storage.ports import LINK_SECONDS

LINKS = "/files/"
_KEEP_SECONDS = 30 * 24 * 3600


class Folder:
    """The `FileStore` port on a local folder."""

    def __init__(self, root: Path, secret_file: Path, before_deleting: Callable[[], None]) -> None:
        self.root, self._secret_file, self._before_deleting = root, secret_file, before_deleting

    def put(self, name: str, content: bytes | Path) -> None:
        with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as stream:
            self._write(self.root / name, stream)

    def get(self, name: str) -> bytes:
        with _translate_errors(name):
            return (self.root / name).read_bytes()

    def fetch(self, name: str, to: Path, version: str | None = None) -> None:
        with _translate_errors(name):
            shutil.copyfile(self.root / name, to)

    def names(self, folder: str) -> list[str]:
        files = (path for path in (self.root / folder).rglob("*") if path.is_file())
        return sorted(path.relative_to(self.root).as_posix() for path in files)

    def delete(self, names: Sequence[str]) -> None:
        self._before_deleting()
        for name in names:
            (self.root / name).unlink(missing_ok=True)

    def expire(self, folder: str) -> None:
        """Remove the old files that loads left two levels down, as the bucket's lifecycle rule does."""
        for path in sorted((self.root / folder).glob("*/*")):
            with suppress(FileNotFoundError):
                age = time.time() - path.stat().st_mtime
                if age > (_KEEP_SECONDS if any(each.is_file() for each in path.rglob("*")) else LINK_SECONDS):
                    shutil.rmtree(path)

    def link(self, name: str, upload_bytes: int | None = None) -> str:
        until = str(int(time.time()) + LINK_SECONDS)
        signature = self._signature(name, until, "" if upload_bytes is None else str(upload_bytes))
        return f"{LINKS}{quote(name)}?{urlencode({'until': until, 'signature': signature})}"

    def follow_link(self, request: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Serve a download or an upload through a signed link. This is the WSGI application for paths under `LINKS`."""
        name = request["PATH_INFO"].encode("latin-1").decode(errors="replace").removeprefix(LINKS)
        query = dict(parse_qsl(request.get("QUERY_STRING", "")))
        is_upload = request["REQUEST_METHOD"] == "PUT"
        until, size = query.get("until", ""), (request.get("CONTENT_LENGTH") or "0") if is_upload else ""
        signed = hmac.compare_digest(query.get("signature", "").encode(), self._signature(name, until, size).encode())
        path = self.root / name
        if not signed or int(until) < time.time() or not (is_upload or path.is_file()):
            start_response("403 Forbidden", [("Content-Type", "text/plain")])
            return [b"The link is wrong or has expired, or the file does not have the size that was stated."]
        if is_upload:
            self._write(path, request["wsgi.input"])
            start_response("200 OK", [])
            return []
        start_response("200 OK", [("Content-Type", "application/octet-stream"), ("Content-Disposition", "attachment")])
        blocks: Iterable[bytes] = request["wsgi.file_wrapper"](path.open("rb"))
        return blocks

    def _signature(self, name: str, until: str, upload_bytes: str) -> str:
        return hmac.new(self._secret, repr((name, until, upload_bytes)).encode(), "sha256").hexdigest()

    @cached_property
    def _secret(self) -> bytes:
        with (
            tempfile.NamedTemporaryFile(dir=self._secret_file.parent, buffering=0) as temporary,
            suppress(FileExistsError),
        ):
            temporary.write(secrets.token_bytes(32))
            self._secret_file.hardlink_to(temporary.name)  # Of processes that race, the first wins.
        return self._secret_file.read_bytes()

    def _write(self, path: Path, stream: io.Reader[bytes]) -> None:
        temporary = self.root / f".draft-{secrets.token_hex(8)}"
        with _translate_errors(path.name):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with temporary.open("wb") as file:
                    shutil.copyfileobj(stream, file)
                    file.flush()
                    os.fsync(file.fileno())
                temporary.replace(path)
            finally:
                temporary.unlink(missing_ok=True)


@contextmanager
def _translate_errors(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise NotFound(f"there is no file {name}") from error
    except OSError as error:
        raise Unavailable(f"the data folder cannot be used: {error.strerror}") from error
