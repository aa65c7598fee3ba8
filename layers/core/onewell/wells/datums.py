"""Finds the coordinate reference system that a name, a header or a cell stands for."""

import re
from functools import lru_cache

from onewell.core.text import alphanumeric

_DATUMS = {
    4326: "wgs84|wgs1984|worldgeodeticsystem(of)?1984|crs84",
    4267: "nad27|nad1927|northamerican(datum)?(of)?1927",
    4269: "nad83|nad1983|northamerican(datum)?(of)?1983",
    4230: "ed50|ed1950|european(datum)?(of)?1950",
    4258: "etrs89|etrs1989|euref89",
    4277: "osgb36|osgb1936",
    4283: "gda94|gda1994|mga94",
    7844: "gda2020|gda20|mga2020",
    4202: "agd66",
    4203: "agd84",
    4167: "nzgd2000",
    4272: "nzgd49|nzgd1949",
    4674: "sirgas2000|sirgas",
    4618: "sad69",
    4694: "posgar94",
    5340: "posgar2007|posgar07",
    6365: "itrf2008|itrf08",
    28992: "rijksdriehoek|rdnew",
}
DATUM_NAME = re.compile("|".join(f"(?P<epsg{code}>{names})" for code, names in _DATUMS.items()))
"""Finds a datum in text that is reduced to lower-case letters and digits."""
_UTM = re.compile(r"(?:utm|mga)?zone(\d\d?)(s?)|utm(\d\d?)(s?)", re.ASCII)
_FIRST_UTM_CODES = {4326: 32600, 4267: 26700, 4269: 26900, 4230: 23000, 4258: 25800, 4283: 28300, 7844: 7800}
_OF_HEIGHTS = re.compile(
    r"(r?kb|gl|gr|df|rt|msl|ahd|nap)\b.*|lat|n[ag]vd.*|.*(kelly|ground|floor|table|level).*", re.IGNORECASE
)
_EPSG = re.compile(r"(?:epsg|srid)?([0-9]{4,6})")


@lru_cache(maxsize=256)
def epsg_code(name: str) -> int | None:
    """Return the code for a datum's name, with a UTM zone if it has one, or for text such as `EPSG:4267`."""
    term = alphanumeric(name[:200])
    if match := _EPSG.fullmatch(term):
        return int(match[1])
    codes = {int(str(each.lastgroup)[4:]) for each in DATUM_NAME.finditer(term)}
    if len(codes) != 1:
        return None
    code = codes.pop()
    if zone := _UTM.search(DATUM_NAME.sub("-", term)):
        south = 100 * (code == 4326 and bool(zone[2] or zone[4]))
        return _FIRST_UTM_CODES[code] + south + int(zone[1] or zone[3]) if code in _FIRST_UTM_CODES else None
    return code


def names_a_datum(text: str) -> bool:
    """Tell whether a cell plainly names a coordinate system. Most bare numbers could as well be elevations."""
    code = epsg_code(text)
    return code is not None and (code in _DATUMS or not text.isdigit())


def is_datum_of_heights(text: str) -> bool:
    """Tell whether a cell names what depths are measured from, such as `KB 32ft`, and no coordinate system."""
    return bool(_OF_HEIGHTS.fullmatch(text[:200])) and not names_a_datum(text)


def geographic_datum(name: str) -> str:
    """Return the datum alone from a name such as `NAD83 UTM zone 13`, or "" if it has none."""
    match = DATUM_NAME.search(alphanumeric(name[:200]))
    return match[0].upper() if match else ""
