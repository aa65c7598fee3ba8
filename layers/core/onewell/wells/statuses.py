"""Reads a delivered status as one of a few standard ones. A short code means something only with its regulator."""

from collections.abc import Mapping
from functools import lru_cache

from onewell.core.text import words

STANDARD_STATUS = "STANDARD_STATUS"

STATUSES: dict[str, str | None] = {
    "Active": "Active",
    "Injecting": "Active",
    "Completed": "Completed",
    "Drilling": "Drilling",
    "Drilled": "Drilled",
    "Unplugged": None,
    "Inactive": "Inactive",
    "Suspended": "Suspended",
    "Confidential": None,
    "Abandoned": "Abandoned",
    "Plugged": "Abandoned",
    "Permitted": "Permitted",
    "Cancelled": "Cancelled",
}
"""The standard statuses, most active first, each with its OSDU `FacilityStateType` if it has one."""

VAGUE_STATUSES = ("Unplugged", "Confidential")

# fmt: off
_EVERYWHERE = {
    "Active": "A, AC, ACT, PR, PROD, producing, producer, producing well, active producer, flowing, pumping, "
              "flowing gas, flowing oil, pumping gas, pumping oil, online, operating",
    "Injecting": "INJ, injection, injector, active injection, active injector, disposing",
    "Completed": "complete, completed well",
    "Drilling": "DRL, DRLG, spud, spudded",
    "Drilled": "DUC, NC, WOC, not completed, waiting on completion, drilled uncompleted, drilled and cased, "
               "drilling completed, predrilled",
    "Inactive": "I, IA, SI, shut in, shut-in, shutin, idle, shut in producer, shut in oil, shut in gas",
    "Suspended": "TA, T&A, temporarily abandoned, temp abandoned, temporary abandonment, SUSP, suspension",
    "Confidential": "CONF, tight hole",
    "Abandoned": "AB, ABD, ABND, ABD zone, abandoned zone, abandoned unapproved, orphan, orphaned, junked",
    "Plugged": "PA, P&A, P & A, P&A approved, plugged and abandoned, plugged & abandoned, permanently abandoned, "
               "plugged site released, "
               "plugged not released, dry, dry hole, dry and abandoned, D&A, J&A, junked and abandoned",
    "Permitted": "permit, LOC, location, planned, APD, new, permit issued, approved permit, permit to drill, "
                 "permitted injection well",
    "Cancelled": "canceled, PNC, EXP, expired, expired permit, permit expired, permit cancelled, permit canceled, "
                 "cancelled permit, abandoned location, never drilled, will never be drilled",
}
_REGULATORS = {
    "ND": {"Inactive": "IA, IAW", "Suspended": "TAO, TATD, TASC, TAI", "Drilled": "NCW", "Permitted": "LOCR"},
    "MT": {"Injecting": "IA", "Plugged": "AX", "Abandoned": "AU", "Completed": "C", "Permitted": "PI"},
    "OK": {"Unplugged": "AC", "Plugged": "PAFF, PASF, PASUR", "Abandoned": "OR", "Cancelled": "EX", "Inactive": "TM",
           "Permitted": "ND", "Drilling": "SP"},
    "NY": {"Inactive": "IN", "Plugged": "PB", "Permitted": "PI", "Drilling": "DG", "Drilled": "DC",
           "Cancelled": "EX, CA, VP"},
    "CO": {"Injecting": "IJ", "Drilling": "DG", "Drilled": "WO", "Cancelled": "AL, EP", "Permitted": "AP",
           "Suspended": "SO"},
    "BSEE": {"Permitted": "AST", "Cancelled": "CNL", "Completed": "COM", "Suspended": "DSI", "Plugged": "ST"},
    "AB": {"Unplugged": "issued, amended, re-entered", "Plugged": "RecCertified, RecExempt"},
    "NO": {"Inactive": "closed"},
}
# fmt: on


@lru_cache(maxsize=4096)
def status_key(text: str) -> str:
    """Return the text by which two spellings of one status are equal."""
    return "".join(words(text.replace("&", " and "))) or text


def _by_key(spellings: Mapping[str, str]) -> dict[str, str]:
    return {status_key(each): status for status, listed in spellings.items() for each in listed.split(", ")}


_SHIPPED = {
    "": _by_key(_EVERYWHERE) | {status_key(status): status for status in STATUSES},
    **{regulator: _by_key(spellings) for regulator, spellings in _REGULATORS.items()},
}

type StatusAliases = Mapping[str, Mapping[str, str]]
"""Standard statuses by regulator, or "" for all, and then by `status_key`."""


def standard_status(text: str, regulator: str, aliases: StatusAliases | None = None) -> str | None:
    """Return the standard status for a delivered one. Users' aliases come before the shipped ones."""
    key = status_key(text)
    for table in (aliases or {}, _SHIPPED):
        for scope in (regulator, ""):
            if scope in table and key in table[scope]:
                return table[scope][key]
    return None


def spellings_by_osdu_code() -> dict[str, list[str]]:
    """List the spellings that mean the same under any regulator, by their `FacilityStateType`."""
    spellings: dict[str, list[str]] = {}
    for status, code in STATUSES.items():
        if code:
            spellings.setdefault(code, []).extend([status] * (status != code) + _EVERYWHERE[status].split(", "))
    return spellings


def regulator_of(columns: Mapping[str, object], designation: str = "") -> str:
    """Name the regulator of a well with these standard columns: a state's or province's letters, BSEE or NO."""
    if str(columns.get("API10", ""))[:2] in ("55", "56", "60", "61"):
        return "BSEE"
    if (
        designation.startswith("NO ")
        or "NPDID" in columns
        or str(columns.get("COUNTRY", "")).casefold() in ("no", "norway", "norge")
    ):
        return "NO"
    return str(columns.get("STATE", "")).upper()
