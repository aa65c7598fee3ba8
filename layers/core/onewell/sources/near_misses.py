"""Refuses a name that is probably a slip for a known source's, as a document under it would have no effect."""

import re
from collections.abc import Collection, Iterable

from onewell.core.errors import Invalid
from onewell.sources.registry import SourceNames, fold_name

_WORD = re.compile(r"\d+|[^\W\d_]+")
_SHORTEST_MISTYPED_WORD = 4

_IF_NEW = 'if it is a new source, apply a source document for it with "new": true'


class NearMisses:
    """Checks names against the sources that have been loaded, or have a source document."""

    def __init__(self, loaded: Iterable[str], documented: Iterable[str]) -> None:
        self._loaded, self._documented = SourceNames(loaded), set(documented)
        self._saved = self._loaded.known | self._documented

    def check(self, name: str, at: str) -> None:
        """Raise `Invalid` if a name is not a source's, and is nearly one's."""
        self._check_spelling(name, at)
        if name not in self._loaded.known | self._documented and (near := _nearest(name, self._saved)):
            raise Invalid(at, f"there is no source {name!r}", f"did you mean {near!r}? {_IF_NEW.capitalize()}")

    def declare(self, name: str, at: str, *, is_new: bool) -> None:
        """Check the name of a source document, which the documents applied with it may then use."""
        if is_new:
            self._check_spelling(name, at)
        else:
            self.check(name, at)
        self._documented.add(name)

    def known(self) -> set[str]:
        return self._loaded.known | self._documented

    def _check_spelling(self, name: str, at: str) -> None:
        own = self._loaded.find(name) or SourceNames(self._documented).find(name) or name.strip()
        if own != name:
            raise Invalid(at, f"there is no source {name!r}", f"did you mean {own!r}?")


def _nearest(name: str, known: Collection[str]) -> str | None:
    words = _WORD.findall(fold_name(name))
    return next((each for each in sorted(known) if _is_slip(words, _WORD.findall(fold_name(each)))), None)


def _is_slip(given: list[str], known: list[str]) -> bool:
    """Tell whether two names differ only in their separators, or by one keystroke in one word.

    Numbers and short words tell sources apart on purpose, as in `vendor2` and `state_nd`.
    """
    from rapidfuzz.distance import OSA  # It is slow to import.

    if given and "".join(given) == "".join(known):
        return True
    if len(given) != len(known):
        return False
    match [pair for pair in zip(given, known, strict=True) if pair[0] != pair[1]]:
        case [(ours, theirs)] if ours.isalpha() and theirs.isalpha():
            return min(len(ours), len(theirs)) >= _SHORTEST_MISTYPED_WORD and OSA.distance(ours, theirs) == 1
    return False
