"""Prints links, match trials, review cases, decisions and rule previews."""

import orjson

from onewell.cli.printing.explanation import contributor_name
from onewell.cli.terminal import counted, say
from onewell.mastering.decision import Decision
from onewell.mastering.preview_report import PreviewReport
from onewell.pipeline.jobs import JobProgress
from onewell.stewardship.replies import MasterLinks, MatchTrial, ReviewCase

_MAX_EXAMPLES = 5


def print_links(links: MasterLinks) -> None:
    say(links["masterId"], "bold")
    for each in links["contributors"]:
        given = [path.removeprefix("data.") for path, id in links["provenance"].items() if id == each["id"]]
        say(f"  {contributor_name(each)}  {each['name']}  {each['id']}")
        say(f"    gives {', '.join(given) or 'nothing'}", "dim")


def print_match(trial: MatchTrial) -> None:
    outcomes = {"joins": f"It would join {trial['masterId']}", "founds": "It would be a new golden record"}
    say(f"{outcomes.get(trial['outcome'], 'It would need review')}: {trial['reason']}")
    for candidate in trial["candidates"]:
        say(f"  candidate {candidate}")


def print_cases(cases: list[ReviewCase]) -> None:
    for case in cases:
        if case["type"] == "tooCommon":
            say("; ".join(f"{key} = {', '.join(values)}" for key, values in case["values"].items()), "bold")
            candidates = []
        else:
            say(f"{contributor_name(case['record'])}  {case['record']['name']}", "bold")
            candidates = case["candidateRecords"]
        say(f"  {case['type']}: {case['reason']}")
        for each in candidates:
            say(f"  candidate {contributor_name(each)}  {each['name']}")
    say(
        f"{counted(len(cases), 'open case')}"
        + (". To settle one: onewell decide same|different RECORD CANDIDATE --reason ..." if cases else "")
    )


def print_decisions(decisions: list[Decision]) -> None:
    for each in decisions:
        pinned = f" {each['attribute']} = {orjson.dumps(each['value']).decode()}" if each["type"] == "override" else ""
        say(f"{each['id']}  {each['type']}{pinned}, by {each['createUser']} at {each['createTime']}: {each['reason']}")
        for id in each["recordIds"]:
            say(f"  {id}", "dim")
    say(counted(len(decisions), "decision"))


def print_remaster(job: JobProgress) -> None:
    say(f"{counted(job['records'] or 0, 'record')} checked, {counted(job['mastersChanged'], 'golden record')} changed")


def print_preview(report: PreviewReport) -> None:
    masters = report["masters"]
    say(
        f"{counted(report['records'], 'record')}: {masters['before']:,} golden records now, {masters['after']:,} after",
        "bold",
    )
    joins, splits, changed = report["joins"], report["splits"], report["changedValues"]
    _print_examples("Joins", joins["count"], [" + ".join(each["masterIds"]) for each in joins["examples"]])
    _print_examples("Splits", splits["count"], [each["masterId"] for each in splits["examples"]])
    changes = [f"{each['masterId']}  {', '.join(each['attributes'])}" for each in changed["examples"]]
    _print_examples("Golden records with other values", changed["count"], changes)
    for title, cases in (("New cases", report["newCases"]), ("Closed cases", report["closedCases"])):
        _print_examples(title, cases["count"], [each["recordId"] for each in cases["examples"]])


def _print_examples(title: str, count: int, examples: list[str]) -> None:
    say(f"{title}: {count:,}")
    for example in examples[:_MAX_EXAMPLES]:
        say(f"  {example}".rstrip(), "dim")
