"""Defines the shipped match rules for well rows. They are ordinary documents, and can be replaced."""

from typing import Any

from onewell.core.json import Json
from onewell.wells.codes import DESIGNATIONS
from onewell.wells.osdu_forms import code_reference


def _alias_key(*types: str, **fields: Any) -> Json:
    conditions = [
        {
            "type": "equals",
            "attribute": "data.NameAliases[#].AliasNameTypeID",
            "value": code_reference("AliasNameType", type),
        }
        for type in types
    ]
    return {"matchKey": "data.NameAliases[#].AliasName", "orCondition": conditions, **fields}


def _name(normalize: str, **fields: Any) -> Json:
    return {"matchKey": "data.FacilityName", "normalize": normalize, **fields}


def _within(metres: int, **fields: Any) -> Json:
    path = "data.SpatialLocation.Wgs84Coordinates.features[#].geometry.coordinates"
    return {"matchKey": path, "withinMetres": metres, **fields}


def _element(array: str, field: str, typed_by: str, entity: str, code: str, **fields: Any) -> Json:
    condition = {"type": "equals", "attribute": f"data.{array}[#].{typed_by}", "value": code_reference(entity, code)}
    return {"matchKey": f"data.{array}[#].{field}", "andCondition": [condition], **fields}


def _county(normalize: str, **fields: Any) -> Json:
    where = ("GeoContexts", "GeoPoliticalEntityID", "GeoTypeID", "GeoPoliticalEntityType", "County")
    return _element(*where, normalize=normalize, **fields)


def _fallback(name: str, *keys: Json) -> Json:
    return {"name": name, "matchKeys": list(keys)}


SOURCE = "well-headers"
_LIKE_LEASE = _name("wellName", similarity=0.76)
_DIGITS = _name("wellDigits", default="-")
_LETTERS = _name("wellLetters", default="-", optional=True)
"""Always compared, as it has a default. Being optional keeps it out of the indexes, so fallbacks can share them."""
_CUT_SHORT = _name("wellLetters", similarity=0.5, optional=True)
_OTHER_STYLE = _name("wellNumberParts", maxSimilarity=0)
_OPERATOR = {"matchKey": "data.CurrentOperatorID", "normalize": "referenceName", "similarity": 0.8}
_SAME_NAME = (_name("wellName"), _DIGITS, _LETTERS, _name("wellNameAndNumber", similarity=0))
"""The last key passes always, and makes the current name fit better than a former one."""
_NO_PAD_WELL = _name("conventionalWell")
_SPUD = _element(
    "FacilityEvents", "EffectiveDateTime", "FacilityEventTypeID", "FacilityEventType", "Spud", optional=True
)
_COUNTY = _county("referenceName")
_STATE = _county("referenceRegion", optional=True)

# Neighbours on a pad share a lease and differ by a character of the number, so no fallback accepts that.
_FALLBACKS = [
    _fallback("the same name nearby", _DIGITS, _name("wellNameAndNumber", similarity=1), _within(500)),
    _fallback("the same number and a like lease nearby", _DIGITS, _LETTERS, _LIKE_LEASE, _within(500)),
    _fallback(
        "the number in part or reordered, and a like lease, close by",
        _NO_PAD_WELL,
        _name("wellDigits", similarity=0.8),
        _LETTERS,
        _LIKE_LEASE,
        _within(200),
    ),
    _fallback(
        "the number's letters cut short, and a like lease, very close", _DIGITS, _CUT_SHORT, _LIKE_LEASE, _within(150)
    ),
    _fallback("the same name a few kilometres off", *_SAME_NAME, _within(5_000)),
    _fallback("the same name in the same county", *_SAME_NAME, _COUNTY, _STATE, _within(25_000, optional=True)),
    _fallback("the same name, county and operator", *_SAME_NAME, _COUNTY, _STATE, _OPERATOR),
    _fallback(
        "the same number close by, where a lease is missing",
        _DIGITS,
        _name("wellDigits", similarity=1),
        _LETTERS,
        {**_LIKE_LEASE, "optional": True},
        _within(200),
    ),
    _fallback("renamed, and close by", _NO_PAD_WELL, _name("wellName", maxSimilarity=0.74), _SPUD, _within(200)),
    _fallback(
        "renumbered in another style, and close by", _NO_PAD_WELL, _OTHER_STYLE, _LIKE_LEASE, _SPUD, _within(200)
    ),
]

MATCH_RULES: list[Json] = [
    {
        "kind": "osdu:wks:master-data--Well:1.*.*",
        "source": SOURCE,
        "matchRules": [{"priority": 1, "matchKeys": [_alias_key("UniqueIdentifier", "UWI", *DESIGNATIONS, "NITG")]}],
        "mustAgree": [
            _alias_key("UniqueIdentifier", normalize="api10"),
            _alias_key("RegulatoryName"),
            _alias_key("RegulatoryCode"),
        ],
        "fallbacks": _FALLBACKS,
    },
    {
        "kind": "osdu:wks:master-data--Wellbore:1.*.*",
        "source": SOURCE,
        "matchRules": [
            {
                "priority": 1,
                "matchKeys": [
                    {"matchKey": "data.WellID", "normalize": "master"},
                    {"matchKey": "data.SequenceNumber", "default": 0},
                    _alias_key(*DESIGNATIONS, normalize="wellboreSuffix", default="-"),
                ],
            }
        ],
        "mustAgree": [_alias_key("UWI"), _alias_key("WellboreNumber")],
    },
]
