"""Takes well names, as they are really written, apart into the lease and the number.

`#1-04H Smith Fed.`, `SMITH FEDERAL 1-4 H` and `SMITH FEDERAL (JONES 2) 1-4H` all have the lease `SMITH`, the
digits `1 4` and the letters `H`. The last also has the former lease `JONES`.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_NUMBER_WORD = re.compile(r"\b(NO|NUM|NUMBER|NR)\b[-.]?\s*(?=#?\s*\d)")
_TOKEN = re.compile(r"[^\W_]+")
_TRACT_LETTER = re.compile(r"(?<![\w-])([A-Z])-?(?=\d)")
_RUN = re.compile(r"\d+|\D+")
_BENCH = re.compile(r"\d[A-Z]+(\d+)[A-Z]*\s*$|\d\D+\d+\D+0?([2-9])[ -]?[A-Z]*H\s*$")
_SLASHED = re.compile(r"\b([A-Z])/([A-Z])\b")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_AS_DATE = re.compile(rf"(?<=\s)(?:(\d\d?)-({'|'.join(_MONTHS)})|({'|'.join(_MONTHS)})-(\d\d))$")
"""What a spreadsheet makes of the numbers 2-12 and 1-34: 12-Feb and Jan-34."""
_CANCELLED = re.compile(r"(?<=[\dH ])PNC$")
"""North Dakota frees a cancelled permit's name for another well by adding this."""
_CANCELLED_LETTERS = "PNC"

_SPELLINGS = {
    short: full
    for full, shorts in {
        "FEDERAL": "FED FEDL FDRL",
        "STATE": "ST",
        "UNIT": "UN UT UNT",
        "GOVERNMENT": "GOV GOVT",
        "TRACT": "TR TRT",
        "ESTATE": "EST",
        "BROTHERS": "BROS",
        "CREEK": "CRK",
        "MOUNTAIN": "MT MTN",
        "SAND": "SD",
        "NE": "NORTHEAST",
        "NW": "NORTHWEST",
        "SE": "SOUTHEAST",
        "SW": "SOUTHWEST",
        "N": "NORTH",
        "S": "SOUTH",
        "E": "EAST",
        "W": "WEST",
    }.items()
    for short in shorts.split()
}
# What a well is used for, and legal filler, come and go while the well stays the same.
_NOISE = frozenset(
    [
        "SWD",
        "SWDW",
        "WDW",
        "WIW",
        "WI",
        "WSW",
        "INJ",
        "DISPOSAL",
        "WELL",
        "LEASE",
        "ET",
        "AL",
        "ETAL",
        "UX",
        "ETUX",
        "THE",
        "AND",
        "INC",
        "LLC",
    ]
)
_COMMON_WORDS = frozenset(["FEDERAL", "STATE", "UNIT", "GOVERNMENT", "TRACT", "COM", "GAS", "FEE", "USA", "OF"])
_PLACEHOLDERS = frozenset(["UNKNOWN", "UNK", "UNNAMED", "NONE", "NULL", "TBD", "CONFIDENTIAL", "NA"])
_LONGEST_NUMBER_LETTERS = 4
_LONE_NUMBER_LETTERS = re.compile(r"[A-Z]|H[A-Z]|[A-Z]{1,2}H|ST")


class WellName(NamedTuple):
    leases: tuple[str, ...] = ()
    """The words that tell the lease from others, in alphabetical order; then any former names and initials."""
    digits: str = ""
    """The number's runs of digits, in order and without leading zeros."""
    letters: str = ""
    """The number's letters, such as the TFH of 12-33TFH. The B of HAWK B-3 belongs to the lease."""
    whole: str = ""
    """The name and number in one form. Empty without a lease, as a number alone fits many wells."""
    bench: str = ""
    """The digit that tells a later well from the first of its number, such as the 2 of 1-8H2 and of 1-8-2H."""
    identities: tuple[str, ...] = ()
    """Each lease with its number. A former name keeps its own number, if it has one."""

    @property
    def number(self) -> str:
        return f"{self.digits} {self.letters}".strip()

    @property
    def is_horizontal(self) -> bool:
        """Tell whether the number is a horizontal well's, with an H or a long grid reference."""
        return "H" in self.letters or self.digits.count(" ") >= 3


@lru_cache(maxsize=4096)
def parse_well_name(text: str) -> WellName:
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    text = _NUMBER_WORD.sub(
        " ", text[:200].upper().replace("_", "-").replace("'", "").replace("\u2019", "").replace("N/A", "")
    )
    text, is_cancelled = _CANCELLED.subn("", _AS_DATE.sub(_number_of_date, _SLASHED.sub(r"\1\2", text)))
    former = _BRACKETS.findall(text)
    words, digits, letters = _parts(current := _BRACKETS.sub(" ", text) if former else text)
    if words and _PLACEHOLDERS.issuperset(words):
        return WellName()
    tracts = _TRACT_LETTER.findall(current)
    own_letters = "".join(_parts(_TRACT_LETTER.sub("", current))[2] if tracts else letters)
    if is_cancelled:
        letters = [own_letters := f"{_CANCELLED_LETTERS}{own_letters}"]
    number = " ".join([*digits, own_letters]).strip()
    numbers = {_lease(words, tracts): number}
    for each in former:
        lease = _lease(_parts(each)[0], _TRACT_LETTER.findall(each))
        numbers.setdefault(lease, parse_well_name(each).number or number)
    if "UNIT" in words[2:]:
        initials = "".join(word[0] for word in words[: words.index("UNIT", 2) + 1])  # Units are also known by them.
        numbers.setdefault(" ".join(sorted([initials, *tracts])), number)
    numbers.pop("", None)
    # BRITT A-6 2 is also written BRITT A 6 2, so here it does not matter which side a letter is on.
    long, loose = [], "".join(letters)
    for word in words:
        if len(word) > 1:
            long.append(word)
        else:
            loose += word
    return WellName(
        tuple(numbers),
        " ".join(digits),
        own_letters,
        " ".join([*sorted(long), "#", *digits, *sorted(loose)]) if words else "",
        (bench[1] or bench[2]).lstrip("0") if (bench := _BENCH.search(current)) else "",
        tuple(f"{lease} # {each}" for lease, each in numbers.items()),
    )


def _number_of_date(match: re.Match[str]) -> str:
    return f"{_MONTHS.index(match[2] or match[3]) + 1}-{match[1] or match[4]}"


def _lease(words: list[str], tracts: list[str]) -> str:
    telling = [word for word in words if word not in _COMMON_WORDS]
    chosen = telling if max(map(len, telling), default=0) > 2 else words
    return " ".join(sorted(chosen + tracts)) if words else ""


def _parts(text: str) -> tuple[list[str], list[str], list[str]]:
    """Split a name into its words, the runs of digits, and the number's letters."""
    words, digits, letters = [], [], []
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token.isdecimal():
            digits.append(token.lstrip("0") or "0")
            continue
        numbered = not token.isalpha() and any(map(str.isdigit, token))
        for run in _RUN.findall(token) if numbered else (token,):
            if run.isdigit():
                digits.append(run.lstrip("0") or "0")
            elif run in _NOISE:
                continue
            elif len(run) <= _LONGEST_NUMBER_LETTERS if numbered else len(run) <= 3 and _is_part_of_number(text, match):
                letters.append(run)
            else:
                words.append(_SPELLINGS.get(run, run))
    return words, digits, letters


def _is_part_of_number(text: str, match: re.Match[str]) -> bool:
    """Tell whether letters belong to the number: those of `1-A`, `A-1` and `SMITH 1 H`, but not `1 E SMITH`."""
    if not _LONE_NUMBER_LETTERS.fullmatch(match[0]):
        return False
    before, after = text[: match.start()], text[match.end() :]
    return bool(
        re.search(r"\d-$", before) or re.match(r"-\d", after) or (re.search(r"\d\w*\s+$", before) and not after.strip())
    )
