"""Saves and reads a partition's match rules and merge rules."""

from typing import Any, NamedTuple

from onewell.core.errors import Invalid
from onewell.core.json import Json
from onewell.matching.rulebook import RuleBook, compile_rule_book, match_slot, merge_slot
from onewell.matching.rules import SYSTEM, MatchRules
from onewell.merging.rules import MergeRules
from onewell.osdu.shipped_rules import ShippedRules
from onewell.storage.context import Context
from onewell.storage.documents import Put
from onewell.storage.settings import Settings


class CheckedRules(NamedTuple):
    """A valid rules document, and the key under which it is saved."""

    slot: str
    document: Json


class RuleStore:
    """The saved rules of one partition, over the shipped ones."""

    def __init__(self, context: Context, shipped: ShippedRules) -> None:
        self._settings = Settings(context, "rules")
        self._shipped, self._partition = shipped, context.partition

    def current(self) -> RuleBook:
        """Return the rules that are in force, compiled."""
        return compile_rule_book(self._settings.all(), self._shipped, self._partition)

    def book_with(self, rules: CheckedRules) -> RuleBook:
        """Return the rules that would be in force if these were saved."""
        return RuleBook({**self._settings.all(), rules.slot: rules.document}, self._shipped, self._partition)

    def check(self, document: Any) -> CheckedRules:
        """Validate match rules or merge rules, telling them apart by their shape."""
        is_merge = isinstance(document, dict) and "mergeRules" in document
        return self.check_merge_rules(document) if is_merge else self.check_match_rules(document)

    def check_match_rules(self, document: Any) -> CheckedRules:
        rules = MatchRules(document, self._partition)
        if rules.source == SYSTEM:
            raise Invalid("source", f"{SYSTEM!r} is reserved for the default rules", "name your own source")
        return CheckedRules(match_slot(rules.family, rules.source), document)

    def check_merge_rules(self, document: Any) -> CheckedRules:
        if document is None:
            raise Invalid("the document", "must be an object")
        return CheckedRules(merge_slot(MergeRules(document, self._partition).family), document)

    def save(self, rules: CheckedRules, job: Put) -> bool:
        """Save rules, and start the job that applies them in the same write. False if they are unchanged."""
        return self._settings.save(rules.slot, rules.document, job)
