"""Parses kinds, `authority:source:entity:M.m.p`, and patterns over their versions."""

import re
from functools import lru_cache
from typing import NamedTuple

from onewell.core.errors import Invalid
from onewell.core.validation import errors_at

_NAMES = r"([\w.\-]+):([\w.\-]+):([\w.\-]+)"
_NUMBER = r"([0-9]{1,9}|\*)"
_PATTERN = re.compile(rf"{_NAMES}:{_NUMBER}\.{_NUMBER}\.{_NUMBER}", re.ASCII)
_MAX_LENGTH = 256
_DOCUMENT_ENTITIES = ("work-product-component--document", "dataset--genericdocumentartefact", "dataset--page")


class Kind(NamedTuple):
    """A record's kind, or a pattern whose version ends in `*`."""

    authority: str
    source: str
    entity: str
    version: tuple[int, ...]
    """The numbers before the first `*`: all three in a record's kind, and maybe fewer in a pattern."""

    def __str__(self) -> str:
        version = ".".join([*map(str, self.version), "*", "*", "*"][:3])
        return f"{self.authority}:{self.source}:{self.entity}:{version}"

    @property
    def family(self) -> str:
        """The kind down to its major version. Records of one family are compatible."""
        return f"{self.authority}:{self.source}:{self.entity}:{self.version[0]}"

    @property
    def is_golden(self) -> bool:
        return self.source.lower() == "wke"

    @property
    def is_raw(self) -> bool:
        return self.source.lower() not in ("wks", "wke")

    @property
    def is_mastered(self) -> bool:
        """Whether records of this kind contribute to golden records."""
        return self.source == "wks" and self.entity.startswith("master-data--")

    def fits(self, kind: Kind) -> bool:
        """Tell whether this pattern covers a kind."""
        return self[:3] == kind[:3] and kind.version[: len(self.version)] == self.version


@lru_cache(maxsize=1024)
def parse_pattern(text: str) -> Kind:
    """Parse a kind whose version may end in `*`."""
    match = _PATTERN.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    if not match:
        raise Invalid("", f"{text[:100]!r} is not a kind", "write authority:source:entity:1.0.0")
    numbers = match.groups()[3:]
    fixed = numbers.index("*") if "*" in numbers else 3
    if any(number != "*" for number in numbers[fixed:]):
        raise Invalid("", f"{text!r} has a number after a '*'", "use M.m.p, M.m.*, M.*.* or *.*.*")
    return Kind(match[1], match[2], match[3], tuple(map(int, numbers[:fixed])))


@lru_cache(maxsize=1024)
def parse_kind(text: str) -> Kind:
    """Parse a kind that has a full version."""
    kind = parse_pattern(text)
    if len(kind.version) < 3:
        raise Invalid("", f"{text!r} needs a full version, such as 1.0.0")
    return kind


def rule_family(kind: str, *, any_version: bool = False) -> str:
    """Validate the kind that a set of rules names, and return the family that they govern."""
    with errors_at("kind"):
        pattern = parse_pattern(kind)
        if not pattern.is_mastered:
            hint = "for example osdu:wks:master-data--Wellbore:1.*.*"
            raise Invalid("", "must be a wks kind of a master-data-- entity", hint)
        if not pattern.version or (len(pattern.version) > 1 and not any_version):
            raise Invalid("", "must fix the major version, and only that", "end it with 1.*.*")
    return pattern.family


def is_transformed(kind: Kind) -> bool:
    """Tell whether mappings run on this kind: it is raw, and not a document."""
    return kind.is_raw and kind.entity.lower() not in _DOCUMENT_ENTITIES
