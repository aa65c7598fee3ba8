"""Reads the part of a subgraph that one caller may read, so that no reason or case rests on a hidden record."""

from collections.abc import Iterable, Mapping

from onewell.mastering.checkpoint import DirtySet
from onewell.mastering.match_entry import MatchEntry
from onewell.mastering.stores import MasteringStores
from onewell.mastering.subgraph import Sight, Subgraph, SubgraphReader
from onewell.stewardship.finder import Finder


def readable_subgraph(
    stores: MasteringStores, finder: Finder, ids: Iterable[str], substitutes: Mapping[str, MatchEntry] | None = None
) -> Subgraph:
    """Read all that these records can reach, and drop the profiles of what the caller may not read.

    Even a refusal would tell the caller that a restricted record has a name, number or position that they guessed.
    """
    sight = Sight(lambda some: {*finder.readable_masters(some), *(substitutes or ())}, finder.readable_in_bucket)
    limit = None if finder.reads.reads_everything else sight
    return SubgraphReader(stores, stores.rules.current(), substitutes, limit).read(DirtySet(set(ids)))
