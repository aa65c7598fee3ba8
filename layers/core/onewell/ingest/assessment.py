"""Concludes a load's check: finds the rows whose ids have changed, and what each source would lose."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from onewell.ingest.load_store import Load
from onewell.ingest.losses import Losses
from onewell.ingest.outcome import Outcome
from onewell.ingest.plan import CheckResult, Rename, Renames
from onewell.ingest.replies import Hold
from onewell.sources.row_index import short_key
from onewell.sources.stored_rows import StoredRows, summary_of, version_of
from onewell.wells.row_identity import Pairing, RowSummary, decode_summary, pairing_keys
from onewell.wells.versions import Version

_ROWS_WORTH_A_SEARCH = 10
"""Reading this many stored rows costs about as much as looking one new row up by its words."""
_ALWAYS_READ = 200


class _Unknown(NamedTuple):
    part: str
    file: int
    row: RowSummary
    is_taken: bool


class Assessment:
    def __init__(self, load: Load, outcome: Outcome, stored_rows: StoredRows) -> None:
        self._load, self._outcome, self._stored_rows = load, outcome, stored_rows
        self._losses: dict[str, Losses] = defaultdict(Losses)
        self._unknown: dict[str, dict[str, _Unknown]] = defaultdict(dict)
        self.renames: dict[str, Renames] = defaultdict(dict)
        """By part."""
        self.renamed_sources: set[str] = set()
        self.holds: list[Hold] = []

    def assess(self, checks: Iterable[tuple[str, CheckResult]]) -> None:
        """Add up the parts' checks, and work out `renames` and `holds`."""
        for part, check in checks:
            self._outcome.add(check)
            for source, stored in check["losses"].items():
                self._losses[source].add(stored)
            for each in check["unknown"]:
                row = decode_summary(each["summary"])
                self._unknown[each["source"]][row.record_id] = _Unknown(part, each["file"], row, each["isTaken"])
        replaced = {} if self._load.share else self._outcome.whole_lists()
        for source in sorted({*self._losses, *self._unknown, *replaced}):
            if self._unknown[source] or source in replaced:
                self._compare_with_absent_rows(source, replaced.get(source))
            if hold := self._losses[source].hold(source, partial(self._stored_rows.count_live, source)):
                self.holds.append(hold)

    def _compare_with_absent_rows(self, source: str, whole_file: int | None) -> None:
        """Pair the unknown rows with stored ones that the load lacks, and count those that a whole list deletes."""
        unknown, losses = self._unknown[source], self._losses[source]
        whole_list = None if whole_file is None else self._load.version(self._outcome.files[whole_file])
        new = [each.row for each in unknown.values()]
        ids, is_every_one = self._absent_ids(source, new, all_of_them=whole_list is not None)
        wanted = {key for row in new for key in pairing_keys(row)}
        candidates, absent, identified = [], 0, 0
        for head in self._stored_rows.read(ids):
            parsed = head.record["data"]["parsed"]
            if parsed["DATASOURCE"] != source or "PROJECT_NAME" in parsed:
                continue
            absent += not head.deleted
            losses.deleted += _is_deleted_by(whole_list, version_of(head))
            if wanted:
                identified += bool((row := summary_of(head)).identifier)
                candidates += [] if wanted.isdisjoint(pairing_keys(row)) else [row]

        pairing = Pairing(new, candidates)
        pairing.pair_by_id()
        pairing.pair_by_values()
        has_most = losses.compared + 2 * len(pairing.pairs) >= absent
        if whole_list or (is_every_one and has_most):
            pairing.pair_by_values(is_whole_list=True)
        for row, old in pairing.pairs:
            self._rename(source, unknown[row.record_id], old)
            losses.deleted -= _is_deleted_by(whole_list, old.version)
            losses.compare(row, old)
            identified -= bool(old.identifier)
        for row in pairing.new.values():
            if unknown[row.record_id].is_taken:
                self._rename(source, unknown[row.record_id], None)
        if not whole_list:  # These rows would be loaded beside the wells whose numbers they have lost.
            losses.identifiers += min(identified, sum(row.has_lost_digits for row in pairing.new.values()))
        elif whole_file is not None:
            self._outcome.tallies[whole_file].outcomes["deleted"] += losses.deleted

    def _absent_ids(self, source: str, new: Sequence[RowSummary], *, all_of_them: bool) -> tuple[Iterable[str], bool]:
        """Return the ids of the stored rows that the load lacks or, if those are many, only those like a new row.

        The second value says whether it is every one.
        """
        absent = self._stored_rows.ids(source, but=self._present())
        limit = _ALWAYS_READ + _ROWS_WORTH_A_SEARCH * len(new) + self._losses[source].compared
        if len(first := list(islice(absent, limit))) < limit or all_of_them:
            return chain(first, absent), True
        like = {short_key(id): id for id in self._stored_rows.ids_like(new)}
        for key in self._present():
            like.pop(key, None)
        return like.values(), False

    def _present(self) -> Iterator[str]:
        return (key for key, _ in self._outcome.keys)

    def _rename(self, source: str, unknown: _Unknown, old: RowSummary | None) -> None:
        row = unknown.row
        if old is None:
            fresh = hashlib.sha256(f"{row.record_id}|{self._load.id}".encode()).hexdigest()
            rename = Rename(record=f"{row.record_id.rpartition(':')[0]}:{fresh}", formerId=None, keepsId=False)
        else:
            rename = Rename(record=old.record_id, formerId=old.chosen_id, keepsId=row.is_hashed)
            is_stale = row.version.is_older_than(old.version)
            outcomes = self._outcome.tallies[unknown.file].outcomes
            if outcomes["new"]:
                outcomes["new"] -= 1
                outcomes["stale" if is_stale else "unchanged" if row.cells == old.cells else "updated"] += 1
        self.renames[unknown.part][row.record_id] = rename
        if not rename["keepsId"]:
            self.renamed_sources.add(source)


def _is_deleted_by(whole_list: Version | None, version: Version) -> bool:
    return bool(whole_list and not version.deleted and version.is_older_than(whole_list))
