"""Prints why records are together, and where a golden record's values came from."""

from typing import Any

import orjson
from rich import box
from rich.table import Table
from rich.text import Text

from onewell.cli.terminal import console, counted, plain, say
from onewell.stewardship.replies import (
    Contributor,
    ExplainedAttribute,
    MasterExplanation,
    MasterExplanations,
    RecordComparison,
)
from onewell.wells.columns import SHOWN_COLUMNS, is_kept_column
from onewell.wells.facts import OSDU_PROPERTIES

_EXTENSIONS = "data.ExtensionProperties."
_MAX_SHOWN_IN_FULL = 3
_MAX_VALUE_CHARACTERS = 160
_COLUMN_ORDER = {name: position for position, name in enumerate(SHOWN_COLUMNS)}
_REPEATED_BY_COLUMNS = {*OSDU_PROPERTIES, "WellID", "SequenceNumber"}


def print_comparison(comparison: RecordComparison) -> None:
    say(f"{'Together' if comparison['together'] else 'Apart'}: {comparison['reason']}", "bold")
    for check in comparison["checks"]:
        say(
            f"  {'passes' if check['passes'] else 'fails '}  {check['rule']} ({check['rules']})",
            "green" if check["passes"] else "",
        )
        for key in check["keys"]:
            if check["passes"] or not key["passes"]:
                values = " / ".join(", ".join(key[side]) or "nothing" for side in ("values", "otherValues"))
                measured = "".join(f" ({name} {key[name]:,})" for name in ("metres", "similarity") if name in key)
                say(f"            {key['key']}: {values}{measured}", "dim")


def print_explanations(found: MasterExplanations) -> None:
    """Explain the golden records of the first entity found, if they are few, and list the rest."""
    results = found["results"]
    of_first_entity = [each for each in results if each["entity"] == results[0]["entity"]]
    in_full = of_first_entity if len(of_first_entity) <= _MAX_SHOWN_IN_FULL else []
    for master in in_full:
        _print_master(master)
    if others := [each for each in results if each not in in_full]:
        say("Also found:" if in_full else "Several golden records fit. Explain one by its id:")
    for master in others:
        say(f"  {_title(master)}")
    if found["more"]:
        say("  ... and more")


def contributor_name(record: Contributor) -> str:
    """Name a contributor as commands accept it: SOURCE/ID, or else its record id."""
    return f"{record['source']}/{record['sourceId']}" if record["sourceId"] else record["id"]


def _title(master: MasterExplanation) -> str:
    scope = f" in project {master['scope']}" if master["scope"] else ""
    return f"{master['entity']} {master['name']}{scope}  {master['masterId']}"


def _print_master(master: MasterExplanation) -> None:
    say(_title(master), "bold")
    say(f"Made from {counted(len(master['contributors']), 'record')}:")
    for contributor in master["contributors"]:
        say(f"  {contributor_name(contributor)}: {contributor['reason']}")
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Attribute", "Golden value", "From", "Values that lost"):
        table.add_column(heading, overflow="fold")
    attributes = _without_repeats(master["attributes"])
    rules = list(dict.fromkeys(each["rule"] for each in attributes))
    for each in attributes:
        agreeing = sorted({other["source"] for other in each["agreed"]} - {each["source"]})
        source = plain(f"{each['source']} [{rules.index(each['rule']) + 1}]", "green")
        table.add_row(
            plain(each["path"].removeprefix(_EXTENSIONS).removeprefix("data.")),
            plain(_short_text(each["value"]), "bold") + _flag(each.get("problem")),
            source + plain(f" = {', '.join(agreeing)}" if agreeing else "", "dim"),
            Text("\n").join(
                plain(f"{lost['source']}: {_short_text(lost['value'])}", "yellow") + _flag(lost.get("problem"))
                for lost in each["lost"][:5]
            ),
        )
    console().print(table)
    for number, rule in enumerate(rules, 1):
        say(f"[{number}] {rule}", "dim")
    say()


def _without_repeats(attributes: list[ExplainedAttribute]) -> list[ExplainedAttribute]:
    """Leave out the OSDU attributes that only repeat a well list's columns, and put the columns last."""
    columns = [each for each in attributes if _is_column(each["path"])]
    from_rows = {
        holder["contributorId"]
        for each in attributes
        if each["path"] == f"{_EXTENSIONS}CHOSEN_ID"
        for holder in (each, *each["agreed"], *each["lost"])
    }
    others = [
        each
        for each in attributes
        if each not in columns and not (each["contributorId"] in from_rows and _is_repeated(each["path"]))
    ]
    return [
        *others,
        *sorted(
            columns, key=lambda each: _COLUMN_ORDER.get(each["path"].removeprefix(_EXTENSIONS), len(_COLUMN_ORDER))
        ),
    ]


def _flag(problem: str | None) -> Text:
    return plain(f" (cannot be true: {problem})" if problem else "", "red")


def _is_column(path: str) -> bool:
    name = path.removeprefix(_EXTENSIONS)
    return name != path and (name in _COLUMN_ORDER or is_kept_column(name))


def _is_repeated(path: str) -> bool:
    return path.startswith(_EXTENSIONS) or path.split(".")[1].partition("[")[0] in _REPEATED_BY_COLUMNS


def _short_text(value: Any) -> str:
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    return text if len(text) <= _MAX_VALUE_CHARACTERS else f"{text[:_MAX_VALUE_CHARACTERS]}..."
