"""Adds up the results of a load's parts, file by file."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Self

from onewell.core.external_sort import ExternalSorter
from onewell.ingest.load_store import Load
from onewell.ingest.plan import FilePlan, PartResult, Plan, is_refused
from onewell.sources.tally import Tally, decode_tally


class Outcome:
    def __init__(self, load: Load, plans: Iterable[Plan]) -> None:
        self._load, self._sorters = load, ExitStack()
        # Each slice of a share has a plan of its own, for the one file that the share counts as.
        slices = [plan["readings"] for plan in plans if "readings" in plan]
        self.files = [_joined(files) for files in zip(*slices, strict=True)]
        self.tallies = [Tally() for _ in self.files]
        self.rejects, self.keys, self.vanished = (self._sorters.enter_context(ExternalSorter()) for _ in range(3))
        self.vanished_count = 0
        self.latest = ""
        """In a share, the latest `__UPDATED_AT`."""
        for file, tally in zip(self.files, self.tallies, strict=True):
            for remark in file["remarks"]:
                tally.warn(0, "the file", remark)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sorters.close()

    def add(self, part: PartResult) -> None:
        for file, stored in part["tallies"]:
            self.tallies[file].add(tally := decode_tally(stored))
            name = self.files[file]["shown"]["file"]
            for line, column, reason, text in tally.rejects:
                self.rejects.add((file, line), (name, line, column, reason, text.rstrip("\r\n")))
        for key in part.get("keys", ()):
            self.keys.add(key, None)
        for row in part.get("vanished", ()):
            self.vanished.add(row[:2], row)
            self.vanished_count += 1
        self.latest = max(self.latest, part.get("latest", ""))

    def whole_lists(self) -> dict[str, int]:
        """Return the sources that `--replace` applies to, each with the number of its latest file."""
        if not self._load.chosen.replace:
            return {}
        taken = [(self._load.version(file), n) for n, file in enumerate(self.files) if not is_refused(file)]
        latest = {self.files[number]["source"]: number for _, number in sorted(taken)}
        for source, last in list(latest.items()):
            theirs = [(file, tally) for file, tally in self.each_file() if file["source"] == source]
            is_whole = not any(is_refused(file) or tally.rejected for file, tally in theirs)
            if not (is_whole and any(tally.accepted for _, tally in theirs)):
                reason = "nothing was deleted, as a well may be in a row or file that was not taken"
                self.tallies[last].warn(0, "--replace", reason)
                del latest[source]
        return latest

    def each_file(self) -> Iterable[tuple[FilePlan, Tally]]:
        return zip(self.files, self.tallies, strict=True)

    def is_outdated(self, tally: Tally) -> bool:
        """Tell whether every row of a file is older than what is stored. A share's look-back may well be."""
        outcomes = {name for name, count in tally.outcomes.items() if count}
        return not self._load.share and outcomes - {"repeats"} == {"stale"}


def _joined(slices: Sequence[FilePlan]) -> FilePlan:
    if refused := [each for each in slices if is_refused(each)]:
        return refused[0]
    return {**slices[0], "shown": {**slices[0]["shown"], "rows": sum(each["shown"]["rows"] for each in slices)}}
