"""`onewell explain`: shows why records were matched, and where values came from."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from onewell.cli.clients.base import MASTERING, WELLS, Client, path_segment
from onewell.cli.connection import open_client
from onewell.cli.options import AsJson, Partition
from onewell.cli.terminal import print_json
from onewell.core.errors import Invalid, NotFound

if TYPE_CHECKING:
    from onewell.stewardship.replies import MasterExplanation

app = typer.Typer()


@app.command()
def explain(
    what: Annotated[list[str], typer.Argument(help="A record id, an API number or a name.")],
    other: Annotated[str | None, typer.Option(help="Say instead why this record is, or is not, with it.")] = None,
    as_json: AsJson = False,
    partition: Partition = None,
) -> None:
    """Show why records were matched, and where each value of their golden record came from."""
    from onewell.cli.printing.explanation import print_comparison, print_explanations

    name = " ".join(what)
    with open_client(partition, must_exist=True) as client:
        if other is None:
            (print_json if as_json else print_explanations)(client.call("GET", f"{WELLS}/explain", what=name))
            return
        first, second = (find_record_id(client, each) for each in (name, other))
        comparison = client.call("GET", f"{MASTERING}/explain/{path_segment(first)}", other=second)
        (print_json if as_json else print_comparison)(comparison)


def find_record_id(client: Client, what: str, entity: str | None = None) -> str:
    """Find a WKS record by its id, by SOURCE/ID, or by the id, API number or name of its golden record."""
    from onewell.osdu.records import is_id

    if is_id(what) and ":master-data--" in what and ":wke-" not in what:
        return what
    entity = entity and client.entity_named(entity)
    source, slash, own_id = what.partition("/")
    for text, wanted in [(own_id, (source, own_id))] * bool(slash and own_id) + [(what, None)]:
        with suppress(NotFound):
            results: list[MasterExplanation] = client.call("GET", f"{WELLS}/explain", what=text)["results"]
            chosen = (entity or results[0]["entity"]).lower()
            found = [
                contributor["id"]
                for master in results
                if master["entity"].lower() == chosen
                for contributor in master["contributors"]
                if (
                    wanted == (contributor["source"], str(contributor["sourceId"]))
                    if wanted
                    else contributor["id"] == master["decisionRecordId"]
                )
            ]
            if len(found) == 1:
                return found[0]
            if found:
                raise Invalid(what, "fits several records", "give its id, which `onewell links` shows")
    raise NotFound(f"no record is called {what!r}")
