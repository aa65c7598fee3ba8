"""Takes a header apart into its words, unit and datum, and matches it with the catalogue's phrases."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from onewell.core.text import alphanumeric
from onewell.wells.attribute_definition import Attribute
from onewell.wells.catalogue import CATALOGUE
from onewell.wells.datums import DATUM_NAME, epsg_code
from onewell.wells.lengths import UNIT_WORDS, Unit
from onewell.wells.vocabulary import ENGLISH, FILLERS, FOREIGN

_LONGEST_HEADER = 100
_DBF_NAME_LENGTH = 10
_RUN = re.compile(r"1st|[A-Za-z]+|[0-9]+")
_TOKEN = re.compile(r"1st|(?:TD|MD|TVD)(?=(?:m|ft)\b)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_PHRASES = re.compile(
    r"\bP ?& ?A\b|\bt\.o\.v\.|\bo[nf] record\b|\blong(?=[ _]?name)|['\u2019]s\b|\b(yyyy|mm|dd)([/-](yyyy|mm|dd)){2}"
    r"|(?<![a-z])(b\.|below)[ _]?(ground|land|surface|r?kb|rt|gl)([ _](level|surface))?(?![a-z])",
    re.IGNORECASE,
)
"""P&A, which is one word, and then text that says nothing but whose words would mislead."""
_SHORT_DATUMS = {"83": "NAD83", "27": "NAD27", "84": "WGS84", "wgs": "WGS84", "4326": "WGS84", "rd": "RDNEW"}
_SPELLINGS = {**FOREIGN, **ENGLISH, **{word: (word,) for word in (*FILLERS, *UNIT_WORDS)}}
_STUMPS = {word[:length]: word for word in reversed(_SPELLINGS) for length in range(2, len(word))}
"""By its first letters, the first word that starts with them."""
_SHORTEST_STUMP = 5
_OWN_NAMES = {alphanumeric(column): column for column in CATALOGUE}
_QUALIFIERS = {
    "text": {"name", "description"},
    "date": {"date", "time"},
    "number": {"decimal", "degrees", "dms", "north", "south", "east", "west", "utm", "zone", "x", "y"},
    "boolean": set(),
}
_FALSE_FRIENDS = {"data": "date", "datum": "date", "actual": "current", "perf": "drill"}
"""What some English words mean beside foreign ones."""
_ALWAYS = frozenset(["well", "wellbore", "current"])


class Header(NamedTuple):
    """What a header says."""

    words: frozenset[str]
    unknown: tuple[str, ...] = ()
    unit: Unit | None = None
    datum: str = ""
    """With its UTM zone, if it has one."""
    is_foreign: bool = False


class Match(NamedTuple):
    """One way to read a header."""

    column: str
    rank: int
    """The number of the phrase that it fits, or 0 for the column's own name."""
    extra_words: int = 0
    needs_proof: bool = False
    """Whether it counts only if the values confirm it."""


@lru_cache(maxsize=4096)
def read_header(text: str) -> Header:
    """Take a header apart, however it is punctuated, run together, abbreviated or cut short."""
    text = text.strip()[:_LONGEST_HEADER]
    is_cut = len(text) == _DBF_NAME_LENGTH and " " not in text
    text = re.sub(r"_[0-9]?$", "", text) if is_cut else text
    text = _PHRASES.sub(lambda match: " PA " if "&" in match[0] else " ", text.replace("#", " number "))
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.replace("ø", "o").replace("Ø", "O")))
    tokens, datum = _without_datum(_tokens(text))
    pieces: list[str] = []
    unknown = re.findall(r"[^\W\x00-\x7f]+", text)
    for place, token in enumerate(tokens, 1):
        found = _split(token, is_cut and place == len(tokens))
        pieces += found
        unknown += [] if found else [token]
    words = {word for piece in pieces if piece not in FILLERS for word in _SPELLINGS[piece]}
    is_foreign = any(piece not in ENGLISH and piece in FOREIGN for piece in pieces)
    if is_foreign or {"start", "datum"} <= words:
        words = {_FALSE_FRIENDS.get(word, word) for word in words}
    units = {UNIT_WORDS[word] for word in words if word in UNIT_WORDS}
    unit = units.pop() if len(units) == 1 else None
    return Header(frozenset(words - UNIT_WORDS.keys()), tuple(unknown), unit, datum, is_foreign)


@lru_cache(maxsize=4096)
def matches(text: str, prefix: str = "") -> list[Match]:
    """List the columns that a header could be. `prefix` is an unknown word that many of the file's headers have."""
    own = _OWN_NAMES.get(alphanumeric(text))
    header = read_header(text)
    unknown = [word for word in header.unknown if word != prefix]
    found = {own: Match(own, 0)} if own else {}
    for attribute, rank, words, mark, allowed in _phrases() if len(unknown) < 2 else ():
        is_in_other_unit = header.unit and attribute.type != "number"
        if words <= header.words <= allowed and not is_in_other_unit and (mark == "*" or not unknown):
            match = Match(attribute.column, rank, len(header.words - words), mark == "?" or bool(unknown))
            found.setdefault(attribute.column, match)
    return list(found.values())


@cache
def _phrases() -> list[tuple[Attribute, int, frozenset[str], str, frozenset[str]]]:
    """List each phrase's attribute, rank, words and mark, and all the words that a header may have with it."""
    return [(attribute, *phrase) for attribute in CATALOGUE.values() for phrase in _phrases_of(attribute)]


def _phrases_of(attribute: Attribute) -> Iterator[tuple[int, frozenset[str], str, frozenset[str]]]:
    usual = _ALWAYS | (set() if attribute.unit == "ft" else _QUALIFIERS[attribute.type])
    for rank, phrase in enumerate(filter(None, attribute.headers.split(", ")), 1):
        words, mark = frozenset(phrase.rstrip("?*!").split()), phrase[-1]
        yield rank, words, mark, words.union(usual, () if mark == "!" else attribute.qualifiers.split())


def _tokens(text: str) -> list[str]:
    """Split text at its marks, digits and capitals, unless the capitals mislead, as they do in `ABDdate`."""
    tokens: list[str] = []
    for run in _RUN.findall(text):
        by_case = [token.lower() for token in _TOKEN.findall(run)]
        is_misleading = not all(_split(token, False) for token in by_case) and _split(run.lower(), False)
        tokens += [run.lower()] if is_misleading else by_case
    return tokens


def _without_datum(tokens: list[str]) -> tuple[list[str], str]:
    """Take out the tokens that name a datum, a UTM zone or an EPSG code."""
    text = " ".join(tokens)
    zone = re.search(r"(?<=utm)( zone| z)? (\d\d?)\b( [ns]\b)?", text)
    text = text.replace(f"utm{zone[0]}", "utm") if zone else text
    if code := re.search(r"(epsg|srid) \d{4,6}\b", text):
        return text.replace(code[0], " ").split(), code[0].upper().replace(" ", ":")
    if match := DATUM_NAME.search(text.replace(" ", "")):
        rest = re.sub(" ?".join(match[0]), " ", text).split()
        name = f"{match[0].upper()} UTM {zone[2]}{(zone[3] or '').strip().upper()}" if zone else match[0].upper()
        return rest, name if epsg_code(name) else ""
    short = next((token for token in tokens if token in _SHORT_DATUMS), "")
    return [token for token in text.split() if token != short], _SHORT_DATUMS.get(short, "")


@lru_cache(maxsize=4096)
def _split(token: str, is_cut: bool) -> tuple[str, ...]:
    """Split run-together text into the fewest known words, or into none. If it `is_cut`, the last may be a stump."""
    if whole := _word(token, is_cut):
        return (whole,)
    splits = [
        (first, *rest)
        for length in range(len(token) - 1, 0, -1)
        if (first := _word(token[:length], False)) and (length > 1 or token[0] in "xym") and token[length:] != "s"
        if (rest := _split(token[length:], is_cut)) and (first == token[:length] or len(rest[0]) > 3)
    ]
    return min(splits, key=lambda words: (len(words), len("".join(words)), -len(words[-1])), default=())


def _word(text: str, is_cut: bool) -> str | None:
    """Return the known word that text is, or that it is enough of, as `comple` is of `completed`."""
    if text in _SPELLINGS:
        return text
    return _STUMPS.get(text) if is_cut or len(text) >= _SHORTEST_STUMP else None
