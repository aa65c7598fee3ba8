"""Gathers the shipped rules for well rows."""

from onewell.osdu.shipped_rules import ShippedRules
from onewell.wells.catalogue import CATALOGUE, mapped_to
from onewell.wells.match_rules import MATCH_RULES, SOURCE
from onewell.wells.row_ids import is_made_from_a_row

_MIRRORED = sorted({each.osdu.path for each in CATALOGUE.values() if each.osdu} - {"NameAliases"})
"""Aliases are gathered from every source, so no column follows their rule."""

RULES = ShippedRules(
    source=SOURCE,
    match_rules=MATCH_RULES,
    governs=is_made_from_a_row,
    mirrors={
        "FacilityID": ["CHOSEN_ID"],
        "Source": ["DATASOURCE"],
        **{path: list(mapped_to(path)) for path in _MIRRORED},
    },
)
