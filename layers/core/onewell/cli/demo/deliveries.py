"""Shows three weeks of the demo's deliveries as a table of scores."""

from onewell.cli.clients.base import DATASETS
from onewell.cli.clients.local import LocalClient
from onewell.cli.demo.sample_deliveries import add_sample_deliveries, has_sample_deliveries
from onewell.cli.printing.table import print_table
from onewell.cli.terminal import say
from onewell.datasets.deliveries.types import DatasetAlert
from onewell.datasets.ids import DAY, days
from onewell.datasets.reports import CorrectionsRow, ScoresRow

_DAYS = 21


def show_deliveries(local: LocalClient) -> None:
    """Add the sample deliveries unless they are there, and print each dataset's scores."""
    now = local.embedded.backend.clock()
    period = days(now.date() - _DAYS * DAY, now.date())
    if not has_sample_deliveries(local.services):
        add_sample_deliveries(local.services, period, now)
    local.run_due_checks()
    datasets: list[ScoresRow] = local.call("GET", f"{DATASETS}/DEMO.", _function="report", name="scores")
    corrected: list[CorrectionsRow] = local.call("GET", f"{DATASETS}/DEMO.", _function="report", name="corrections")
    alerts: list[DatasetAlert] = local.call("GET", f"{DATASETS}/alert", status="open")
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
        for row in datasets
    ]
    say("Three weeks of invented deliveries. A day scores 4 if on time, and 1 if over four hours late:", "bold")
    print_table(("Dataset", "Scores, to today", "On time", "Corrections", "Open alerts"), [(row, "") for row in rows])
    say(f"To see the one that came short: onewell deliveries {period[-2]}")
