"""Finds the gaps in a list's columns: zeros that stand for none, and blanks that a second column can fill."""

from onewell.wells.catalogue import CATALOGUE
from onewell.wells.placeholders import is_placeholder
from onewell.wells.recognition.draft import Draft

_ELEVATIONS = ("GROUND_ELEVATION", "ELEVATION")
_NEAR_SEA_LEVEL = 10
_SAME_LENGTH = 0.02
"""A driller's and a logger's depth differ by less than this share."""
_FILLED_TEXTS = ("CURRENT_OPERATOR", "COUNTY", "FIELD")


def elevations_with_false_zeros(draft: Draft) -> list[str]:
    """List the elevations in which 0 stands for none, as fewer wells are near sea level than exactly at it."""
    found = []
    for column in filter(draft.columns.__contains__, _ELEVATIONS):
        sample = draft.sample(column)
        zeros = sum("0" in cell and not cell.strip("0.,") for cell in sample.cells)
        if zeros > sum(0 < abs(length) < _NEAR_SEA_LEVEL for length in sample.lengths):
            found.append(column)
            draft.reasons[draft.columns[column]] += "; 0 stands for none"
    return found


def second_columns(draft: Draft) -> dict[str, int]:
    """Find, for each attribute with blanks, a rival column that has some of them and otherwise agrees."""
    found = {}
    for column, rivals in draft.rivals.items():
        if column not in draft.columns or column in draft.joined:
            continue
        for rival in filter(draft.is_free, rivals):
            if _can_fill(draft, column, rival):
                found[column] = rival
                draft.reasons[rival] = f"fills the blanks of {draft.names[draft.columns[column]]}, and agrees with it"
                break
    return found


def _can_fill(draft: Draft, column: str, rival: int) -> bool:
    first, attribute = draft.columns[column], CATALOGUE[column]
    ours, theirs = draft.samples[first], draft.samples[rival]
    texts = [
        [cell if not is_placeholder(cell) else "" for cell in row] for row in zip(ours.cells, theirs.cells, strict=True)
    ]
    # An elevation of the ground and one of the kelly bushing are close, and not the same.
    if attribute.unit == "ft" and column not in _ELEVATIONS and draft.headers[first].unit == draft.headers[rival].unit:
        lengths = list(zip(ours.lengths, theirs.lengths, strict=True))
        agreements = [abs(one / other - 1) < _SAME_LENGTH for one, other in lengths if one and other]
    elif attribute.type == "date" or column in _FILLED_TEXTS:
        agreements = [one.casefold() == other.casefold() for one, other in texts if one and other]
    else:
        return False
    has_more = any(other and not one for one, other in texts)
    return has_more and sum(agreements) > 0.9 * len(agreements)
