"""A WKS record's entry in the match index: its key values, its buckets and its master."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from onewell.core.errors import Invalid, NotFound
from onewell.mastering.decision import Decision, DecisionType, overrides_among
from onewell.matching.case_reason import CaseReason
from onewell.matching.profile import Profile
from onewell.merging.override import Override
from onewell.osdu.types import RecordContent

if TYPE_CHECKING:
    from onewell.matching.rulebook import FamilyRules, RuleBook


class OpenCase(NamedTuple):
    """Why a record awaits a steward."""

    reason: CaseReason
    candidates: list[str]
    """A contributor of each master that it fits."""


class Refusal(NamedTuple):
    """Why a record cannot be mastered."""

    code: int
    message: str


class MatchEntry(NamedTuple):
    """What mastering keeps for one WKS record. The reconciler sets the fields up to `case`, and indexing the rest."""

    revision: int = 0
    master: str | None = None
    since: int = 0
    """When the record joined its master, in epoch microseconds."""
    past_masters: Sequence[str] = ()
    case: OpenCase | None = None

    record_revision: int = 0
    decisions_revision: int = 0
    """The revisions of the record and of its decisions from which the fields below were made."""
    namespace: str = ""
    """Empty for a record that is deleted, or not of a mastered kind."""
    stamp: str = ""
    """Identifies the match rules that gave the fields below."""
    follows: Mapping[str, str | None] = {}
    """The master that each reference in a key had."""
    decisions: Sequence[Decision] = ()
    refusal: Refusal | None = None
    source: str = ""
    rules: str = ""
    """The source whose match rules apply. Empty for a record that is not matched."""
    values: Mapping[str, Sequence[str]] = {}
    buckets: Sequence[str] = ()
    lookup_buckets: Sequence[str] = ()
    candidate_buckets: Sequence[str] = ()

    @property
    def family(self) -> str:
        return self.namespace.partition("|")[0]

    @property
    def is_matchable(self) -> bool:
        return bool(self.rules)

    @property
    def former_master(self) -> str | None:
        return self.past_masters[-1] if self.past_masters else None

    @property
    def declared_same(self) -> list[str]:
        """The ids of the records that a steward has declared the same as this one."""
        return [id for each in self.decisions_of_type("same") for id in each["recordIds"]]

    def decisions_of_type(self, type: DecisionType) -> list[Decision]:
        return [each for each in self.decisions if each["type"] == type]

    def overrides(self) -> list[Override]:
        return overrides_among(self.decisions)

    def moved_to(self, master: str | None, now: int) -> MatchEntry:
        """Return this entry in another master, remembering the one that it leaves."""
        past = [each for each in self.past_masters if each not in (master, self.master)]
        return self._replace(master=master, since=now, past_masters=[*past, self.master] if self.master else past)

    def is_current(self, book: RuleBook) -> bool:
        """Say whether the entry was made under these rules."""
        return not self.namespace or self.stamp == book.family(self.family).match_stamp

    def profile(self, id: str, book: RuleBook) -> Profile | None:
        """Return what grouping needs. None for a record that is not matched, or was indexed under other rules."""
        if not self.rules or self.stamp != (family := book.family(self.family)).match_stamp:
            return None
        made = Profile(
            id,
            self.source,
            family.by_source[self.rules],
            self.values,
            self.buckets,
            self.lookup_buckets,
            self.candidate_buckets,
            self.namespace,
        )
        if not self.decisions:
            return made
        return made._replace(
            same=[each["id"] for each in self.decisions_of_type("same")],
            apart=[each["id"] for each in self.decisions_of_type("different")],
        )

    def reindexed(
        self,
        record: RecordContent | None,
        rules: FamilyRules | None,
        masters: Mapping[str, str],
        decisions: Sequence[Decision],
        *,
        record_revision: int = 0,
        decisions_revision: int = 0,
    ) -> MatchEntry:
        """Return an entry with this one's master and case, and the rest made from the record.

        `masters` gives the master of each of the record's references.
        """
        namespace, stamp, follows, profile, refusal = "", "", {}, None, None
        if record and rules:
            namespace, stamp = rules.namespace(record), rules.match_stamp
            follows = {each: masters.get(each) for each in rules.references(record)}
            try:
                profile = rules.profile(record, masters)
            except (Invalid, NotFound) as error:
                refusal = Refusal(error.status, str(error))
        return MatchEntry(
            revision=self.revision,
            master=self.master,
            since=self.since,
            past_masters=self.past_masters,
            case=self.case,
            record_revision=record_revision,
            decisions_revision=decisions_revision,
            namespace=namespace,
            stamp=stamp,
            follows=follows,
            decisions=decisions if namespace else (),
            refusal=refusal,
            source=profile.source if profile else "",
            rules=profile.rules.name if profile else "",
            values=profile.values if profile else {},
            buckets=profile.buckets if profile else (),
            lookup_buckets=profile.lookup_buckets if profile else (),
            candidate_buckets=profile.candidate_buckets if profile else (),
        )


def encode_entry(entry: MatchEntry) -> list[Any]:
    """Return the stored form: 16 values, known by position. The revision is the document's own."""
    return [
        entry.master,
        entry.since,
        entry.past_masters,
        (entry.case.reason, entry.case.candidates) if entry.case else (),
        (entry.record_revision, entry.decisions_revision),
        entry.namespace,
        entry.stamp,
        entry.follows,
        entry.decisions,
        (entry.refusal.code, entry.refusal.message) if entry.refusal else (),
        entry.source,
        entry.rules,
        entry.values,
        entry.buckets,
        entry.lookup_buckets,
        entry.candidate_buckets,
    ]


def decode_entry(revision: int, stored: Sequence[Any]) -> MatchEntry:
    return MatchEntry(
        revision=revision,
        master=stored[0],
        since=stored[1],
        past_masters=stored[2],
        case=OpenCase(reason=case[0], candidates=case[1]) if (case := stored[3]) else None,
        record_revision=stored[4][0],
        decisions_revision=stored[4][1],
        namespace=stored[5],
        stamp=stored[6],
        follows=stored[7],
        decisions=stored[8],
        refusal=Refusal(code=refusal[0], message=refusal[1]) if (refusal := stored[9]) else None,
        source=stored[10],
        rules=stored[11],
        values=stored[12],
        buckets=stored[13],
        lookup_buckets=stored[14],
        candidate_buckets=stored[15],
    )
