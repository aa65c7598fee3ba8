"""Works out what a finished load counts as in the monitoring of each of its sources."""

from collections.abc import Iterator
from typing import NamedTuple

from onewell.core.json import digest
from onewell.ingest.load_store import Load
from onewell.ingest.outcome import Outcome
from onewell.ingest.plan import is_refused, is_well_list
from onewell.sources.tally import Tally


class WellDelivery(NamedTuple):
    source: str
    id: str
    """The same for the same files, so that loading them again does not make a short day look full."""
    accepted: int
    rejected: int
    no_news: bool


class DeliveryCounts:
    def __init__(self, load: Load, outcome: Outcome) -> None:
        self._load, self._total = load, Tally()
        self._contents: dict[str, list[str]] = {}
        for file, tally in outcome.each_file():
            if "layout" not in file or is_refused(file) or outcome.is_outdated(tally):
                continue
            sources = {file["source"]} if is_well_list(file) else set(tally.accepted or tally.rejected) - {""}
            # A row too broken to name its source may be any of the file's.
            unattributed = sum(count for source, count in tally.rejected.items() if source not in sources)
            self._total.rejected.update({source: tally.rejected[source] + unattributed for source in sources})
            self._total.accepted.update(tally.accepted)
            self._total.changed.update(tally.changed)
            for source in sources:
                self._contents.setdefault(source, []).append(file.get("content", ""))

    @property
    def sources(self) -> set[str]:
        return set(self._contents)

    def deliveries(self, sources: set[str]) -> Iterator[WellDelivery]:
        share, total = self._load.share, self._total
        is_partial = bool(share and not share["full"])  # Rows come again through the look-back, and do not count.
        for source in sorted(sources):
            accepted, rejected = (total.changed if is_partial else total.accepted)[source], total.rejected[source]
            id = self._load.id if share else f"files-{digest([sorted(self._contents[source]), accepted])[:16]}"
            yield WellDelivery(source, id, accepted, rejected, is_partial and not accepted and not rejected)
