"""Prints a day's deliveries."""

from collections import Counter

from onewell.cli.printing.table import print_table
from onewell.cli.terminal import say
from onewell.datasets.deliveries.types import DeliverySummary

_HEADINGS = ("Dataset", "Date", "Status", "Score", "Count", "Due", "Loaded", "Late by", "Quality", "Issues")


def print_deliveries(deliveries: list[DeliverySummary]) -> None:
    """Print a row for each delivery, and then how many have each status."""
    print_table(_HEADINGS, [(_cells(each), _style(each)) for each in deliveries])
    say(", ".join(f"{count:,} {status}" for status, count in Counter(each["status"] for each in deliveries).items()))


def _cells(delivery: DeliverySummary) -> list[str]:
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


def _style(delivery: DeliverySummary) -> str:
    if delivery["status"] in ("late", "missing") or delivery["qualityStatus"] in ("failed", "severe"):
        return "red"
    return "yellow" if 0 < delivery["score"] < 4 or delivery["qualityStatus"] == "warning" else ""
