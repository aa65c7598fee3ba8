"""Single requests on a loaded folder, through the API in this process. Prints median milliseconds as JSON.

Usage: python -m benchmarks.requests FOLDER RECORDS
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path

from benchmarks.inputs import SOURCES, record, well_data
from onewell.cli.clients.base import WELLS
from onewell.cli.clients.local import LocalClient

_STORAGE = "/api/storage/v2/records"


def median(request: Callable[[dict], object], wells: list[dict]) -> float:
    times = []
    for well in wells:
        start = time.perf_counter()
        if not request(well):
            raise SystemExit(f"{request.__name__} did not give {well['UWI']}")
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def time_requests(local: LocalClient, wells: list[dict]) -> dict[str, float]:
    masters = {}

    def explain(well: dict) -> bool:
        [found] = local.call("GET", f"{WELLS}/explain", what=well["FacilityID"])["results"]
        return masters.setdefault(well["UWI"], found["masterId"])

    def search(well: dict) -> bool:
        query = {"kind": "osdu:wke:master-data--Well:1.*.*", "query": f'data.FacilityID:"{well["FacilityID"]}"'}
        return local.call("POST", "/api/search/v2/query", query)["results"][0]["id"] == masters[well["UWI"]]

    def change(well: dict) -> bool:
        local.call("PUT", _STORAGE, [record({**well, "Status": f"Changed {began}"})])
        local.embedded.queues.drain(local.consume)
        return True

    def read(well: dict) -> bool:
        return local.call("GET", f"{_STORAGE}/{masters[well['UWI']]}")["data"]["Status"] == f"Changed {began}"

    began = time.time()
    median(explain, wells)  # The first request to touch a page would otherwise pay for reading the disk.
    return {request.__name__: median(request, wells) for request in (explain, search, change, read)}


if __name__ == "__main__":
    with closing(LocalClient(Path(sys.argv[1]), None)) as place:
        print(json.dumps(time_requests(place, list(islice(well_data(int(sys.argv[2]), SOURCES[0]), 300)))))
