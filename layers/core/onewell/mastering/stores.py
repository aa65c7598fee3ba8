"""The stores that mastering reads and writes, passed around as one."""

from dataclasses import dataclass

from onewell.mastering.decisions import Decisions
from onewell.mastering.match_index import MatchIndex
from onewell.mastering.rule_store import RuleStore
from onewell.records.repository import Repository
from onewell.storage.context import Context


@dataclass(frozen=True)
class MasteringStores:
    context: Context
    records: Repository
    match_index: MatchIndex
    decisions: Decisions
    rules: RuleStore
