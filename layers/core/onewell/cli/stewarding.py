"""The stewards' commands and their options."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onewell.cli.options import AsJson, Entity, Partition

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from onewell.cli.steward import Steward

app = typer.Typer()

Record = Annotated[str, typer.Argument(help="SOURCE/ID, a record id, an API number or a name.")]
Reason = Annotated[str, typer.Option(help="Why; it is kept with the decision.")]
AnyEntity = Annotated[str | None, typer.Option("--entity", help="Well, Wellbore, Field, Basin, Organisation...")]


class Verdict(StrEnum):
    same = "same"
    different = "different"


def _steward(
    partition: str | None, as_json: bool = False, *, must_exist: bool = True
) -> AbstractContextManager[Steward]:
    from onewell.cli.steward import at_work

    return at_work(partition, as_json=as_json, must_exist=must_exist)


@app.command()
def prefer(
    sources: Annotated[list[str], typer.Argument(help="Most trusted first.")],
    attribute: Annotated[str, typer.Option("--for", help="A column such as STATUS, or a path.")] = "data.*",
    entity: AnyEntity = None,
    partition: Partition = None,
) -> None:
    """Say which sources win a disagreement, by default for all of a well and its wellbores."""
    with _steward(partition, must_exist=False) as steward:
        steward.prefer(sources, attribute, [entity] if entity else ["Well", "Wellbore"])


@app.command()
def links(record: Record, entity: AnyEntity = None, as_json: AsJson = False, partition: Partition = None) -> None:
    """Show a golden record's contributors, and which gave each value."""
    with _steward(partition, as_json) as steward:
        steward.links(record, entity)


@app.command()
def match(
    file: Annotated[Path, typer.Argument(help="A WKS record in JSON; kind and data are enough.")],
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show which golden record a record would join. Nothing is stored."""
    with _steward(partition, as_json) as steward:
        steward.match(file)


@app.command()
def cases(entity: AnyEntity = None, as_json: AsJson = False, partition: Partition = None) -> None:
    """List the records that the rules could not place."""
    with _steward(partition, as_json) as steward:
        steward.cases(entity)


@app.command()
def decide(
    verdict: Verdict,
    records: Annotated[list[str], typer.Argument(help="Two or more, each as SOURCE/ID or a WKS id.")],
    reason: Reason,
    entity: AnyEntity = None,
    partition: Partition = None,
) -> None:
    """Declare records the same or different, whatever the rules say. Prints the decision's id."""
    with _steward(partition) as steward:
        steward.decide(records, entity, type=verdict.value, reason=reason)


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
    with _steward(partition) as steward:
        steward.override(record, entity, attribute, value, reason)


@app.command()
def decisions(
    record: Annotated[str | None, typer.Argument(help="Only those about this record.")] = None,
    entity: AnyEntity = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """List who decided what, when and why."""
    with _steward(partition, as_json) as steward:
        steward.decisions(record, entity)


@app.command()
def undo(decision: Annotated[str, typer.Argument(help="The decision's id.")], partition: Partition = None) -> None:
    """Take a decision back."""
    with _steward(partition) as steward:
        steward.undo(decision)


@app.command()
def preview(
    file: Annotated[Path, typer.Argument(help="Match rules or merge rules in JSON.")],
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show what rules would join, split and change. Nothing is saved."""
    with _steward(partition, as_json) as steward:
        steward.preview(file)


@app.command()
def remaster(entity: Entity = "Well", as_json: AsJson = False, partition: Partition = None) -> None:
    """Work out an entity's golden records again. On a healthy system nothing changes."""
    with _steward(partition, as_json) as steward:
        steward.remaster(entity)
