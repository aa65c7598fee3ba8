"""Defines the shipped match rules for well rows. They are ordinary documents, and can be replaced."""

from typing import Any

from onewell.core.json import Json
from onewell.wells.codes import DESIGNATIONS
from onewell.wells.match_keys import (
    COUNTY,
    DRILLED,
    OPERATOR,
    SPUD_DAY,
    STATE,
    alias,
    beyond,
    depth,
    differs,
    if_known,
    name,
    same,
    spud,
    within,
)

SOURCE = "well-headers"


def _rule(title: str, *keys: Json, **fields: Any) -> Json:
    return {"name": title, "matchKeys": list(keys), **fields}


# Exact keys and distances make the indexes. There are six for a list with names, positions, counties and operators.
_DIGITS = name("wellDigits", default="-")
_ROOT = name("wellRoot", also=alias("FormerName"))
_IN_THE_COUNTY = (_ROOT, COUNTY, if_known(STATE))
_LONG_NAME = (name("wellNameAndNumber"), name("wellNumberOfTwo"))
_NAME_AND_OPERATOR = (name("wellNameAndNumber"), OPERATOR)
_LAND = alias("LandLocation")

_LETTERS = same(name("wellLetters"), default="-")
_BENCH = same(name("wellBench"), default="-")
_LIKE_LEASE = name("wellName", similarity=0.76)
_PART_OF_THE_LEASE = name("wellName", similarity=0.35, maxSimilarity=0.74)
_OTHER_LEASE = name("wellName", maxSimilarity=0.74)
_ANY_NAME = (same(name("wellIdentity", also=alias("FormerName"))), name("wellNameAndNumber", similarity=0))
"""The second key passes always, and makes the current name fit better than a former one."""
_LIKER_NUMBER_FIRST = if_known(name("wellDigits", similarity=0))
_OTHER_STYLE = name("wellNumberParts", maxSimilarity=0, default=0)
_TWO_PARTS, _THREE_PARTS = same(name("wellNumberOfTwo")), same(name("wellNumberOfThree"))
_NUMBERED, _NO_PAD_WELL = same(name("conventionalWell")), same(name("notHorizontal"))
_IN_THE_DISTRICT = (beyond(500), if_known(within(25_000)))
_NOT_CANCELLED = same(DRILLED, default="drilled")
"""Fails if one is a cancelled permit, and the other is not known to be one."""
_NO_DOUBT = (_NOT_CANCELLED, if_known(spud(366)))
_ONE_HOLE = (_NOT_CANCELLED, if_known(spud(31)))

_FALLBACKS = [
    _rule("the same licence", alias("Licence"), withinSource=True),
    _rule("events at one location", alias("UWI", normalize="uwiLocation"), withinSource=True),
    _rule("the same name nearby", _DIGITS, name("wellNameAndNumber", similarity=1), _NOT_CANCELLED, within(500)),
]

# Neighbours on a pad share a lease and differ by a character of the number, so a rule that accepts that needs more.
# fmt: off
_LAST_RESORTS = [
    _rule("the same number and a like lease nearby", _DIGITS, _LETTERS, _LIKE_LEASE, _NOT_CANCELLED, within(500)),
    _rule("a former name nearby", _ROOT, *_ANY_NAME, _NOT_CANCELLED, within(500)),
    _rule("a like lease, and a group of digits more or less, close by",
          _OTHER_STYLE, name("wellDigits", similarity=0.8), _LETTERS, _BENCH, _LIKE_LEASE, *_NO_DOUBT, within(200)),
    _rule("a like lease, and the number's letters cut short, very close",
          _DIGITS, if_known(name("wellLetters", similarity=0.5)), _LIKE_LEASE, *_NO_DOUBT, within(150)),
    _rule("the same name a few kilometres off", _ROOT, *_ANY_NAME, *_NO_DOUBT, within(5_000)),
    _rule("the same number and section, and a like lease", _DIGITS, _LAND, _LETTERS, _LIKE_LEASE, *_NO_DOUBT),
    _rule("the same name, county and operator",
          *_IN_THE_COUNTY, *_ANY_NAME, same(OPERATOR), *_NO_DOUBT),
    _rule("the same name in the same county",
          *_IN_THE_COUNTY, *_ANY_NAME, if_known(_LAND), *_NO_DOUBT, if_known(within(25_000))),
    _rule("the same name and operator, over the county line", *_NAME_AND_OPERATOR, *_NO_DOUBT, *_IN_THE_DISTRICT),
    _rule("the same long name, over the county line", *_LONG_NAME, *_NO_DOUBT, *_IN_THE_DISTRICT),
    _rule("the same spud date and depth, close by", spud(0), depth(10), _LIKER_NUMBER_FIRST, within(200)),
    _rule("a like lease and the number reordered, very close",
          same(name("wellDigitsSorted")), _TWO_PARTS, _LETTERS, _BENCH, _LIKE_LEASE, *_NO_DOUBT, within(100)),
    _rule("a like lease and the same long number with other letters, very close",
          _DIGITS, _THREE_PARTS, _LIKE_LEASE, *_ONE_HOLE, within(100)),
    _rule("the same number close by, where a lease is missing",
          _DIGITS, name("wellDigits", similarity=1), _LETTERS, if_known(_LIKE_LEASE), _NOT_CANCELLED, within(200)),
    _rule("the same number and part of the lease, close by",
          _DIGITS, name("wellDigits", similarity=1), _LETTERS, _PART_OF_THE_LEASE, _NUMBERED, *_ONE_HOLE, within(300)),
    _rule("renumbered in another style, and close by",
          _NO_PAD_WELL, _OTHER_STYLE, _LIKE_LEASE, *_ONE_HOLE, within(150)),
    _rule("renamed, and close by", _NO_PAD_WELL, _OTHER_LEASE, *_ONE_HOLE, within(150)),
    _rule("a group of digits more or less, where a lease is missing",
          _NUMBERED, _OTHER_STYLE, name("wellDigits", similarity=0.8), if_known(_LIKE_LEASE), *_ONE_HOLE, within(100)),
    _rule("renamed with its number, and close by", same(_DIGITS), _NUMBERED, _OTHER_LEASE, *_ONE_HOLE, within(200)),
    _rule("renumbered under a like lease, and close by",
          _NUMBERED, name("wellName", similarity=0.76, maxSimilarity=0.99), *_ONE_HOLE, within(150)),
    _rule("renumbered, at the very same point", _NUMBERED, _TWO_PARTS, _LIKE_LEASE, *_ONE_HOLE, within(2)),
    _rule("the same number, county and operator, and a misspelt lease",
          *_IN_THE_COUNTY, same(_DIGITS), _LETTERS, name("wellName", similarity=0.85), same(OPERATOR), *_NO_DOUBT,
          if_known(within(1_000))),
    _rule("the same long name in the same county",
          *_IN_THE_COUNTY, *_ANY_NAME, _TWO_PARTS, *_NO_DOUBT),
    _rule("a cancelled permit of the same name nearby",
          _ROOT, *_ANY_NAME, if_known(DRILLED), if_known(spud(366)), within(500)),
]

_NEAR_MISSES = [
    _rule("twice in one source",
          _ROOT, same(name("wellNameAndNumber")), _NOT_CANCELLED, if_known(spud(31)), within(100),
          withinSource=True),
    _rule("the same name within a few kilometres", _ROOT, *_ANY_NAME, within(5_000)),
    _rule("a like lease and number, close by", _LIKE_LEASE, name("wellDigits", similarity=0.5), within(200)),
    _rule("the same digits and a like lease nearby", _DIGITS, name("wellName", similarity=0.35), within(500)),
    _rule("a like lease very close", _LIKE_LEASE, within(70)),
    _rule("a like number very close", name("wellDigits", similarity=0.7), within(50)),
    _rule("conventional wells close by", _NUMBERED, if_known(name("wellName", similarity=0)), within(200)),
    _rule("an unnumbered well close by", _NO_PAD_WELL, name("wellName", similarity=0), within(200)),
    _rule("the same number and a like lease, a little way off", _ROOT, name("wellName", similarity=0.6), within(2_500)),
    _rule("the very same point", name("wellName", similarity=0), within(3)),
    _rule("the same name and operator", *_NAME_AND_OPERATOR, if_known(STATE), if_known(within(100_000))),
    _rule("the same long name", *_LONG_NAME, if_known(STATE), if_known(within(100_000))),
    _rule("the same name in the county", *_IN_THE_COUNTY, *_ANY_NAME),
    _rule("a like name in the county", *_IN_THE_COUNTY, name("wellName", similarity=0.5), if_known(within(10_000))),
    _rule("the same number under another lease, nearby",
          _DIGITS, name("wellDigits", similarity=1), _NO_PAD_WELL, beyond(200), within(300)),
    _rule("a like lease close by", _LIKE_LEASE, within(100)),
    _rule("no name, very close", name("wellNameAndNumber", default="-", maxSimilarity=0), within(70)),
]

_NO_LIKE_LEASE = differs(name("wellName"))
_NO_LIKE_NUMBER = differs(name("wellDigits"))
_CONTRADICTIONS = [
    _rule("a namesake, far away", beyond(25_000), alias("RegulatoryName")),
    _rule("another lease, far away", beyond(1_000), _NO_LIKE_LEASE),
    _rule("another number, far away", beyond(1_000), _NO_LIKE_NUMBER),
    _rule("another name, operator and spud date",
          if_known(beyond(200)), _NO_LIKE_LEASE, _NO_LIKE_NUMBER, differs(OPERATOR), differs(SPUD_DAY)),
    _rule("another name, operator and county",
          if_known(beyond(200)), _NO_LIKE_LEASE, _NO_LIKE_NUMBER, differs(OPERATOR), differs(COUNTY)),
]

_WELL = {"matchKey": "data.WellID", "normalize": "master"}
_SIDETRACK = {"matchKey": "data.SequenceNumber"}
_SIDETRACK_OR_NONE = {**_SIDETRACK, "default": "-"}
_SUFFIX = alias(*DESIGNATIONS, normalize="wellboreSuffix", default="-")
_ONE_UNNUMBERED = (_WELL, same(_SUFFIX), differs(_SIDETRACK_OR_NONE))
_SLANT = {"matchKey": "data.TrajectoryTypeID", "normalize": "slant"}

_WELLBORE_FALLBACKS = [
    _rule("the same bottom hole", *_ONE_UNNUMBERED, within(100, "GeographicBottomHoleLocation"), withinSource=True),
    _rule("the same depth", *_ONE_UNNUMBERED, depth(50), withinSource=True),
    _rule("the same trajectory", *_ONE_UNNUMBERED, same(_SLANT), withinSource=True),
    _rule("the original hole", *_ONE_UNNUMBERED, same(_SIDETRACK, default=0), withinSource=True),
]
# fmt: on

MATCH_RULES: list[Json] = [
    {
        "kind": "osdu:wks:master-data--Well:1.*.*",
        "source": SOURCE,
        "matchRules": [{"priority": 1, "matchKeys": [alias("UniqueIdentifier", "UWI", *DESIGNATIONS, "NITG")]}],
        "mustAgree": [
            alias("UniqueIdentifier", normalize="api10"),
            alias("RegulatoryName", normalize="designation"),
            alias("RegulatoryCode"),
        ],
        "fallbacks": _FALLBACKS,
        "lastResorts": _LAST_RESORTS,
        "nearMisses": _NEAR_MISSES,
        "contradictions": _CONTRADICTIONS,
    },
    {
        "kind": "osdu:wks:master-data--Wellbore:1.*.*",
        "source": SOURCE,
        "matchRules": [{"priority": 1, "matchKeys": [_WELL, _SIDETRACK_OR_NONE, _SUFFIX]}],
        "mustAgree": [alias("UWI"), alias("WellboreNumber"), _SIDETRACK],
        "fallbacks": _WELLBORE_FALLBACKS,
    },
]
