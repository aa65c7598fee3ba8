"""Reports what proposed rules would do to the masters of one family. Nothing is stored."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import batched

from onewell.core.errors import Invalid
from onewell.core.json import Json, canonical_json
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.preview_report import CountWithExamples, PreviewChangedMaster, PreviewReport, PreviewValueChange
from onewell.mastering.stores import MasteringStores
from onewell.matching.grouping import group
from onewell.matching.rulebook import FamilyRules, RuleBook
from onewell.merging.golden_record import merge_values
from onewell.osdu.kinds import parse_pattern
from onewell.storage.messages import IDS_PER_MESSAGE

MAX_RECORDS = 250_000
"""A preview groups the whole family in one process's memory."""

_EXAMPLES = 20
_LONGEST_EXAMPLE = 2000


class Preview:
    """Groups and merges one family under proposed rules, and compares the result with what is stored."""

    def __init__(self, stores: MasteringStores, proposed: RuleBook, family: str) -> None:
        self._records, self._entries = stores.records, stores.match_index
        self._book, self._rules = proposed, proposed.family(family)
        self._merge_rules_differ = stores.rules.current().family(family).merge_stamp != self._rules.merge_stamp

    def report(self) -> PreviewReport:
        entries = dict(self._reindex(self._rules))
        profiles = [profile for id, entry in entries.items() if (profile := entry.profile(id, self._book))]
        grouping = group(profiles, rank=self._book.rank)
        old_masters = [Counter(entries[id].master for id in ids) for ids in grouping.groups]
        parts = defaultdict(list)
        for ids, masters in zip(grouping.groups, old_masters, strict=True):
            for master in filter(None, masters):
                parts[master].append([id for id in ids if entries[id].master == master])
        pairs = list(zip(grouping.groups, old_masters, strict=True))
        rebuilt = [
            (main, ids)
            for ids, masters in pairs
            if (main := masters.most_common(1)[0][0])
            and (self._merge_rules_differ or len(masters) > 1 or len(parts[main]) > 1)
        ]
        return {
            "records": len(entries),
            "masters": {"before": len({entry.master for entry in entries.values()} - {None}), "after": len(pairs)},
            "joins": _count_with_examples(
                {"masterIds": sorted(filter(None, masters)), "recordIds": ids}
                for ids, masters in pairs
                if len(masters.keys() - {None}) > 1
            ),
            "splits": _count_with_examples(
                {"masterId": master, "parts": each} for master, each in parts.items() if len(each) > 1
            ),
            "changedValues": _count_with_examples(self._changed_values(rebuilt, entries)),
            "newCases": _count_with_examples(
                {"recordId": id, "type": case.reason, "candidates": case.candidates}
                for id, case in grouping.cases.items()
                if not entries[id].case
            ),
            "closedCases": _count_with_examples(
                {"recordId": id} for id, entry in entries.items() if entry.case and id not in grouping.cases
            ),
        }

    def _reindex(self, rules: FamilyRules) -> Iterator[tuple[str, MatchEntry]]:
        heads = self._records.scan(parse_pattern(f"{rules.family}.*.*"))
        for number, some in enumerate(batched((head.record for head in heads), IDS_PER_MESSAGE)):
            if number * IDS_PER_MESSAGE >= MAX_RECORDS:
                raise Invalid("kind", f"a preview covers at most {MAX_RECORDS:,} records")
            stored = self._entries.get(record["id"] for record in some)
            masters = self._entries.masters_of({each for record in some for each in rules.references(record)})
            for record in some:
                known = stored.get(record["id"], MatchEntry())
                yield record["id"], known.reindexed(record, rules, masters, known.decisions)

    def _changed_values(
        self, rebuilt: list[tuple[str, list[str]]], entries: dict[str, MatchEntry]
    ) -> Iterator[PreviewChangedMaster]:
        for some in batched(rebuilt, IDS_PER_MESSAGE):
            records = self._records.live(id for master, ids in some for id in (master, *ids))
            for master, ids in some:
                if not all(id in records for id in (master, *ids)):
                    continue
                overrides = [each for id in ids for each in entries[id].overrides()]
                after = merge_values([records[id] for id in ids], self._rules.merging, overrides).data
                if attributes := dict(_differences("data", records[master]["data"], after)):
                    yield {"masterId": master, "attributes": attributes}


def _differences(path: str, before: Json, after: Json) -> Iterator[tuple[str, PreviewValueChange]]:
    for name in {**before, **after}:
        old, new = before.get(name), after.get(name)
        if name == "ExtensionProperties" and type(old) is type(new) is dict:
            yield from _differences(f"{path}.{name}", old, new)
        elif (texts := (canonical_json(old), canonical_json(new)))[0] != texts[1]:
            yield f"{path}.{name}", {"before": old, "after": new} if max(map(len, texts)) <= _LONGEST_EXAMPLE else {}


def _count_with_examples[T](items: Iterable[T]) -> CountWithExamples[T]:
    examples, count = [], 0
    for count, item in enumerate(items, 1):
        if count <= _EXAMPLES:
            examples.append(item)
    return {"count": count, "examples": examples}
