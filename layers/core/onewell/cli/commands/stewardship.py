"""The stewards' commands: merge preferences, review cases, decisions, overrides and rule previews."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onewell.cli.clients.base import MASTERING, WELLS, Client, path_segment
from onewell.cli.commands.apply import apply_documents, wait_for_jobs
from onewell.cli.commands.explain import find_record_id
from onewell.cli.connection import open_client
from onewell.cli.files import read_documents
from onewell.cli.options import AsJson, Entity, Partition
from onewell.cli.terminal import print_json, say
from onewell.core.errors import Invalid, NotFound

if TYPE_CHECKING:
    from onewell.mastering.decision import Decision, DecisionContent
    from onewell.pipeline.jobs import JobProgress

app = typer.Typer()

Record = Annotated[str, typer.Argument(help="SOURCE/ID, a record id, an API number or a name.")]
Reason = Annotated[str, typer.Option(help="Why; it is kept with the decision.")]
AnyEntity = Annotated[str | None, typer.Option("--entity", help="Well, Wellbore, Field, Basin, Organisation...")]


class Verdict(StrEnum):
    same = "same"
    different = "different"


@app.command()
def prefer(
    sources: Annotated[list[str], typer.Argument(help="Most trusted first.")],
    attribute: Annotated[str, typer.Option("--for", help="A column such as STATUS, or a path.")] = "data.*",
    entity: AnyEntity = None,
    partition: Partition = None,
) -> None:
    """Say which sources win a disagreement, by default for all of a well and its wellbores."""
    from onewell.core.validation import suggest
    from onewell.wells.attributes import are_one_subject, attribute_for

    with open_client(partition) as client:
        known = client.call("GET", f"{WELLS}/sources")["results"]
        for source in (each for each in sources if known and each not in known):
            hint = suggest(source, known) or "check the name"
            say(f"No well rows have been loaded from {source!r} so far; {hint}", "yellow")
        path, documents = attribute_for(attribute, _kept_columns(client)), []
        for kind in [_known_kind(client, entity)] if entity else map(_kind, ["Well", "Wellbore"]):
            kept = []
            with suppress(NotFound):
                kept = client.call("GET", f"{MASTERING}/merge-rules/{path_segment(kind)}")["mergeRules"]
            others = [each for each in kept if not are_one_subject(each["attribute"], path)]
            rule = {"attribute": path, "rules": [{"priorities": list(sources)}]}
            documents.append((kind, {"kind": kind, "mergeRules": [*others, rule]}))
        apply_documents(client, documents)


@app.command()
def links(record: Record, entity: AnyEntity = None, as_json: AsJson = False, partition: Partition = None) -> None:
    """Show a golden record's contributors, and which gave each value."""
    from onewell.cli.printing.stewardship import print_links

    with open_client(partition, must_exist=True) as client:
        id = find_record_id(client, record, entity)
        (print_json if as_json else print_links)(client.call("GET", f"{MASTERING}/links/{path_segment(id)}"))


@app.command()
def match(
    file: Annotated[Path, typer.Argument(help="A WKS record in JSON; kind and data are enough.")],
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show which golden record a record would join. Nothing is stored."""
    from onewell.cli.printing.stewardship import print_match

    with open_client(partition, must_exist=True) as client:
        for _, record in read_documents(file):
            (print_json if as_json else print_match)(client.call("POST", f"{MASTERING}/match", record))


@app.command()
def cases(entity: AnyEntity = None, as_json: AsJson = False, partition: Partition = None) -> None:
    """List what needs review: near misses, doubtful matches and records that fit several wells."""
    from onewell.cli.printing.stewardship import print_cases

    with open_client(partition, must_exist=True) as client:
        found = list(client.listing(f"{MASTERING}/cases", kind=entity and _known_kind(client, entity)))
        (print_json if as_json else print_cases)(found)


@app.command()
def decide(
    verdict: Verdict,
    records: Annotated[list[str], typer.Argument(help="Two or more, each as SOURCE/ID or a WKS id.")],
    reason: Reason,
    entity: AnyEntity = None,
    partition: Partition = None,
) -> None:
    """Declare records the same or different, whatever the rules say. Prints the decision's id."""
    with open_client(partition, must_exist=True) as client:
        ids = [find_record_id(client, record, entity) for record in records]
        _save_decision(client, {"type": verdict.value, "recordIds": ids, "reason": reason})


@app.command()
def override(
    record: Record,
    attribute: Annotated[str, typer.Argument(help="A column such as WELL_NAME, or a path under data.")],
    value: Annotated[str, typer.Argument(help="For a path: JSON, or else text.")],
    reason: Reason,
    entity: AnyEntity = None,
    partition: Partition = None,
) -> None:
    """Pin a value on whichever golden record holds a record. Prints the decision's id."""
    from onewell.wells.attributes import pin_for

    with open_client(partition, must_exist=True) as client:
        path, pinned = (
            (attribute, _json_or_text(value))
            if attribute.startswith("data.")
            else pin_for(attribute, value, _kept_columns(client))
        )
        ids = [find_record_id(client, record, entity)]
        _save_decision(
            client, {"type": "override", "recordIds": ids, "attribute": path, "value": pinned, "reason": reason}
        )


@app.command()
def decisions(
    record: Annotated[str | None, typer.Argument(help="Only those about this record.")] = None,
    entity: AnyEntity = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """List who decided what, when and why."""
    from onewell.cli.printing.stewardship import print_decisions

    with open_client(partition, must_exist=True) as client:
        if entity:
            _known_kind(client, entity)
        id = record and find_record_id(client, record, entity)
        (print_json if as_json else print_decisions)(list(client.listing(f"{MASTERING}/decisions", recordId=id)))


@app.command()
def undo(decision: Annotated[str, typer.Argument(help="The decision's id.")], partition: Partition = None) -> None:
    """Take a decision back."""
    with open_client(partition, must_exist=True) as client:
        client.call("DELETE", f"{MASTERING}/decisions/{path_segment(decision)}")
        wait_for_jobs(client, [])


@app.command()
def preview(
    file: Annotated[Path, typer.Argument(help="Match rules or merge rules in JSON.")],
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show what rules would join, split and change. Nothing is saved."""
    from onewell.cli.printing.stewardship import print_preview

    with open_client(partition, must_exist=True) as client:
        for _, rules in read_documents(file):
            report = _run_job(client, "preview", rules)["result"]
            (print_json if as_json else print_preview)(report)


@app.command()
def remaster(entity: Entity = "Well", as_json: AsJson = False, partition: Partition = None) -> None:
    """Work out an entity's golden records again. On a healthy system nothing changes."""
    from onewell.cli.printing.stewardship import print_remaster

    with open_client(partition, must_exist=True) as client:
        (print_json if as_json else print_remaster)(_run_job(client, "remaster", {"kind": _known_kind(client, entity)}))


def _kept_columns(client: Client) -> set[str]:
    from onewell.wells.columns import kept_by

    return kept_by(client.call("GET", f"{WELLS}/source-summaries")["results"])


def _save_decision(client: Client, content: DecisionContent) -> None:
    """Save a decision, let a data folder act on it, and print its id."""
    decision: Decision = client.call("POST", f"{MASTERING}/decisions", content)
    wait_for_jobs(client, [])
    print(decision["id"])


def _run_job(client: Client, route: str, body: object) -> JobProgress:
    """Start a job through a mastering route, and wait for it to end."""
    id = client.call("POST", f"{MASTERING}/{route}", body)["correlationId"]
    return wait_for_jobs(client, [id])[id]


def _known_kind(client: Client, entity: str) -> str:
    """Return the kind of an entity that has golden records, or refuse the name with its near miss."""
    return entity if ":" in entity else _kind(client.entity_named(entity))


def _kind(entity: str) -> str:
    return entity if ":" in entity else f"osdu:wks:master-data--{entity[:1].upper()}{entity[1:]}:1.*.*"


def _json_or_text(text: str) -> Any:
    from onewell.core.json import parse_json

    try:
        return parse_json(text)
    except Invalid:
        return text
