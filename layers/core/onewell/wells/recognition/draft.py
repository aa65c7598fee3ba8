"""Holds a layout while it is being decided, with the reason for each choice."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from onewell.wells.headers import Match, matches, read_header
from onewell.wells.layout import plain_text
from onewell.wells.lengths import Unit, unit_named
from onewell.wells.recognition.values import Column

type Cells = Sequence[str | None]


class Candidate(NamedTuple):
    """A column of the file that could be an attribute."""

    at: int
    match: Match


class Draft:
    """A table's headers and sample, and what has been decided about them so far."""

    def __init__(self, cells: Sequence[str], names: list[str], rows: Sequence[Cells]) -> None:
        """`cells` are the headers as written, and `names` the same, made distinct."""
        self.cells, self.names = cells, names
        self.headers = [read_header(cell) for cell in cells]
        if rows and (units := _units_row(rows[0])):
            rows = rows[1:]
            self.headers = [
                each._replace(unit=each.unit or unit) for each, unit in zip(self.headers, units, strict=True)
            ]
        by_column = zip(*rows, strict=True) if rows else ([] for _ in cells)
        self.samples = [Column(list(map(plain_text, column))) for column in by_column]
        self.row_count = len(rows)

        self.columns: dict[str, int] = {}
        self.joined: dict[str, list[int | str]] = {}
        self.reasons: dict[int, str] = {}
        self.rivals: dict[str, list[int]] = {}
        """By attribute, the columns that fitted it less well than the chosen one, best first."""
        self.settled: set[str] = set()
        """The attributes that the user has chosen, or has said to leave out."""

        counts = Counter(header.unknown[0] for header in self.headers if header.unknown)
        prefix = next((word for word, count in counts.most_common(1) if count >= max(3, len(cells) / 2)), "")
        self._candidates: dict[str, list[Candidate]] = {}
        for index, cell in enumerate(cells):
            for match in matches(cell, prefix):
                self._candidates.setdefault(match.column, []).append(Candidate(index, match))

    def candidates(self, column: str) -> list[Candidate]:
        """List the free columns whose headers could be an attribute, unless it is decided already."""
        if column in self.settled or column in self.columns:
            return []
        return [each for each in self._candidates.get(column, ()) if self.is_free(each.at)]

    def is_free(self, index: int) -> bool:
        """Tell whether a column is unused. The one chosen as the id may still be the API number or the name."""
        is_part = any(index in parts for parts in self.joined.values())
        return not is_part and all(at != index or column == "CHOSEN_ID" for column, at in self.columns.items())

    def take(self, column: str, index: int, why: str, parts: Sequence[int | str] = ()) -> None:
        """Read a column as an attribute. With `parts`, its value is put together from those cells and texts."""
        self.columns[column], self.reasons[index] = index, why
        if len(parts) > 1:
            self.joined[column] = list(parts)
            self.reasons.update({at: f"part of {column}" for at in parts if isinstance(at, int) and at != index})

    def leave(self, index: int, why: str) -> None:
        """Note why a column is not read as what its header suggests. The first reason stands."""
        self.reasons.setdefault(index, why)

    def drop(self, column: str, why: str) -> None:
        """Take back a choice."""
        self.reasons[self.columns.pop(column)] = why
        self.joined.pop(column, None)

    def sample(self, column: str) -> Column:
        """Return the sample of an attribute's values, which are all empty if the table lacks it."""
        if column in self.joined:
            return Column(self.joined_cells(self.joined[column]))
        return self.samples[self.columns[column]] if column in self.columns else Column([""] * self.row_count)

    def joined_cells(self, parts: Sequence[int | str]) -> list[str]:
        """Put each sampled row's value together from cells and the text between them."""
        columns = [self.samples[part].cells if isinstance(part, int) else [part] * self.row_count for part in parts]
        return ["".join(cells).strip() if cells[0] else "" for cells in zip(*columns, strict=True)]

    def with_words(self, *phrases: str, qualifiers: str = "") -> list[int]:
        """Find the free columns whose headers have the words of a phrase, best first, and no others."""
        spare = {"well", "wellbore", *qualifiers.split()}
        return [
            index
            for words in (set(phrase.split()) for phrase in phrases)
            for index, header in enumerate(self.headers)
            if words <= header.words <= words | spare and not header.unknown and self.is_free(index)
        ]


def _units_row(cells: Cells) -> list[Unit | None]:
    """Read a row under the header that has units and no digits."""
    units = [unit_named(cell or "") for cell in cells]
    filled = [cell for cell in cells if cell and cell.strip()]
    is_units = any(units) and not any(character.isdigit() for cell in filled for character in cell)
    return units if is_units and all(len(cell) < 16 for cell in filled) else []
