"""The backup file: gzipped JSON Lines, the same from either backend.

The first line is a header. Each row is `[partition key, sort key, revision, expiry, body, file]`, with the last two
in base64 or null; `file` is the content of the file that the body points to. The last line counts the rows,
and lists under `gaps` whatever the backup is known to lack.
"""

import gzip
import os
import tempfile
import uuid
import zlib
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from onewell.admin.installation import StoredItem
from onewell.core.errors import Invalid, LimitExceeded
from onewell.core.output import writing_to
from onewell.storage.codec import FORMAT_VERSION, check_format, referenced_file
from onewell.storage.ports import MAX_ITEM_BYTES, check_key, check_size

_GZIP_WBITS = 31

ARCHIVE_VERSION = 1

_LONGEST_LINE = 128 * 1024 * 1024


class ArchivedItem(NamedTuple):
    """A stored item, with the content of the file that its body refers to, if any."""

    item: StoredItem
    file: bytes | None = None


class ArchiveWriter:
    """A backup file that is being written."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self.item_count = 0
        self.gaps: list[str] = []
        """What the backup lacks."""

    def add(self, archived: ArchivedItem) -> None:
        self._write(encode_archived_item(archived))
        self.item_count += 1


@contextmanager
def new_archive(path: Path, taken: datetime) -> Iterator[ArchiveWriter]:
    """Write a backup file. It appears only when it is whole, and only its owner may read it."""
    header = {"onewell": ARCHIVE_VERSION, "format": FORMAT_VERSION, "id": uuid.uuid4().hex, "taken": taken}
    if path.exists():
        raise Invalid(str(path), "already exists", "give each backup a name of its own")
    with writing_to(path), tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        (temporary := Path(folder, "temporary")).touch(0o600)
        with temporary.open("wb") as file:
            # A GzipFile whose write has failed prints a traceback when it is collected.
            compressor = zlib.compressobj(1, wbits=_GZIP_WBITS)

            def write(line: bytes) -> int:
                return file.write(compressor.compress(line))

            write(_json_line(header))
            yield (archive := ArchiveWriter(write))
            write(_json_line({"rows": archive.item_count, **({"gaps": archive.gaps} if archive.gaps else {})}))
            file.write(compressor.flush())
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)


class Archive:
    """A backup file to read. Opening one reads it to its end, so a damaged one is refused before any of it is used."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.gaps: list[str] = []
        """What the backup is known to lack."""
        with self._lines() as lines:
            match next(lines, None):
                case {"onewell": int(version), **header}:
                    check_format(str(path), version, ARCHIVE_VERSION)
                    self.format = int(str(header["format"]))
                    check_format(f"the data in {path}", self.format)
                    self.id, self.taken = str(header["id"]), str(header["taken"])
                case _:
                    raise ValueError
        self.item_count = sum(1 for _ in self)

    def __iter__(self) -> Iterator[ArchivedItem]:
        with self._lines() as lines:
            next(lines)
            for count, line in enumerate(lines):
                if isinstance(line, dict) and line["rows"] == count and next(lines, None) is None:
                    self.gaps = list(map(str, line.get("gaps", ())))
                    return
                yield decode_archived_item(line)
            raise EOFError

    @contextmanager
    def _lines(self) -> Iterator[Iterator[Any]]:
        try:
            with gzip.open(self._path) as archive:
                yield map(orjson.loads, iter(partial(archive.readline, _LONGEST_LINE), b""))
        except EOFError as error:
            raise Invalid(str(self._path), "the backup is cut short") from error
        except (gzip.BadGzipFile, zlib.error, ValueError, KeyError, LimitExceeded) as error:
            raise Invalid(str(self._path), "is not a onewell backup, or is damaged") from error
        except OSError as error:
            raise Invalid(str(self._path), f"cannot be read: {error.strerror}") from error


def _json_line(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)


def encode_archived_item(archived: ArchivedItem) -> bytes:
    """Write an item as a line of the backup file."""
    item = archived.item
    body, file = (
        None if each is None else b2a_base64(each, newline=False).decode() for each in (item.body, archived.file)
    )
    return _json_line([*item.key, item.revision, item.expires, body, file])


def decode_archived_item(line: Any) -> ArchivedItem:
    """Read an item from the parsed JSON of its line, or raise `ValueError`."""
    match line:
        case [str(pk), str(sk), int(revision), int() | None as expires, str() | None as text, str() | None as file]:
            body = None if text is None else a2b_base64(text)
            check_size("an item", check_key((pk, sk)) + len(body or b""), MAX_ITEM_BYTES)
            # A file is stored under the name in its body, so that name must be one of ours.
            if (file is not None) == bool(body and referenced_file(body)):
                item = StoredItem((pk, sk), body=body, revision=revision, expires=expires)
                return ArchivedItem(item, None if file is None else a2b_base64(file))
    raise ValueError
