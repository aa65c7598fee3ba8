"""Prints a load's summary."""

from typing import NotRequired, TypedDict

from onewell.cli.printing.columns import print_columns
from onewell.cli.terminal import counted, say
from onewell.ingest.replies import FileReport, Hold, LoadNote
from onewell.sources.tally import OUTCOMES

_MAX_SHOWN = 10


class LoadSummary(TypedDict):
    """What `load --json` prints: the fields of `LoadProgress`, with paths in place of its links, and a few more."""

    id: str
    correlationId: str
    state: str
    files: list[FileReport]
    holds: NotRequired[list[Hold]]
    notes: list[LoadNote]
    rejectsFile: str | None
    vanished: NotRequired[int]
    vanishedFile: str | None
    mergeRules: NotRequired[list[str]]
    """This and the rest are known only for a data folder."""
    sources: NotRequired[list[str]]
    deadLetters: NotRequired[int]


def print_summary(summary: LoadSummary) -> None:
    for file in summary["files"]:
        _print_file(file)
        say()
    for note in summary["notes"][:_MAX_SHOWN]:
        say(
            f"{counted(note['records'], 'record')}: {_reword_note(note['message'])}",
            "red" if note["status"] == "FAILED" else "yellow",
        )
    if len(summary["notes"]) > _MAX_SHOWN:
        say(f"... and {counted(len(summary['notes']) - _MAX_SHOWN, 'other note')}, which --json lists", "yellow")
    if summary.get("deadLetters"):
        say(
            f"{counted(summary['deadLetters'], 'queue message')} failed, and will be tried again by the next command.",
            "red",
        )
    if summary["vanishedFile"]:
        lacking = counted(summary["vanished"], "key")
        say(f"The view no longer has {lacking}, which is no delete. They are in {summary['vanishedFile']}", "yellow")
    if summary["rejectsFile"]:
        say(f"The rejected rows are in {summary['rejectsFile']}")
    for hold in summary.get("holds", ()) if summary["state"] != "done" else ():
        say(f"{hold['message']}.", "bold red")
    if summary["state"] == "held":
        say("The load was held, and nothing was stored. If this is right, run the command again with --yes.")
    elif summary["state"] == "checked":
        held = " The load would be held, and go ahead only with --yes." if summary.get("holds") else ""
        say(f"This was a dry run: nothing was stored.{held}")
    elif summary.get("mergeRules"):
        say(f"Where sources disagree, the merge rules decide ({'; '.join(summary['mergeRules'])}).")
    elif len(summary.get("sources", ())) > 1:
        say(
            "Where sources disagree, the later date, the majority or the more precise value wins, and then the first "
            f"of {' > '.join(summary['sources'])}. `onewell prefer` changes that."
        )


def _reword_note(message: str) -> str:
    """Put the commonest notes of mastering in a data manager's words."""
    if message.startswith("No value for the match key data.NameAliases"):
        return "no API number or other identifier, so they can match only by name and position"
    return (
        "held for review, as they fit several wells: see `onewell cases`" if message == "Held for review" else message
    )


def _remembered(file: FileReport) -> list[str]:
    """Word the choices that a file was read by, and that the user did not make this time."""
    used = file.get("remembered", {})
    choices = [
        f"{header} as {column}" if header else f"no {column}" for column, header in used.get("columns", {}).items()
    ]
    choices += [f"keep {header}" for header in used.get("keep", ())]
    choices += [f"the sheet {used['sheet']}"] if "sheet" in used else []
    choices += [f"dates in the order {used['dateOrder']}"] if "dateOrder" in used else []
    return choices + ([f"depths in {file['depthUnit']}"] if "depthUnit" in file else [])


def _print_file(file: FileReport) -> None:
    if "refused" in file:
        say(f"{file['file']}: refused, and nothing of it loaded: {file['refused']}", "bold red")
        return
    sources = f", source {', '.join(file['sources'][:_MAX_SHOWN])}" if file.get("sources") else ""
    say(f"{file['file']}: {file['format']}{sources}", "bold")
    counts = [f"{file[name]:,} {name}" for name in OUTCOMES if file.get(name)]
    counts += [f"{file['repeats']:,} folded into a row with the same id"] if file.get("repeats") else []
    counts.append(f"{file['rejected']:,} rejected" if "rejected" in file else "none stored")
    say(f"  {counted(file['rows'], 'row')}: {', '.join(counts)}")
    if "outdated" in file:
        say(f"  {file['outdated']}. Check the list's date.", "bold red")
    if "asOf" in file:
        say(f"  as of {file['asOf'][:19].removesuffix('T00:00:00')}, by the file's name")
    if choices := _remembered(file):
        say(f"  as the source remembers: {'; '.join(choices)}")
    print_columns(file)
    for warning in file.get("warnings", ()):
        value = "" if warning["value"] is None else f": {warning['value']}"
        where = (
            f" ({counted(warning['rows'], 'row')}, first at line {warning['line']}{value})" if warning["line"] else ""
        )
        say(f"  warning, {warning['column']}: {warning['reason']}{where}", "yellow")
    for reject in file.get("rejects", [])[:_MAX_SHOWN]:
        column = f", column {reject['column']}" if reject["column"] else ""
        say(f"  rejected, line {reject['line']}{column}: {reject['reason']}", "red")
    if file.get("rejected", 0) > _MAX_SHOWN:
        say(f"  ... and {file['rejected'] - _MAX_SHOWN:,} more rejected", "red")
