"""`onewell explain`."""

from contextlib import suppress
from typing import Any
from urllib.parse import quote

import orjson
from rich import box
from rich.table import Table
from rich.text import Text

from onewell.cli.client import MASTERING, WELLS, Client, open_client
from onewell.cli.terminal import console, counted, plain, print_json, say
from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.osdu.records import is_id
from onewell.wells.columns import OPTIONAL
from onewell.wells.rules import RULES

_EXTENSIONS = "data.ExtensionProperties."
_SHOWN_IN_FULL = 3
_LONGEST_VALUE = 160
_ORDER = {name: place for place, name in enumerate(OPTIONAL)}
_REPEATED_BY_COLUMNS = {*RULES.mirrors, "NameAliases", "WellID", "SequenceNumber"}


def run_explain(what: str, other: str | None, partition: str | None, *, as_json: bool) -> None:
    with open_client(partition, must_exist=True) as place:
        if other is None:
            (print_json if as_json else print_explanation)(place.call("GET", f"{WELLS}/explain", what=what))
            return
        first, second = (one_record(place, each) for each in (what, other))
        (print_json if as_json else _print_pair)(
            place.call("GET", f"{MASTERING}/explain/{quote(first, safe='')}", other=second)
        )


def one_record(place: Client, what: str, entity: str | None = None) -> str:
    """The id of a WKS record, given as that, as SOURCE/ID, or by the id, API number or name of its golden record."""
    if is_id(what) and ":master-data--" in what and ":wke-" not in what:
        return what
    source, slash, own_id = what.partition("/")
    for text, wanted in [(own_id, (source, own_id))] * bool(slash and own_id) + [(what, None)]:
        with suppress(NotFound):
            results = place.call("GET", f"{WELLS}/explain", what=text)["results"]
            chosen = (entity or results[0]["entity"]).lower()
            found = [
                contributor["id"]
                for master in results
                if master["entity"].lower() == chosen
                for contributor in (master["contributors"] if wanted else master["contributors"][:1])
                if wanted in (None, (contributor["source"], str(contributor["sourceId"])))
            ]
            if len(found) == 1:
                return str(found[0])
            if found:
                raise Invalid(what, "fits several records", "give its id, which `onewell links` shows")
    raise NotFound(f"no record is called {what!r}")


def _print_pair(answer: Json) -> None:
    say(f"{'Together' if answer['together'] else 'Apart'}: {answer['reason']}", "bold")
    for check in answer["checks"]:
        say(
            f"  {'passes' if check['passes'] else 'fails '}  {check['rule']} ({check['rules']})",
            "green" if check["passes"] else "",
        )
        for key in check["keys"]:
            if check["passes"] or not key["passes"]:
                values = " / ".join(", ".join(key[side]) or "nothing" for side in ("values", "otherValues"))
                measured = "".join(f" ({name} {key[name]:,})" for name in ("metres", "similarity") if name in key)
                say(f"            {key['key']}: {values}{measured}", "dim")


def print_explanation(found: Json) -> None:
    results = found["results"]
    chief = [each for each in results if each["entity"] == results[0]["entity"]]
    in_full = chief if len(chief) <= _SHOWN_IN_FULL else []
    for master in in_full:
        _print_master(master)
    if others := [each for each in results if each not in in_full]:
        say("Also found:" if in_full else "Several golden records fit. Explain one by its id:")
    for master in others:
        say(f"  {_title(master)}")
    if found["more"]:
        say("  ... and more")


def handle(record: Json) -> str:
    """How a user names a contributor to a command."""
    return f"{record['source']}/{record['sourceId']}" if record["sourceId"] else str(record["id"])


def _title(master: Json) -> str:
    scope = f" in project {master['scope']}" if master["scope"] else ""
    return f"{master['entity']} {master['name']}{scope}  {master['masterId']}"


def _print_master(master: Json) -> None:
    say(_title(master), "bold")
    say(f"Made from {counted(len(master['contributors']), 'record')}:")
    for each in master["contributors"]:
        say(f"  {handle(each)}: {each['reason']}")
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Attribute", "Golden value", "From", "Values that lost"):
        table.add_column(heading, overflow="fold")
    attributes = _worth_showing(master["attributes"])
    rules = list(dict.fromkeys(each["rule"] for each in attributes))
    for each in attributes:
        agreeing = sorted({other["source"] for other in each["agreed"]} - {each["source"]})
        source = plain(f"{each['source']} [{rules.index(each['rule']) + 1}]", "green")
        table.add_row(
            plain(each["path"].removeprefix(_EXTENSIONS).removeprefix("data.")),
            plain(_shown(each["value"]), "bold"),
            source + plain(f" = {', '.join(agreeing)}" if agreeing else "", "dim"),
            Text("\n").join(plain(f"{lost['source']}: {_shown(lost['value'])}", "yellow") for lost in each["lost"][:5]),
        )
    console().print(table)
    for number, rule in enumerate(rules, 1):
        say(f"[{number}] {rule}", "dim")
    say()


def _worth_showing(attributes: list[Json]) -> list[Json]:
    """For a well made only from rows, the columns say all that the OSDU attributes do, and more plainly."""
    columns = [each for each in attributes if each["path"].removeprefix(_EXTENSIONS) in OPTIONAL]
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
    return [*others, *sorted(columns, key=lambda each: _ORDER[each["path"].removeprefix(_EXTENSIONS)])]


def _is_repeated(path: str) -> bool:
    return path.startswith(_EXTENSIONS) or path.split(".")[1].partition("[")[0] in _REPEATED_BY_COLUMNS


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else orjson.dumps(value).decode()
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
