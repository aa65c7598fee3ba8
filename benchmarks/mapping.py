"""One mapping of 25 operations, from JSON bytes to JSON bytes: compiled, in jmespath, and written by hand."""

import random
import time
from collections.abc import Callable

import jmespath
import orjson

from onewell.mapping.engine import Mapping

FLAT = {
    "name": "FacilityName",
    "uwi": "FacilityID",
    "operator": "CurrentOperatorID",
    "note": "FacilityDescription",
    "sequence": "SequenceNumber",
}
HEAD = {"x": "X", "y": "Y", "crs": "Crs", "elevation": "Elevation"}
TOPS = {"name": "Name", "md": "Depth", "tvd": "VerticalDepth"}
EVENTS = {"what": "TypeID", "when": "Time"}


def raw_record(chance: random.Random) -> bytes:
    def word() -> str:
        return "".join(chance.choices("ABCDEFGHIJKLMNOP", k=chance.randint(6, 14)))

    def depth() -> float:
        return round(chance.uniform(0, 5000), 2)

    data = {
        **{name: word() for name in FLAT},
        "head": {"x": depth(), "y": depth(), "crs": word(), "elevation": depth()},
        "tops": [{"name": word(), "md": depth(), "tvd": depth(), "by": word()} for _ in range(chance.randint(5, 9))],
        "events": [{"what": word(), "when": "2020-01-01T00:00:00Z"} for _ in range(chance.randint(2, 5))],
        "licence": word(),
        "lease": word(),
        "operators": [word() for _ in range(3)],
        "block": {"quad": word(), "number": word()},
        "custom": {word(): word() for _ in range(6)},
        "unused": {word(): depth() for _ in range(12)},
    }
    return orjson.dumps({"id": f"main:well:{word()}", "kind": "acme:corp:well:1.0.0", "data": data})


def compiled() -> Callable[[dict], dict]:
    def copy(source: str, target: str, type: str = "COPY", **fields: object) -> dict:
        return {"type": type, "sourceProperty": f"data.{source}", "targetProperty": f"data.{target}", **fields}

    def constant(value: str, target: str) -> dict:
        return {"type": "CONSTANT", "sourceProperty": value, "targetProperty": f"data.{target}"}

    entries = [
        [constant("Corp", "Source"), *(copy(*pair) for pair in FLAT.items())],
        [copy(f"head.{source}", f"Location.{target}") for source, target in HEAD.items()],
        [
            *(copy(f"tops[].{source}", f"Tops[].{target}") for source, target in TOPS.items()),
            constant("m", "Tops[].Unit"),
        ],
        [copy(f"events[].{source}", f"Events[].{target}") for source, target in EVENTS.items()],
        *(
            [copy(name, "NameAliases[#].AliasName"), constant(name, "NameAliases[#].Type")]
            for name in ("licence", "lease")
        ),
        [copy("operators", name, "COPY_ARRAY_INDEX", index=index) for name, index in (("First", 0), ("Last", -1))],
        [copy("custom", "ExtensionProperties", "COPY_SUBSTRUCTURE")],
        [
            {
                "type": "CONCATENATE",
                "sourceProperties": ["data.block.quad", "data.block.number"],
                "delimiter": "/",
                "targetProperty": "data.Block",
            },
            {
                "type": "CONDITIONAL_PRIORITY",
                "sourceProperties": ["data.official", "data.name"],
                "targetProperty": "data.Title",
            },
        ],
    ]
    assert sum(map(len, entries)) == 25
    kinds = {"sourceSchemaKind": "acme:corp:well:1.*.*", "targetSchemaKind": "osdu:wks:master-data--Well:1.*.*"}
    mapping = Mapping({**kinds, "mappings": [{"identifier": "", "operations": each} for each in entries]}, "main")
    return lambda record: mapping.apply(record, None).data


def in_jmespath() -> Callable[[dict], dict]:
    def fields(names: dict[str, str]) -> str:
        return ", ".join(f"{target}: {source}" for source, target in names.items())

    return jmespath.compile(
        f"data.{{Source: 'Corp', {fields(FLAT)}, Location: head.{{{fields(HEAD)}}}, "
        f"Tops: tops[].{{{fields(TOPS)}, Unit: 'm'}}, "
        f"Events: events[].{{{fields(EVENTS)}}}, "
        "NameAliases: [{AliasName: licence, Type: 'licence'}, {AliasName: lease, Type: 'lease'}], "
        "First: operators[0], Last: operators[-1], ExtensionProperties: custom, "
        "Block: join('/', [block.quad, block.number]), Title: official || name}"
    ).search


def by_hand(record: dict) -> dict:
    data = record["data"]
    head, block = data["head"], data["block"]
    return {
        "Source": "Corp",
        **{target: data[source] for source, target in FLAT.items()},
        "Location": {"X": head["x"], "Y": head["y"], "Crs": head["crs"], "Elevation": head["elevation"]},
        "Tops": [
            {"Name": top["name"], "Depth": top["md"], "VerticalDepth": top["tvd"], "Unit": "m"} for top in data["tops"]
        ],
        "Events": [{"TypeID": event["what"], "Time": event["when"]} for event in data["events"]],
        "NameAliases": [
            {"AliasName": data["licence"], "Type": "licence"},
            {"AliasName": data["lease"], "Type": "lease"},
        ],
        "First": data["operators"][0],
        "Last": data["operators"][-1],
        "ExtensionProperties": data["custom"],
        "Block": f"{block['quad']}/{block['number']}",
        "Title": data.get("official") or data["name"],
    }


def main() -> None:
    chance = random.Random(1)
    records = [raw_record(chance) for _ in range(5000)]
    ways = {"jmespath": in_jmespath(), "onewell": compiled(), "by hand": by_hand}
    best, outputs = dict.fromkeys(ways, float("inf")), {}
    for _ in range(7):
        for name, transform in ways.items():
            start = time.process_time()
            outputs[name] = [orjson.dumps(transform(orjson.loads(record))) for record in records]
            best[name] = min(best[name], time.process_time() - start)
    if len({tuple(each) for each in outputs.values()}) != 1:
        raise SystemExit("the three outputs differ")
    print(f"mapping: records of {sum(map(len, records)) / len(records):,.0f} bytes")
    for name, seconds in best.items():
        print(f"  {name:9}{len(records) / seconds:9,.0f} a second  {best['jmespath'] / seconds:4.1f} x jmespath")


if __name__ == "__main__":
    main()
