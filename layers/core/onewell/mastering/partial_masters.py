"""Merges golden records again, from only the contributors that a caller may read."""

from collections.abc import Sequence

from onewell.mastering.decision import overrides_among
from onewell.mastering.decisions import NO_DECISIONS
from onewell.mastering.stores import MasteringStores
from onewell.merging.golden_record import build_master
from onewell.osdu.types import RecordContent
from onewell.records.read_access import PartialMaster


def merge_partial(stores: MasteringStores, masters: Sequence[PartialMaster]) -> list[RecordContent]:
    """Merge each under the current rules, with the overrides that are pinned on those contributors."""
    book = stores.rules.current()
    active = stores.decisions.about(record["id"] for master in masters for record in master.contributors)
    views: list[RecordContent] = []
    for stored, contributors, as_of in masters:
        ids = [record["id"] for record in contributors]
        decisions = [each for id in ids for each in active.get(id, NO_DECISIONS).decisions]
        if as_of:
            decisions += [each for each in stores.decisions.undone_since(as_of) if each["recordIds"][0] in ids]
            decisions = [each for each in decisions if each["createTime"] <= as_of]
        rules = book.for_master(stored).merging
        view = build_master(stored["id"], contributors, rules, stores.context.partition, overrides_among(decisions))
        # The kind index lists a record under its stored kind.
        views.append({**view, "kind": stored["kind"]})
    return views
