"""Shows rules to one caller without the names of the sources that they may not read."""

from collections.abc import Callable

from onewell.core.errors import NotFound
from onewell.core.json import Json
from onewell.mastering.rule_store import RuleStore
from onewell.matching.rulebook import match_slot, merge_slot
from onewell.osdu.kinds import rule_family


class RuleViews:
    """The match rules and merge rules that one caller may read."""

    def __init__(self, rules: RuleStore, may_read_source: Callable[[str], bool]) -> None:
        self._rules, self._may_read_source = rules, may_read_source

    def match_rules(self, kind: str, source: str) -> Json:
        slot = match_slot(rule_family(kind, any_version=True), source)
        return self._find(slot, f"match rules for {kind} and source {source[:100]}")

    def merge_rules(self, kind: str) -> Json:
        return self._find(merge_slot(rule_family(kind, any_version=True)), f"merge rules for {kind}")

    def documents(self) -> dict[str, Json]:
        """Return every rules document of which the caller may read some part, by slot."""
        stored = self._rules.current().documents
        return {slot: shown for slot, document in stored.items() if (shown := self._shown(document))}

    def _find(self, slot: str, described: str) -> Json:
        if (document := self._rules.current().documents.get(slot)) and (shown := self._shown(document)):
            return shown
        raise NotFound(f"there are no {described}")

    def _shown(self, document: Json) -> Json | None:
        if "mergeRules" not in document:
            return document if self._may_read_source(document["source"]) else None
        attributes = [
            {**attribute, "rules": rules}
            for attribute in document["mergeRules"]
            if (rules := [shown for rule in attribute["rules"] if (shown := self._shown_rule(rule))])
        ]
        return {**document, "mergeRules": attributes} if attributes else None

    def _shown_rule(self, rule: Json) -> Json | None:
        if not rule.get("priorities"):
            return rule
        sources = list(filter(self._may_read_source, rule["priorities"]))
        return {**rule, "priorities": sources} if sources else None
