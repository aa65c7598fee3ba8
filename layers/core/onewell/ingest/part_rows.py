"""Parses the rows of a part, for checking or storing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from onewell.ingest.load_store import Load
from onewell.ingest.plan import FilePlan, Rename, is_refused, is_well_list
from onewell.ingest.readers.table import Row
from onewell.ingest.well_rows import WellFile, folded
from onewell.sources.row_store import IncomingRow
from onewell.sources.tally import StoredTally, Tally, encode_tally
from onewell.storage.context import Context
from onewell.wells.row_ids import raw_id
from onewell.wells.source_document import Sources
from onewell.wells.versions import to_microseconds


class PartRows:
    def __init__(self, context: Context, load: Load, files: Sequence[FilePlan], sources: Sources) -> None:
        self._context, self._load, self._files, self._sources = context, load, files, sources
        self.tallies: dict[int, Tally] = defaultdict(Tally)
        """By the number of their file."""
        self.records: list[tuple[Row, Tally]] = []
        """The rows that are OSDU records."""
        self.wells: list[IncomingRow] = []

    def parse(self, rows: Sequence[Sequence[Any]]) -> None:
        """Sort the rows into `records` and `wells`, and reject the bad ones in `tallies`."""
        now, partition = self._context.backend.clock(), self._context.partition
        tables = {
            file: WellFile(self._load, self._files[file], self._sources, self.tallies[file], now)
            for file in {row[0] for row in rows}
            if "layout" in self._files[file]
        }
        headers: list[IncomingRow] = []
        lists: dict[datetime, list[IncomingRow]] = defaultdict(list)
        for file, *fields in rows:
            if file not in tables:
                self.records.append((Row(*fields), self.tallies[file]))
            elif incoming := tables[file].parse(Row(*fields)):
                (lists[incoming.row.updated_at] if tables[file].is_list else headers).append(incoming)
        # The files of one source and date are one list, but a list of a later date is a later version.
        listed = [each for date in sorted(lists) for each in folded(lists[date], self._sources)]
        for wells, loaded_at in ((headers, 0), (listed, to_microseconds(self._load.started))):
            self.wells += [
                each._replace(record_id=raw_id(partition, each.row.parsed), loaded_at=loaded_at) for each in wells
            ]

    def rename(self, renames: Mapping[str, Rename]) -> None:
        """Direct rows to the records that their earlier versions are in."""
        for number, incoming in enumerate(self.wells if renames else ()):
            if rename := renames.get(incoming.record_id):
                self.wells[number] = incoming._replace(record_id=rename["record"])
                row, former = incoming.row, rename["formerId"]
                if rename["keepsId"]:
                    row.parsed["CHOSEN_ID"] = former
                elif former not in (None, id := row.parsed["CHOSEN_ID"]):
                    reason = "the row's id has changed, and its other values show which well it is"
                    incoming.tally.warn(row.line, "CHOSEN_ID", reason, f"{former} is now {id}")

    def in_latest_lists(self) -> list[IncomingRow]:
        """Return the well rows, but for those of a list that the load also has a later version of."""
        lists = [file for file in self._files if is_well_list(file) and not is_refused(file)]
        latest = dict(sorted((file["source"], self._load.as_of(file) or self._load.started) for file in lists))
        return [
            each
            for each in self.wells
            if not each.loaded_at or each.row.updated_at == latest[each.row.parsed["DATASOURCE"]]
        ]

    def stored_tallies(self) -> list[tuple[int, StoredTally]]:
        return [(file, encode_tally(tally)) for file, tally in self.tallies.items()]
