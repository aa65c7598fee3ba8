"""Cuts rows into parts that can be loaded at the same time.

Rows are sorted by their place, `WELL|ID`. Those of one id must share a part, as they become one record. Those of one
well had better, whatever their files, as its golden record is then written once and by one worker.
"""

import re
import secrets
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, Self

import orjson

from onewell.core.external_sort import ExternalSorter
from onewell.core.json import Json
from onewell.ingest.load_store import LoadStore
from onewell.ingest.readers.table import Row
from onewell.storage.codec import decode_part, encode_part
from onewell.storage.messages import IDS_PER_MESSAGE
from onewell.storage.ports import FileStore

MAX_REPEATS = 10_000
_API_NUMBER = re.compile(r'"(\d{10})\d{0,4}"')
_PART_BYTES = 4 * 1024 * 1024


class Partitioner:
    def __init__(self) -> None:
        self._sorter, self._records = ExternalSorter(), ExternalSorter()
        self.readings: list[Json] = []
        """One for each file. Rows belong to the last."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sorter.close()
        self._records.close()

    def add_record(self, id: str, row: Row) -> int:
        """Versions of one OSDU record may name different wells, so records get their place once they are together."""
        return self._records.add(id, (len(self.readings) - 1, *row))

    def add(self, place: str, row: Row) -> int:
        """Returns the row's size."""
        return self._sorter.add(place, (len(self.readings) - 1, *row))

    def rows(self) -> int:
        return sum(reading["shown"].get("rows", 0) for reading in self.readings)

    def plan(self, files: FileStore, load_store: LoadStore) -> Json:
        return {"readings": self.readings, **save_parts(files, load_store, self._parts())}

    def _parts(self) -> Iterator[bytes]:
        for id, versions in groupby(self._records, itemgetter(0)):
            well = ""
            for _, row in versions:
                well = well or (found[1] if (found := _API_NUMBER.search(row[2][0])) else "~")
                self._sorter.add(f"{well}|{id}", row)
        part: list[bytes] = []
        size, last_well = 0, ""
        for place, rows in self._bundles():
            well = place.partition("|")[0]
            room = IDS_PER_MESSAGE * (1.2 if well == last_well != "~" else 1)
            if len(part) >= room or size > _PART_BYTES:
                yield b'{"rows":[%b]}' % b",".join(part)
                part, size = [], 0
            texts = list(map(orjson.dumps, rows))
            part += texts
            size, last_well = size + sum(map(len, texts)), well
        if part:
            yield b'{"rows":[%b]}' % b",".join(part)

    def _bundles(self) -> Iterator[tuple[str, list[Any]]]:
        refused = ["refused" in reading["shown"] for reading in self.readings]
        for place, entries in groupby((each for each in self._sorter if not refused[each[1][0]]), itemgetter(0)):
            rest = map(itemgetter(1), entries)
            if len(rows := list(islice(rest, MAX_REPEATS + 1))) <= MAX_REPEATS:
                yield place, rows
            else:
                fault = f"more than {MAX_REPEATS:,} rows have this row's id, so it cannot be one well's"
                yield from (("~", [(*row[:3], fault)]) for row in chain(rows, rest))


def save_parts(files: FileStore, load_store: LoadStore, parts: Iterable[bytes]) -> Json:
    """A planner that is retried may cut differently, so each try has a folder of its own."""
    folder, count = f"{load_store.scratch}/{secrets.token_hex(4)}", 0
    for count, part in enumerate(parts, 1):
        files.put(f"{folder}/{count - 1}", encode_part(part))
    return {"folder": folder, "parts": count}


def read_part(files: FileStore, plan: Json, number: int) -> Json:
    stored = files.get(f"{plan['folder']}/{number}")
    part: Json = decode_part(stored)
    return part
