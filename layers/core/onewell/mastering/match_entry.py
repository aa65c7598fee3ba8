"""A WKS record's entry in the match index: its key values, its buckets and its master."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from onewell.core.errors import Invalid, NotFound
from onewell.core.json import Json
from onewell.matching.profile import Profile
from onewell.osdu.types import RecordContent

if TYPE_CHECKING:
    from onewell.matching.rulebook import FamilyRules, RuleBook


class MatchEntry(NamedTuple):
    revision: int = 0
    master: str | None = None
    since: int = 0
    """When the record joined its master."""
    past_masters: Sequence[str] = ()
    case: Sequence[Any] = ()
    """The reason and the candidates of its open review case."""

    made_from: Sequence[int] = (0, 0)
    """The revisions of the record and of its decisions. They, and all that follows, are set by indexing."""
    namespace: str = ""
    """Empty for a record that is deleted, or not of a mastered kind."""
    stamp: str = ""
    """Identifies the match rules that gave the rest."""
    follows: Mapping[str, str | None] = {}
    """The master that each reference in a key had."""
    decisions: Sequence[Json] = ()
    refusal: Sequence[int | str] = ()
    """The code and the reason, for a record that cannot be mastered."""
    source: str = ""
    rules: str = ""
    values: Mapping[str, Sequence[str]] = {}
    buckets: Sequence[str] = ()
    lookup_buckets: Sequence[str] = ()
    candidate_buckets: Sequence[str] = ()

    @property
    def family(self) -> str:
        return self.namespace.partition("|")[0]

    @property
    def takes_part(self) -> bool:
        return bool(self.rules)

    @property
    def former_master(self) -> str | None:
        return self.past_masters[-1] if self.past_masters else None

    @property
    def peers(self) -> list[str]:
        return [id for each in self.decided("same") for id in each["recordIds"]]

    def decided(self, type: str) -> list[Json]:
        return [each for each in self.decisions if each["type"] == type]

    def moved_to(self, master: str | None, now: int) -> MatchEntry:
        past = [each for each in self.past_masters if each not in (master, self.master)]
        return self._replace(master=master, since=now, past_masters=[*past, self.master] if self.master else past)

    def is_current(self, book: RuleBook) -> bool:
        return not self.namespace or self.stamp == book.family(self.family).match_stamp

    def profile(self, id: str, book: RuleBook) -> Profile | None:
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
        same, apart = ([each["id"] for each in self.decided(type)] for type in ("same", "different"))
        return made._replace(same=same, apart=apart)

    def indexed(
        self,
        made_from: Sequence[int],
        record: RecordContent | None,
        rules: FamilyRules | None,
        masters: Mapping[str, str],
        decisions: Sequence[Json],
    ) -> MatchEntry:
        """This entry's membership, with the rest made anew. `masters` has those of the record's references."""
        known = (self.revision, self.master, self.since, self.past_masters, self.case, made_from)
        if not record or not rules:
            return MatchEntry(*known)
        follows = {each: masters.get(each) for each in rules.references(record)}
        placed = (*known, rules.namespace(record), rules.match_stamp, follows, decisions)
        try:
            made = rules.profile(record, masters)
        except (Invalid, NotFound) as error:
            return MatchEntry(*placed, (error.status, str(error)))
        return MatchEntry(
            *placed,
            (),
            made.source,
            made.rules.name,
            made.values,
            made.buckets,
            made.lookup_buckets,
            made.candidate_buckets,
        )


def encode_entry(entry: MatchEntry) -> list[Any]:
    """Return the stored form: 16 values, known by position. The revision is the document's own."""
    return [
        entry.master,
        entry.since,
        entry.past_masters,
        entry.case,
        entry.made_from,
        entry.namespace,
        entry.stamp,
        entry.follows,
        entry.decisions,
        entry.refusal,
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
        case=stored[3],
        made_from=stored[4],
        namespace=stored[5],
        stamp=stored[6],
        follows=stored[7],
        decisions=stored[8],
        refusal=stored[9],
        source=stored[10],
        rules=stored[11],
        values=stored[12],
        buckets=stored[13],
        lookup_buckets=stored[14],
        candidate_buckets=stored[15],
    )
