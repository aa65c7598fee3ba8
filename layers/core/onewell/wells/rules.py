"""Gathers the shipped rules for well rows."""

from onewell.osdu.shipped_rules import ShippedRules
from onewell.wells.match_rules import MATCH_RULES, SOURCE
from onewell.wells.row_ids import is_made_from_a_row

RULES = ShippedRules(source=SOURCE, match_rules=MATCH_RULES, governs=is_made_from_a_row)
