"""Tells whether a file is a new version of a source's list, from the headers and a sample of the earlier one."""

import heapq
import zlib
from collections.abc import Iterable, Sequence

from onewell.core.text import alphanumeric
from onewell.records.head import Head
from onewell.sources.registry import ListSample

SAMPLE_ROWS = 64
_SHORTEST_TELLING_ID = 8  # Unrelated lists share ids such as 1, 2 and 3.


class ListSampler:
    """Samples a list's rows as they are read, and looks among them for those of an earlier sample."""

    def __init__(self, headers: Iterable[str], earlier: ListSample | None = None) -> None:
        self._headers, self._earlier = sorted(set(map(alphanumeric, headers))), earlier
        self._unseen = {mark for row in earlier["rows"] for mark in row} if earlier else set()
        self._kept: list[tuple[int, str, str]] = []

    def add(self, id: str, name: str) -> None:
        if self._unseen:
            self._unseen.difference_update(_marks(id, name))
        # The rows with the greatest checksums are a fair sample, whatever the file's order.
        if len(self._kept) < SAMPLE_ROWS:
            heapq.heappush(self._kept, (_checksum(id), id, name))
        elif (checksum := _checksum(id)) > self._kept[0][0]:
            heapq.heapreplace(self._kept, (checksum, id, name))

    def sample(self) -> ListSample:
        return {"headers": self._headers, "rows": [_marks(id, name) for _, id, name in sorted(self._kept)]}

    def has_earlier_headers(self) -> bool:
        """Tell whether at least three in four of the earlier list's headers are this one's."""
        earlier = self._earlier["headers"] if self._earlier else []
        return 4 * len(set(earlier).intersection(self._headers)) >= 3 * len(earlier)

    def has_earlier_wells(self) -> bool:
        """Tell whether more than half of the earlier list's wells are in this one."""
        rows = self._earlier["rows"] if self._earlier else []
        return not rows or 2 * sum(not self._unseen.issuperset(row) for row in rows) > len(rows)


def sample_of_stored(rows: Sequence[Head]) -> ListSample:
    """Sample a list from its stored rows. Format 1 kept no sample."""
    data = [head.record["data"] for head in rows]
    sampler = ListSampler(header for each in data for row in each["delivered"] for header in row)
    for each in data:
        sampler.add(each["parsed"]["CHOSEN_ID"], each["parsed"].get("WELL_NAME", ""))
    return sampler.sample()


def _marks(id: str, name: str) -> list[int]:
    telling_id = id if len(id) >= _SHORTEST_TELLING_ID or not name else ""
    return [_checksum(text) for text in (telling_id, alphanumeric(name)) if text]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
