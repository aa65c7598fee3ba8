"""`onewell deliveries`."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from onewell.cli.client import Client, LocalClient, open_client
from onewell.cli.terminal import console, plain, print_json, say
from onewell.core.json import Json
from onewell.datasets.ids import parse_date
from onewell.worker import tick

DATASETS = "/api/dataset/v1"

_FIELDS = "dsid,ondate,status,score,qualityStatus,issues,expected,actual,timings.late,timings.loaded,timings.late_delta"
_HEADINGS = ("Dataset", "Date", "Status", "Score", "Count", "Due", "Loaded", "Late by", "Quality", "Issues")
_PAGE = 5000


def run_deliveries(date: str | None, partition: str | None, *, as_json: bool) -> None:
    path = f"{DATASETS}/delivery/{parse_date(date, 'DATE')}" if date else f"{DATASETS}/delivery"
    with open_client(partition, must_exist=True) as client:
        catch_up(client)
        found: list[Json] = []
        while len(found) % _PAGE == 0 and (
            page := client.call("GET", path, _project=_FIELDS, _limit=str(_PAGE), _skip=str(len(found)))
        ):
            found += page
    if as_json:
        print_json(found)
    elif found:
        print_table(_HEADINGS, [(_cells(each), _style(each)) for each in found])
        say(", ".join(f"{count:,} {status}" for status, count in Counter(each["status"] for each in found).items()))
    else:
        say(f"No monitored dataset has a delivery for {date or 'today'}. `onewell apply` takes feeds and datasets.")


def catch_up(client: Client) -> None:
    """A folder has a schedule only while `onewell serve` runs."""
    if isinstance(client, LocalClient):
        tick(client.embedded.backend)
        client.drain()


def print_table(headings: Sequence[str], rows: Sequence[tuple[Sequence[str], str]]) -> None:
    """Each row comes with its style. rich's own tables take seconds for thousands of rows."""
    lines = [(headings, "bold"), *rows]
    widths = [max(len(cells[column]) for cells, _ in lines) for column in range(len(headings))]
    texts = (plain("  ".join(map(str.ljust, cells, widths, strict=False)).rstrip(), style) for cells, style in lines)
    console().print(Text("\n").join(texts), soft_wrap=True)


def _cells(delivery: Json) -> list[str]:
    timings, expected, issues = delivery["timings"], delivery["expected"].get("*"), delivery["issues"]
    hours, minutes = divmod(timings["late_delta"], 60)
    return [
        *(str(delivery[field]) for field in ("dsid", "ondate", "status", "score")),
        f"{delivery['actual']['*']:,}" + (f" of {expected:,}" if expected else ""),
        timings.get("late", ""),
        timings.get("loaded", ""),
        f"{'' if 'loaded' in timings else 'over '}{hours}h{minutes:02}" if hours or minutes else "",
        delivery["qualityStatus"],
        "; ".join(issues[:2]) + ("; ..." if issues[2:] else "") if any(delivery["actual"].values()) else "",
    ]


def _style(delivery: Json) -> str:
    if delivery["status"] in ("late", "missing") or delivery["qualityStatus"] in ("failed", "severe"):
        return "red"
    return "yellow" if 0 < delivery["score"] < 4 or delivery["qualityStatus"] == "warning" else ""
