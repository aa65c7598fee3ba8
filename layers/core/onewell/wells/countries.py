"""Says in which unit a country's wells are measured, from its name, one of its provinces or a position."""

from typing import Literal

from onewell.core.text import alphanumeric
from onewell.wells.counties import states
from onewell.wells.identifiers import us_state_code

type Custom = Literal["feet", "metres", "either"]

UNITED_STATES = ("us", "usa", "unitedstates", "unitedstatesofamerica")
NORTH_AMERICA = (*UNITED_STATES, "ca", "can", "canada")
_METRIC_COUNTRIES = """ca can canada mx mex mexico méxico br bra brazil brasil ar arg argentina chile bolivia au aus
australia nz nzl newzealand no nor norway norge nl nld netherlands thenetherlands nederland de germany deutschland fr
france it italy es spain pl poland at austria hu hungary ro romania ua ukraine ru russia kz kazakhstan cn china india"""
_METRIC_PROVINCES = """ab alberta bc britishcolumbia sk saskatchewan mb manitoba on ontario qc quebec québec ns
novascotia nb newbrunswick nl newfoundland newfoundlandandlabrador yt yukon nt northwestterritories nu nunavut qld
queensland nsw newsouthwales vic victoria tas tasmania sa southaustralia westernaustralia northernterritory"""
_SEAS_OF_THE_US = ((-97.5, 26, -81, 30.5), (-126, 32.5, -117, 48.4), (-180, 51, -141, 75), (-81, 27, -66.5, 41.3))
_METRIC_REGIONS = {
    "Canada": (-141, 41.6, -42, 84),
    "Mexico": (-118, 14.5, -86, 32.7),
    "Brazil, east": (-56, -35, -28, 5.5),
    "the south of South America, and the Amazon": (-68.5, -56, -52, 0),
    "Patagonia": (-76, -56, -68.5, -19),
    "Australia": (110, -45, 156, -10.3),
    "New Zealand": (163, -52, 180, -32),
    "Norway, south": (2.6, 56.15, 12, 58),
    "Norway": (1.75, 58, 38, 82),
    "the Dutch North Sea": (3, 51, 9, 55.3),
    "continental Europe": (-5, 42, 40, 50),
    "central Europe": (3, 50, 40, 54.5),
}
"""West, south, east and north. They are rough, as a whole list's positions are counted."""


def custom_of_country(name: str) -> Custom | None:
    """Return a country's usual unit. In Britain, the Middle East and many other places, either is used."""
    term = alphanumeric(name)
    if term in UNITED_STATES:
        return "feet"
    return "metres" if term in _METRIC_COUNTRIES.split() else "either" if term.isalpha() else None


def custom_of_state(name: str) -> Custom | None:
    """Return the usual unit in a state of the US or Australia, or a Canadian province."""
    return "feet" if us_state_code(name) else "metres" if alphanumeric(name) in _METRIC_PROVINCES.split() else None


def custom_at(latitude: float, longitude: float) -> Custom:
    """Return the usual unit at a position, on land or at sea."""
    if is_in_the_us(latitude, longitude):
        return "feet"
    return "metres" if any(_holds(box, latitude, longitude) for box in _METRIC_REGIONS.values()) else "either"


def is_in_the_us(latitude: float, longitude: float) -> bool:
    """Tell whether a position is in the United States or its waters."""
    if latitude < 18 or longitude > -66:
        return False
    at_sea = any(_holds(box, latitude, longitude) for box in _SEAS_OF_THE_US)
    return at_sea or any(state.is_near(latitude, longitude, 2) for state in states().values())


def _holds(box: tuple[float, float, float, float], latitude: float, longitude: float) -> bool:
    return box[0] <= longitude <= box[2] and box[1] <= latitude <= box[3]
