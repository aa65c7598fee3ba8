"""Pairs a list's new rows with the stored rows that they are new versions of, where the ids do not say.

A row's id changes when its API number is mended or lost, and that of a row without any id changes with every cell.
A wrong pair would overwrite a well, so only stored rows that the list lacks are candidates, and never one whose own
id differs from the new row's own id.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from onewell.core.json import Json
from onewell.core.text import alphanumeric
from onewell.wells.identifiers import has_lost_digits
from onewell.wells.versions import Version

IDENTIFIER_COLUMNS = ("API14", "API12", "API10", "UWI")

_KEY_COLUMNS = ("CHOSEN_ID", "DATASOURCE", "PROJECT_NAME", *IDENTIFIER_COLUMNS)
_NAME_AND_POSITION = frozenset(["WELL_NAME", "WELL_NUMBER", "SURFACE_LATITUDE", "SURFACE_LONGITUDE"])
_HASH = re.compile(r"[0-9a-f]{32}")
_NUMBER = re.compile(r"\d+")
_NEAR_DEGREES = 0.001
_SAME_SPOT_DEGREES = 0.0001


class RowSummary(NamedTuple):
    """As much of a row as is needed to recognise it, and to see what another version of it would lose."""

    record_id: str
    chosen_id: str
    has_own_id: bool
    """Whether the id is a cell of the row, other than its API number."""
    identifier: str
    name: str
    position: tuple[float, float] | None
    columns: dict[str, int]
    """A checksum of each value, but for the key and the identifier."""
    cells: list[int]
    """A checksum of each delivered cell with its header, sorted."""
    has_lost_digits: bool
    version: Version

    @property
    def is_hashed(self) -> bool:
        return not self.has_own_id and is_row_hash(self.chosen_id)

    @property
    def well(self) -> str:
        """The part of the identifier that names the well."""
        return self.identifier[:10] if self.identifier.isdigit() else self.identifier

    @property
    def plain_name(self) -> str:
        """The name without case or punctuation, but for what tells `6-11` from `61-1`."""
        return "-".join([alphanumeric(self.name), *_NUMBER.findall(self.name)])

    @property
    def lease(self) -> str:
        """The letters of the name."""
        return _NUMBER.sub("", alphanumeric(self.name))

    @property
    def has_full_name(self) -> bool:
        """Whether the name has both letters and a number. Either alone is shared by a well's neighbours."""
        return bool(self.lease and _NUMBER.search(self.name))


def is_row_hash(chosen_id: str) -> bool:
    return bool(_HASH.fullmatch(chosen_id))


def summarise(record_id: str, data: Json, version: Version) -> RowSummary:
    """Summarise the `data` of a row's raw record."""
    id, columns = data["parsed"]["CHOSEN_ID"], data["normalised"]["columns"]
    identifier = next((columns[name] for name in IDENTIFIER_COLUMNS if name in columns), "")
    cells = {cell.strip() for row in data["delivered"] for cell in row.values()}
    is_located = "SURFACE_LATITUDE" in columns
    return RowSummary(
        record_id=record_id,
        chosen_id=id,
        has_own_id=id.strip() in cells and alphanumeric(id) != identifier.lower(),
        identifier=identifier,
        name=data["normalised"].get("name", ""),
        position=(columns["SURFACE_LATITUDE"], columns["SURFACE_LONGITUDE"]) if is_located else None,
        columns={
            name: zlib.crc32(str(value).casefold().encode())
            for name, value in columns.items()
            if name not in _KEY_COLUMNS
        },
        cells=sorted(zlib.crc32(f"{at}={cell}".encode()) for row in data["delivered"] for at, cell in row.items()),
        has_lost_digits=not identifier and any(map(has_lost_digits, cells)),
        version=version,
    )


def encode_summary(row: RowSummary) -> Json:
    return {**row._asdict(), "version": row.version._asdict()}


def decode_summary(stored: Json) -> RowSummary:
    fields = {**stored, "version": Version(**stored["version"])}
    return RowSummary(**fields)._replace(position=stored["position"] and tuple(stored["position"]))


def pairing_keys(row: RowSummary) -> list[Hashable]:
    """List keys, of which two rows must share one to be paired."""
    return [key for key in (row.chosen_id, row.well, row.plain_name, row.position) if key]


class _Rule(NamedTuple):
    key: Callable[[RowSummary], Hashable]
    """Rows are compared only if this is the same, and not empty."""
    fits: Callable[[RowSummary, RowSummary], bool]
    most_comparisons: int = 2500
    """Among the rows that share a key. A key that is commoner than this says too little."""


def _other_values(new: RowSummary, old: RowSummary) -> tuple[int, int]:
    """Count the columns, beside name and position, in which two rows agree, and those in which they differ."""
    shared = (new.columns.keys() & old.columns.keys()) - _NAME_AND_POSITION
    same = sum(new.columns[name] == old.columns[name] for name in shared)
    return same, len(shared) - same


def _mostly_agree(new: RowSummary, old: RowSummary) -> bool:
    same, different = _other_values(new, old)
    return same >= different


def _fully_agree(new: RowSummary, old: RowSummary, at_least: int) -> bool:
    same, different = _other_values(new, old)
    return same >= at_least and not different


def _in_one_place(new: RowSummary, old: RowSummary) -> bool:
    if new.position and old.position:
        reach = _NEAR_DEGREES if new.has_full_name else _SAME_SPOT_DEGREES
        return all(abs(a - b) < reach for a, b in zip(new.position, old.position, strict=True))
    places = ("COUNTY", "STATE", "COUNTRY")
    return all(new.columns[name] == old.columns[name] for name in places if name in new.columns and name in old.columns)


def _one_is_unidentified(new: RowSummary, old: RowSummary) -> bool:
    return not (new.identifier and old.identifier)


def _name_and_position(row: RowSummary) -> Hashable:
    return row.name and row.position and (row.plain_name, row.position)


_ALL_VALUES = _Rule(lambda row: (row.identifier, *sorted(row.columns.items())), lambda new, old: bool(new.columns))
_RULES = (
    _ALL_VALUES,
    _Rule(lambda row: row.identifier.ljust(14, "0") if row.identifier else "", lambda new, old: True),
    _Rule(_name_and_position, _one_is_unidentified),
    _Rule(
        lambda row: row.plain_name,
        lambda new, old: (
            _one_is_unidentified(new, old)
            and (new.has_full_name or bool(new.position and old.position))
            and _in_one_place(new, old)
            and _mostly_agree(new, old)
        ),
    ),
    _Rule(
        lambda row: not row.name and row.position,
        lambda new, old: _one_is_unidentified(new, old) and _mostly_agree(new, old),
    ),
)
_RULES_FOR_A_WHOLE_LIST = (
    # The API number has gained or lost its last digits.
    _Rule(
        lambda row: row.well,
        lambda new, old: new.identifier.startswith(old.identifier) or old.identifier.startswith(new.identifier),
    ),
    # A mistyped API number has been mended, and nothing else differs.
    _Rule(
        lambda row: row.has_full_name and row.plain_name,
        lambda new, old: (
            new.well != old.well and new.position == old.position and _fully_agree(new, old, 0 if new.position else 2)
        ),
    ),
    # Most other values have changed.
    _Rule(lambda row: row.plain_name, lambda new, old: _one_is_unidentified(new, old) and _in_one_place(new, old)),
    # The position has been mended.
    _Rule(
        lambda row: row.has_full_name and row.plain_name,
        lambda new, old: _one_is_unidentified(new, old) and _fully_agree(new, old, 2),
        most_comparisons=1,
    ),
    # The well has been renamed. Another number of the same lease is the next well on the pad.
    _Rule(
        lambda row: row.position,
        lambda new, old: _one_is_unidentified(new, old) and new.lease != old.lease and _fully_agree(new, old, 3),
    ),
)


class Pairing:
    """Pairs rows by one rule after another, from the safest on."""

    def __init__(self, new: Iterable[RowSummary], stored: Iterable[RowSummary]) -> None:
        self.new = {row.record_id: row for row in new}
        """Those that have not been paired, as in `stored`."""
        self.stored = {row.record_id: row for row in stored}
        self.pairs: list[tuple[RowSummary, RowSummary]] = []
        """Each is a new row and its stored version."""

    def pair_by_id(self) -> None:
        """Pair the rows whose id an earlier load has given to a stored row."""
        for new, stored in self._groups(lambda row: row.chosen_id):
            self._take([(new[0], stored[0])])

    def pair_by_values(self, *, is_whole_list: bool = False) -> None:
        """Pair rows that are plainly the same. In a whole list, a stored row's absence is evidence too."""
        for rule in _RULES_FOR_A_WHOLE_LIST if is_whole_list else _RULES:
            for new, stored in self._groups(rule.key):
                if len(new) * len(stored) <= rule.most_comparisons:
                    candidates = list(product(new, stored))
                else:
                    candidates = list(zip(new, stored, strict=False)) if rule is _ALL_VALUES else []
                fitting = [pair for pair in candidates if _may_pair(*pair) and rule.fits(*pair)]
                self._take(sorted(fitting, key=_unlikeness))

    def _groups(self, key: Callable[[RowSummary], Hashable]) -> Iterator[tuple[list[RowSummary], list[RowSummary]]]:
        groups: dict[Hashable, tuple[list[RowSummary], list[RowSummary]]] = defaultdict(lambda: ([], []))
        for side, rows in enumerate((self.new, self.stored) if self.new and self.stored else ()):
            for _, row in sorted(rows.items()):
                groups[key(row)][side].append(row)
        return (sides for shared, sides in groups.items() if shared and all(sides))

    def _take(self, pairs: Sequence[tuple[RowSummary, RowSummary]]) -> None:
        for new, old in pairs:
            if new.record_id in self.new and old.record_id in self.stored:
                self.pairs.append((self.new.pop(new.record_id), self.stored.pop(old.record_id)))


def _may_pair(new: RowSummary, old: RowSummary) -> bool:
    is_from_a_list = bool(new.version.loaded_at)
    has_other_id = new.has_own_id and old.has_own_id and _as_number(new.chosen_id) != _as_number(old.chosen_id)
    return is_from_a_list and not old.version.deleted and not has_other_id


def _as_number(id: str) -> str:
    """Undo what a spreadsheet does to an id that it takes for a number."""
    return id.strip().removesuffix(".0").lstrip("0")


def is_another_well(new: RowSummary, old: RowSummary) -> bool:
    """Tell whether a list has given a stored row's own id to a well of another name and place."""
    is_known_by_id_alone = bool(new.version.loaded_at) and old.has_own_id and not old.identifier
    has_other_name = bool(new.name and old.name) and new.plain_name != old.plain_name
    return is_known_by_id_alone and has_other_name and not _in_one_place(new, old)


def _unlikeness(pair: tuple[RowSummary, RowSummary]) -> tuple[int, int]:
    new, old = pair
    return len(new.columns.items() ^ old.columns.items()), len(set(new.cells).symmetric_difference(old.cells))
