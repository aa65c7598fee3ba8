"""What the stewards' commands do, and how they show it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson

from onewell.cli.apply import apply_documents, read_documents, wait_for
from onewell.cli.client import MASTERING, WELLS, Client, open_client
from onewell.cli.explain import handle, one_record
from onewell.cli.terminal import counted, print_json, say
from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json, parse_json
from onewell.core.validation import suggest
from onewell.wells.attributes import attribute_for, pin_for

_EXAMPLES_SHOWN = 5
_PREVIEWED = {
    "joins": "Joins",
    "splits": "Splits",
    "changedValues": "Golden records with other values",
    "newCases": "New cases",
    "closedCases": "Closed cases",
}


@contextmanager
def at_work(partition: str | None, *, as_json: bool, must_exist: bool) -> Iterator[Steward]:
    with open_client(partition, must_exist=must_exist) as client:
        yield Steward(client, as_json)


class Steward:
    def __init__(self, client: Client, as_json: bool) -> None:
        self._client, self._as_json = client, as_json

    def prefer(self, sources: Sequence[str], attribute: str, entities: Sequence[str]) -> None:
        """Replaces one attribute's rule, and keeps the others."""
        known = self._client.call("GET", f"{WELLS}/sources")["results"]
        for source in (each for each in sources if known and each not in known):
            hint = suggest(source, known) or "check the name"
            say(f"No well rows have been loaded from {source!r} so far; {hint}", "yellow")
        path, documents = attribute_for(attribute), []
        for kind in map(_kind, entities):
            kept = []
            with suppress(NotFound):
                kept = self._client.call("GET", f"{MASTERING}/merge-rules/{quote(kind, safe='')}")["mergeRules"]
            others = [each for each in kept if each["attribute"].removesuffix("[*]") != path.removesuffix("[*]")]
            rule = {"attribute": path, "rules": [{"priorities": list(sources)}]}
            documents.append((kind, {"kind": kind, "mergeRules": [*others, rule]}))
        apply_documents(self._client, documents)

    def links(self, record: str, entity: str | None) -> None:
        id = one_record(self._client, record, entity)
        self._show(self._client.call("GET", f"{MASTERING}/links/{quote(id, safe='')}"), _print_links)

    def match(self, file: Path) -> None:
        for _, record in read_documents(file):
            self._show(self._client.call("POST", f"{MASTERING}/match", record), _print_match)

    def cases(self, entity: str | None) -> None:
        self._show(list(self._client.listing(f"{MASTERING}/cases", kind=entity and _kind(entity))), _print_cases)

    def decide(self, records: Sequence[str], entity: str | None, **fields: Any) -> None:
        ids = [one_record(self._client, record, entity) for record in records]
        decision = self._client.call("POST", f"{MASTERING}/decisions", {**fields, "recordIds": ids})
        wait_for(self._client, [])
        print(decision["id"])

    def override(self, record: str, entity: str | None, attribute: str, text: str, reason: str) -> None:
        path, value = (attribute, _json_or_text(text)) if attribute.startswith("data.") else pin_for(attribute, text)
        self.decide([record], entity, type="override", attribute=path, value=value, reason=reason)

    def decisions(self, record: str | None, entity: str | None) -> None:
        id = record and one_record(self._client, record, entity)
        self._show(list(self._client.listing(f"{MASTERING}/decisions", recordId=id)), _print_decisions)

    def undo(self, id: str) -> None:
        self._client.call("DELETE", f"{MASTERING}/decisions/{quote(id, safe='')}")
        wait_for(self._client, [])

    def preview(self, file: Path) -> None:
        for _, rules in read_documents(file):
            self._show(self._finished("preview", rules)["result"], _print_preview)

    def remaster(self, entity: str) -> None:
        self._show(self._finished("remaster", {"kind": _kind(entity)}), _print_job)

    def _finished(self, route: str, body: Any) -> Json:
        id = self._client.call("POST", f"{MASTERING}/{route}", body)["correlationId"]
        return wait_for(self._client, [id])[id]

    def _show(self, answer: Any, describe: Callable[[Any], None]) -> None:
        (print_json if self._as_json else describe)(answer)


def _kind(entity: str) -> str:
    return entity if ":" in entity else f"osdu:wks:master-data--{entity[:1].upper()}{entity[1:]}:1.*.*"


def _json_or_text(text: str) -> Any:
    try:
        return parse_json(text)
    except Invalid:
        return text


def _print_links(links: Json) -> None:
    say(links["masterId"], "bold")
    for each in links["contributors"]:
        given = [path.removeprefix("data.") for path, id in links["provenance"].items() if id == each["id"]]
        say(f"  {handle(each)}  {each['name']}  {each['id']}")
        say(f"    gives {', '.join(given) or 'nothing'}", "dim")


def _print_match(answer: Json) -> None:
    outcomes = {"joins": f"It would join {answer['masterId']}", "founds": "It would be a new golden record"}
    say(f"{outcomes.get(answer['outcome'], 'It would need review')}: {answer['reason']}")
    for candidate in answer["candidates"]:
        say(f"  candidate {candidate}")


def _print_cases(cases: list[Json]) -> None:
    for case in cases:
        if "values" in case:
            say("; ".join(f"{key} = {', '.join(values)}" for key, values in case["values"].items()), "bold")
        else:
            say(f"{handle(case['record'])}  {case['record']['name']}", "bold")
        say(f"  {case['reason']}")
        for each in case.get("candidateRecords", ()):
            say(f"  candidate {handle(each)}  {each['name']}")
    say(
        f"{counted(len(cases), 'open case')}"
        + (". To settle one: onewell decide same RECORD CANDIDATE --reason ..." if cases else "")
    )


def _print_decisions(decisions: list[Json]) -> None:
    for each in decisions:
        pinned = f" {each['attribute']} = {orjson.dumps(each['value']).decode()}" if each["type"] == "override" else ""
        say(f"{each['id']}  {each['type']}{pinned}, by {each['createUser']} at {each['createTime']}: {each['reason']}")
        for id in each["recordIds"]:
            say(f"  {id}", "dim")
    say(counted(len(decisions), "decision"))


def _print_job(job: Json) -> None:
    say(f"{counted(job['records'], 'record')} checked, {counted(job['mastersChanged'], 'golden record')} changed")


def _print_preview(report: Json) -> None:
    masters = report["masters"]
    say(
        f"{counted(report['records'], 'record')}: {masters['before']:,} golden records now, {masters['after']:,} after",
        "bold",
    )
    for name, title in _PREVIEWED.items():
        say(f"{title}: {report[name]['count']:,}")
        for example in report[name]["examples"][:_EXAMPLES_SHOWN]:
            subject = example.get("masterId") or example.get("recordId") or " + ".join(example["masterIds"])
            say(f"  {subject}  {', '.join(example.get('attributes', ()))}".rstrip(), "dim")
