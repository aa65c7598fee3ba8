"""Tells a table's rows from what else lies under its header: repeated headers, totals, footers and later tables."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise

from onewell.ingest.readers.header import filled, is_value, texts
from onewell.ingest.readers.table import ReadOptions, Row

_FOOTER = re.compile(
    r"\W*$|\s*(#\s|[*©]|--|//|==)|\W*[\d,.]+\s+(rows?|records?|wells?|results?)(\W*$| (\w+ed|found|shown|in)\b)"
    r"|\W*page \d+ (of|/) \d"
    r"|\W*(end of|copyright|disclaimer|(report )?(generated|printed|exported|created|downloaded) (on|at|by|from))\b"
    r"|\W*(source|notes?|(grand )?total[\w ]*|(row|record|well) count)\s*[:=]",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(?P<kind>[a-z .]+ |sub-?)?tot(al|ale|ales|alt|aal|ais)s?( general| geral)?:?", re.IGNORECASE)
_SUM = re.compile(r"[0-9]{1,7}([.,][0-9]{1,3})*")
_SENTENCE_WORDS = 8
_MOST_HELD = 100
_SAMPLE_ROWS = 20
_BLANK = Row(0, ())


class Body:
    """The part of a CSV file or a sheet that is under its header."""

    def __init__(self, header: Row, top: Sequence[Row], options: ReadOptions) -> None:
        self._width, self._familiarity = len(header.cells), options.familiarity
        self._names = set(_spelling(header))
        self._titles = [row for row in top if row.line < header.line]
        self._repeats = {_spelling(row) for row in (header, *top) if row is header or row.line == header.line}
        self._title_spellings = set(map(_spelling, self._titles))
        sample = [row for row in top if row.line > header.line and len(row.cells) == len(header.cells)]
        unbroken = [row for at, row in enumerate(sample) if row.line == sample[0].line + at]
        self._numeric = _numeric_columns((unbroken if len(unbroken) > 1 else sample)[:_SAMPLE_ROWS])
        self.remarks: list[str] = []
        """What was passed over. It is complete once `rows` has been read to its end."""
        if not self._names and options.header_line is None:
            self.remarks.append("no header row was found; --header names the columns, and --header-line chooses a row")

    def fits(self, row: Row) -> bool:
        """Tell whether a row has the table's width, and few words where the table has numbers."""
        return len(row.cells) == self._width and 2 * self._misplaced_words(row) < max(1, len(self._numeric))

    def rows(self, below: Iterator[Row], split: Callable[[Row], Row] = lambda row: row) -> Iterator[Row]:
        """Yield the table's rows from those `below` the header, where a blank one has no cells.

        `split` gives the cells of a row that has a fault.
        """
        passed = _PassedOver()
        for title in self._titles:
            passed.add("a title above the header", title)
        numeric = self._numeric[0] if self._numeric else None
        held: list[Row] = []  # These are notes only if no row of the table follows.
        is_after_gap = False
        other_width = 0  # Within another table, the number of its columns.
        for row, following in pairwise(chain(below, [_BLANK])):
            if not row.cells:
                is_after_gap = True
                continue
            is_usual = not (is_after_gap or other_width or held or row.fault)
            has_number = is_usual and numeric is not None and is_value(row.cells[numeric] or "")
            if not (other_width or (has_number and following.cells)) and self._is_total(split(row), following):
                passed.add("a total", split(row))
                continue
            if has_number:
                yield row
                continue
            if not (spelling := _spelling(parts := split(row))):
                yield row
            elif spelling in self._repeats:
                passed.add("a repeat of the header", parts)
                other_width = 0
            elif other_width := self._other_width(parts, split(following), other_width, is_after_gap or bool(held)):
                passed.add("another table", parts)
            elif spelling in self._title_spellings or self._is_footer(parts):
                passed.add("a note or footer", parts)
                continue
            elif len(held) < _MOST_HELD and self._may_be_note(parts, is_after_gap):
                held.append(row)
                continue
            else:
                yield from held
                held.clear()
                yield row
            while held:
                passed.add("a note or footer", split(held.pop(0)))
            is_after_gap = False
        for row in held:
            passed.add("a note or footer", split(row))
        self.remarks += [remark for remark in passed.remarks() if remark not in self.remarks]

    def _misplaced_words(self, row: Row) -> int:
        cells = (row.cells[at] for at in self._numeric if at < len(row.cells))
        return sum(1 for cell in cells if cell and cell.strip() and not is_value(cell))

    def _other_width(self, row: Row, following: Row, so_far: int, is_after_gap: bool) -> int:
        """Return the width of the other table that a row is in, or 0 if it is in this one."""
        cells = filled(row)
        if not so_far:
            return len(cells) if self._heads_another_table(row, following, is_after_gap) else 0
        if not any(map(is_value, cells)):
            return max(so_far, len(cells))
        # A row too full for the other table shows that its header was only a caption within this one.
        return 0 if len(cells) > so_far + 1 and self.fits(row) else so_far

    def _heads_another_table(self, row: Row, following: Row, is_after_gap: bool) -> bool:
        shares_names = len(self._names.intersection(_spelling(row))) >= 2
        if not (is_after_gap or shares_names) or len(names := filled(row)) < 2 or any(map(is_value, names)):
            return False
        is_wordy = self._misplaced_words(row) > 0
        if shares_names and (is_wordy or is_after_gap):
            return True
        if not is_after_gap or len(following.cells) != len(row.cells):
            return False
        if len(row.cells) != self._width:
            return True
        if not (is_wordy and self.fits(following)):
            return is_wordy
        return len(names) >= len(filled(following)) and 2 * self._familiarity(texts(row)) > len(names)

    def _is_total(self, row: Row, following: Row) -> bool:
        """Tell a label such as `Grand Total` with nothing but sums after it. Total alone is also an operator."""
        label, *sums = filled(row) or [""]
        if not (match := _TOTAL.fullmatch(label[:100])) or not sums or not all(map(_SUM.fullmatch, sums)):
            return False
        is_out_of_place = self._misplaced_words(row) > 0
        return is_out_of_place or (len(sums) + 1 < self._width and bool(match["kind"] or not following.cells))

    def _is_footer(self, row: Row) -> bool:
        """Tell a rule of dashes, or a lone cell with a footer's usual words."""
        cells = filled(row)
        if len(cells) > 1 and not (len(row.cells) < self._width and len(cells) < 3):
            return not any(map(str.isalnum, "".join(cells)))
        return bool(_FOOTER.match(" ".join(cells)))

    def _may_be_note(self, row: Row, is_apart: bool) -> bool:
        """Tell a sentence, or words that no well's row would hold, from a well with few values or a row cut short."""
        cells = filled(row)
        is_short = len(row.cells) < self._width
        if any(map(is_value, cells)) or not (is_short or 2 * len(cells) <= self._width):
            return False
        words = len(cells[0].split())
        is_misplaced = (is_short or len(cells) == 1) and self._misplaced_words(row) > 0
        return (is_apart and (is_short or is_misplaced)) or (is_misplaced and words > 1) or words >= _SENTENCE_WORDS


class _PassedOver:
    """Counts the rows that were passed over, by what they were taken for."""

    def __init__(self) -> None:
        self._kinds: dict[str, tuple[Row, int, int]] = {}

    def add(self, kind: str, row: Row) -> None:
        first, _, count = self._kinds.get(kind, (row, 0, 0))
        self._kinds[kind] = first, row.line, count + 1

    def remarks(self) -> Iterator[str]:
        for kind, (first, last, count) in self._kinds.items():
            lines = f"line {first.line} was" if count == 1 else f"{count:,} rows from line {first.line} to {last} were"
            hint = f"; --header-line {first.line} reads it" if kind == "another table" else ""
            text = ", ".join(filled(first)).lstrip("\ufeff")
            yield f"{lines} passed over as {kind} ({text if len(text) <= 60 else f'{text[:57]}...'!r}){hint}"


def _numeric_columns(sample: Sequence[Row]) -> list[int]:
    """Return the columns in which most rows have a number, a date or an API number."""
    columns = enumerate(zip(*map(texts, sample), strict=True))
    return [at for at, cells in columns if 2 * sum(1 for cell in cells if is_value(cell)) >= len(cells)]


def _spelling(row: Row) -> tuple[str, ...]:
    """Return a row's words without case, padding, or the byte-order mark that joining two files leaves."""
    return tuple([cell.strip(' \t"\ufeff').casefold() for cell in row.cells if cell and not cell.isspace()])
