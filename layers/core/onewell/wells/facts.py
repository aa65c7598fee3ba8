"""Groups the catalogue's columns into facts: what is chosen as a whole, with the OSDU attribute that repeats it."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from onewell.wells.attribute_definition import Attribute, Osdu
from onewell.wells.catalogue import CATALOGUE
from onewell.wells.columns import POSITIONS
from onewell.wells.statuses import STANDARD_STATUS

type Summary = Literal["original", "earliest", "active", "path"]
"""From which wellbore a Well takes a fact. Those of the `path` all come from one, the most active that has any."""


@dataclass(frozen=True, eq=False)
class Fact:
    """One thing that a source says about a well."""

    attribute: Attribute
    column: str
    columns: tuple[str, ...]
    """The attribute's column, and then those that go with it, as a longitude goes with its latitude."""
    osdu: Osdu | None
    summary: Summary
    about: str | None
    """The column of the fact that this one describes. It comes only from a source that agrees on that fact."""


KEY_COLUMNS = {"CHOSEN_ID": "FacilityID", "DATASOURCE": "Source"}
"""These name a contributor, and say nothing on which sources could agree."""

_WITH = {**{latitude: (longitude,) for latitude, longitude in POSITIONS.values()}, "STATUS": (STANDARD_STATUS,)}
_ABOUT = {
    "WELL_NUMBER": "WELL_NAME",
    "API12": "API10",
    "API14": "API12",
    "COUNTY": "STATE",
    "STATUS_DATE": "STATUS",
    "ELEVATION_TYPE": "ELEVATION",
    **{
        f"{operator}_{detail}": operator
        for operator in ("CURRENT_OPERATOR", "PREVIOUS_OPERATOR")
        for detail in ("ALIAS", "CODE", "TICKER")
    },
}
_SUMMARIES: dict[Summary, str] = {
    "original": """CHOSEN_ID DATASOURCE CHOSEN_KEY_ID WELL_NAME WELL_NUMBER FORMER_WELL_NAME API12 API14 UWI NPDID
        NLOG_CODE IHS_ID DRILLINGINFO_ID INPT_ID ARIES_ID PHDWIN_ID RSEG_ID SPGCI_ID TGS_ID SURFACE_LATITUDE""",
    "earliest": "PERMIT_DATE SPUD_DATE DRILL_START_DATE FIRST_PROD_DATE",
    "path": "MEASURED_DEPTH TRUE_VERTICAL_DEPTH LATERAL_LENGTH HOLE_DIRECTION TOE_LATITUDE HEEL_LATITUDE AZIMUTH",
}


def _fact(attribute: Attribute) -> Fact:
    column = attribute.column
    usual: Summary = "original" if attribute.level == "well" else "active"
    summary = next((each for each, columns in _SUMMARIES.items() if column in columns.split()), usual)
    osdu = None if column == "WELL_NUMBER" else attribute.osdu
    return Fact(attribute, column, (column, *_WITH.get(column, ())), osdu, summary, _ABOUT.get(column))


_ATTRIBUTES = [*(Attribute(column, level="both", osdu=Osdu(path)) for column, path in KEY_COLUMNS.items())]
_ATTRIBUTES += [each for column, each in CATALOGUE.items() if not column.endswith("_LONGITUDE")]
FACTS = sorted(map(_fact, _ATTRIBUTES), key=lambda fact: bool(fact.about))
"""Each comes after the fact that it is about."""

_BY_COLUMN = {column: fact for fact in FACTS for column in fact.columns}


@lru_cache(maxsize=4096)
def fact_of(column: str) -> Fact:
    """Return the fact that a column belongs to. A column of the user's own is a fact by itself."""
    return _BY_COLUMN.get(column) or _fact(Attribute(column))


@cache
def facts_under(property: str, entity: str) -> list[Fact]:
    """List the facts that an OSDU property of a Well or a Wellbore holds."""
    return [fact for fact in FACTS if fact.osdu and fact.osdu.path == property and has_osdu_form(fact, entity)]


@cache
def osdu_facts(entity: str) -> list[Fact]:
    """List the facts that a Well or a Wellbore has as OSDU attributes."""
    return [fact for fact in FACTS if has_osdu_form(fact, entity)]


def has_osdu_form(fact: Fact, entity: str) -> bool:
    """Tell whether a Well or a Wellbore has the fact as an OSDU attribute, besides its columns."""
    return bool(fact.osdu) and fact.attribute.level in ("both", entity.lower())


OSDU_PROPERTIES = frozenset(fact.osdu.path for fact in FACTS if fact.osdu)
