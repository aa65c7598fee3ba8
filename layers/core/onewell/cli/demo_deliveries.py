"""The demo's deliveries: three weeks of invented loads, reported on a clock that is wound back."""

from onewell.cli.client import LocalClient
from onewell.cli.deliveries import DATASETS, catch_up, print_table
from onewell.cli.sample_deliveries import add_sample_deliveries, has_sample_deliveries
from onewell.cli.terminal import say
from onewell.core.json import Json
from onewell.datasets.ids import DAY, days

_DAYS = 21


def show_deliveries(local: LocalClient) -> None:
    now = local.embedded.backend.clock()
    period = days(now.date() - _DAYS * DAY, now.date())
    if not has_sample_deliveries(local.services):
        add_sample_deliveries(local.services, period, now)
    catch_up(local)

    def report(name: str) -> list[Json]:
        rows: list[Json] = local.call("GET", f"{DATASETS}/DEMO.", _function="report", name=name)
        return rows

    corrected, alerts = report("corrections"), local.call("GET", f"{DATASETS}/alert", status="open")
    scores = {
        each["_id"]: str(each["score"] or ".")
        for day in period
        for each in local.call("GET", f"{DATASETS}/delivery/{day}", _project="score")
    }
    rows = [
        [
            dsid := row["dsid"],
            "".join(scores.get(f"{dsid}:{day}", " ") for day in period),
            f"{row['onTimePercent'] or 0:.0f}%",
            str(sum(each["dsid"] == dsid for each in corrected)),
            str(sum(each["dsid"] == dsid for each in alerts)),
        ]
        for row in report("scores")
    ]
    say("Three weeks of invented deliveries. A day scores 4 if on time, and 1 if over four hours late:", "bold")
    print_table(("Dataset", "Scores, to today", "On time", "Corrections", "Open alerts"), [(row, "") for row in rows])
    say(f"To see the one that came short: onewell deliveries {period[-2]}")
