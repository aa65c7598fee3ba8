"""Reads the files that a command's arguments name."""

from pathlib import Path
from typing import Any

from onewell.core.errors import Invalid


def read_file(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise Invalid("", f"{file} cannot be read: {error.strerror}") from error


def read_documents(file: Path) -> list[tuple[str, Any]]:
    """Read a file's JSON document, or each of an array, with the name that an error gives it."""
    from onewell.core.json import parse_json

    content = read_file(file)
    try:
        parsed = parse_json(content)
    except Invalid as error:
        raise Invalid(str(file), str(error)) from error
    if isinstance(parsed, list):
        return [(f"{file}[{index}]", document) for index, document in enumerate(parsed)]
    return [(str(file), parsed)]
