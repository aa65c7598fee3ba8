"""Records for the things that rows name, such as operators and counties, made as they are first seen."""

import re
from collections.abc import Callable, Iterable

from onewell.core.json import Json, digest
from onewell.core.text import alphanumeric
from onewell.mapping.definition import resolve
from onewell.osdu.acl import default_acl
from onewell.osdu.kinds import Kind
from onewell.osdu.records import default_legal
from onewell.osdu.types import Acl, Legal, Record, RecordContent
from onewell.records.head import Head
from onewell.records.metadata import EntityMetadata
from onewell.records.repository import RecordDraft, Repository
from onewell.records.visibility import with_grants
from onewell.wells.codes import VENDORS, shipped_codes
from onewell.wells.companies import company_key
from onewell.wells.identifiers import US_STATES, us_state_code
from onewell.wells.source_document import Source

UNMASTERED = (":master-data--GeoPoliticalEntity:", ":master-data--Play:")
"""Parts of the ids of shared records that need no match rules, as each exists only once."""

_ENTITIES = ("Organisation", "Field", "Basin", "Play", "GeoPoliticalEntity")
ENTITY_KINDS = [
    *(f"osdu:wks:master-data--{each}:1.*.*" for each in _ENTITIES),
    "osdu:wks:reference-data--GeologicalFormation:1.*.*",
]

SHARED_SOURCE = "onewell"
"""The `Source` of the records that every source's rows may name."""

_MADE_CODE = re.compile(r"[A-Z0-9.-]*-[0-9a-f]{16}")
_COUNTY_WORD = re.compile(r"\s+(COUNTY|PARISH|CO\.?)$")
_UNITED_STATES = ("us", "usa", "unitedstates", "unitedstatesofamerica")


class RelatedEntities:
    """Operators, fields and basins are each source's own, and are mastered like wells. The rest are shared."""

    def __init__(self, records: Repository, partition: str) -> None:
        self._records, self._partition = records, partition
        self._known: dict[tuple[Source, str, str, str], str] = {}
        self._unsaved: dict[str, tuple[RecordContent, list[Source]]] = {}
        self._codes = {
            (record := self._record(entity, code, data, default_acl(partition), default_legal(partition)))["id"]: record
            for entity, code, data in shipped_codes()
        }

    def references(self, columns: Json, source: Source) -> dict[str, str]:
        """Return, by column, a reference to the record for its value."""
        code = us_state_code(columns.get("STATE")) or columns.get("API10", "")[:2]
        state = US_STATES[code][1].upper() if code in US_STATES else columns.get("STATE", "").upper()
        references = {}
        for column in _MAKERS.keys() & columns.keys():
            key = (source, column, state, "" if column in VENDORS else columns[column])
            if key not in self._known:
                self._known[key] = f"{self._add(source, *_MAKERS[column](columns[column], state, source.name))}:"
            references[column] = self._known[key]
        return dict(sorted(references.items()))

    def save(self) -> None:
        """Store what has been named since the last call. This comes before the rows that refer to it."""
        wanted, self._unsaved = self._unsaved, {}
        codes, self._codes = self._codes, {}

        def decide(id: str, head: Head | None) -> RecordDraft | None:
            if id in codes:
                return None if head else RecordDraft(codes[id], None)
            record, sources = wanted[id]
            if not head or head.is_purged:
                return _granted(RecordDraft(record, EntityMetadata({})), sources)
            current: Record = {**head.record, "data": record["data"]}
            return _granted(RecordDraft(current, head.metadata, head.deleted), sources)

        if wanted or codes:
            self._records.update([*codes, *wanted], decide)

    def regrant(self, heads: Iterable[Head], source: Source) -> list[str]:
        """Give a source's current ACL to those of these records that it has ever named, and return their ids."""
        ids = [
            head.record["id"]
            for head in heads
            if isinstance(head.metadata, EntityMetadata)
            and source.name in head.metadata.named_by
            and not head.is_purged
        ]
        self._records.update(
            ids, lambda _, head: head and _granted(RecordDraft(head.record, head.metadata, head.deleted), [source])
        )
        return ids

    def _add(self, source: Source, entity: str, code: str, data: Json) -> str:
        record = self._record(entity, code, data, source.acl, source.legal)
        self._unsaved.setdefault(record["id"], (record, []))[1].append(source)
        return str(record["id"])

    def _record(self, entity: str, code: str, data: Json, acl: Acl, legal: Legal) -> RecordContent:
        kind = resolve(Kind("osdu", "wks", entity, (1,)))
        return {"id": f"{self._partition}:{entity}:{code}", "kind": str(kind), "acl": acl, "legal": legal, "data": data}


def is_entity_id(id: str) -> bool:
    """Tell whether an id has the form of those that are made for what rows name."""
    _, entity, code = id.split(":", 2)
    is_made = bool(_MADE_CODE.fullmatch(code)) or code in VENDORS.values()
    return is_made and any(f":{entity}:" in kind for kind in ENTITY_KINDS)


def _granted(draft: RecordDraft, sources: Iterable[Source]) -> RecordDraft | None:
    """Open a record to whoever may read a source that names it. One that a client has written is left alone."""
    if not isinstance(draft.metadata, EntityMetadata):
        return None
    named_by = dict(draft.metadata.named_by)
    for source in sources:
        named_by[source.name] = {**source.acl, **source.legal}
    return draft._replace(record=with_grants(draft.record, [*named_by.values()]), metadata=EntityMetadata(named_by))


def _code(name: str, *identity: str) -> str:
    """Make the last part of an id. Match rules read the name back out of it, with `referenceName`."""
    return f"{_slug(name)}-{digest([name, *identity])[:16]}"


def _slug(name: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "-", name.upper()).strip("-")[:40]


_Made = tuple[str, str, Json]
_Maker = Callable[[str, str, str], _Made]
"""From a value, its row's state and its source's name to an entity, the last part of an id, and `data`."""


def _own(entity: str, *, within_state: bool = False) -> _Maker:
    def make(name: str, state: str, source: str) -> _Made:
        region = alphanumeric(state) if within_state else ""
        key = f"{region}/{company_key(name) if entity == 'Organisation' else alphanumeric(name) or name}".lstrip("/")
        data = {"Source": source, f"{entity}Name": name, f"{entity}ID": key}
        return f"master-data--{entity}", _code(name, source, region), data

    return make


def _shared(entity: str, attribute: str) -> _Maker:
    return lambda name, state, source: (entity, _code(name.upper()), {"Source": SHARED_SOURCE, attribute: name.upper()})


def _place(level: str, name: str, *within: str) -> _Made:
    data = {
        "Source": SHARED_SOURCE,
        "GeoPoliticalEntityName": name,
        "ExtensionProperties": {"Level": level, "Within": list(within)},
    }
    region = "".join(f"{slug}." for each in within if (slug := _slug(each)))
    return "master-data--GeoPoliticalEntity", region + _code(name, level, *within), data


def _vendor(name: str) -> _Maker:
    data = {"Source": SHARED_SOURCE, "OrganisationName": name, "OrganisationID": alphanumeric(name)}
    return lambda *_: ("master-data--Organisation", name, data)


_MAKERS: dict[str, _Maker] = {
    "CURRENT_OPERATOR": _own("Organisation"),
    "FIELD": _own("Field", within_state=True),
    "BASIN": _own("Basin"),
    "PLAY": _shared("master-data--Play", "PlayName"),
    "TARGET_FORMATION": _shared("reference-data--GeologicalFormation", "Name"),
    "COUNTRY": lambda name, *_: _place(
        "Country", "UNITED STATES" if alphanumeric(name) in _UNITED_STATES else name.upper()
    ),
    "STATE": lambda _, state, source: _place("State", state),
    "COUNTY": lambda name, state, _: _place("County", _COUNTY_WORD.sub("", name.upper()), state),
    **{column: _vendor(name) for column, name in VENDORS.items()},
}
