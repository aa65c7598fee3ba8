"""Splits rows into parts that can be loaded at the same time.

Rows are sorted by the key `WELL|ID`. Those of one id must share a part, as they become one record. Those of one
well had better, whatever their files, as its golden record is then written once and by one worker.
"""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, Self

import orjson

from onewell.core.external_sort import ExternalSorter
from onewell.ingest.load_work import LoadWork
from onewell.ingest.plan import FilePlan, Plan, is_refused
from onewell.ingest.readers.table import Row
from onewell.storage.messages import IDS_PER_MESSAGE

MAX_REPEATS = 10_000
_API_NUMBER = re.compile(r'"(\d{10})\d{0,4}"')
_PART_BYTES = 4 * 1024 * 1024


class Partitioner:
    def __init__(self) -> None:
        self._sorter, self._records = ExternalSorter(), ExternalSorter()
        self.readings: list[FilePlan] = []
        """One for each file. Rows belong to the last."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sorter.close()
        self._records.close()

    def add_record(self, id: str, row: Row) -> int:
        """Add an OSDU record. Its versions may name different wells, so it gets its key once they are together."""
        return self._records.add(id, (len(self.readings) - 1, *row))

    def add(self, key: str, row: Row) -> int:
        """Add a row of a table, and return its size."""
        return self._sorter.add(key, (len(self.readings) - 1, *row))

    def rows(self) -> int:
        return sum(reading["shown"].get("rows", 0) for reading in self.readings)

    def plan(self, work: LoadWork, *, check: bool) -> Plan:
        """Store the parts, and return the plan to load them or, with `check`, to check them first."""
        return {**work.save_parts(self._parts()), "readings": self.readings, "check": check}

    def _parts(self) -> Iterator[bytes]:
        for id, versions in groupby(self._records, itemgetter(0)):
            well = ""
            for _, row in versions:
                well = well or (found[1] if (found := _API_NUMBER.search(row[2][0])) else "~")
                self._sorter.add(f"{well}|{id}", row)
        part: list[bytes] = []
        size, last_well = 0, ""
        for key, rows in self._rows_by_key():
            well = key.partition("|")[0]
            room = IDS_PER_MESSAGE * (1.2 if well == last_well != "~" else 1)
            if len(part) >= room or size > _PART_BYTES:
                yield b'{"rows":[%b]}' % b",".join(part)
                part, size = [], 0
            texts = list(map(orjson.dumps, rows))
            part += texts
            size, last_well = size + sum(map(len, texts)), well
        if part:
            yield b'{"rows":[%b]}' % b",".join(part)

    def _rows_by_key(self) -> Iterator[tuple[str, list[Any]]]:
        refused = list(map(is_refused, self.readings))
        for key, entries in groupby((each for each in self._sorter if not refused[each[1][0]]), itemgetter(0)):
            rest = map(itemgetter(1), entries)
            if len(rows := list(islice(rest, MAX_REPEATS + 1))) <= MAX_REPEATS:
                yield key, rows
            else:
                fault = f"more than {MAX_REPEATS:,} rows have this row's id, so it cannot be one well's"
                yield from (("~", [(*row[:3], fault)]) for row in chain(rows, rest))
