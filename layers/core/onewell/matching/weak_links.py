"""Links the groups that fallbacks left apart, by last resorts and near misses.

These rules rest mostly on position, so in a dense field their links reach from any well to any other. What becomes of
a group therefore depends only on the groups within `REACH` links of it, and a change never has to read a whole field.
"""

from collections.abc import Collection, Iterable, Iterator

from onewell.matching.fallbacks import Link
from onewell.matching.groups import Group
from onewell.matching.profile import Profile
from onewell.matching.weak_candidates import WeakCandidates, link_order

REACH = 3
"""A near miss is offered unless its candidate is taken, and that depends on the rivals of whoever would take it."""
_MUCH_FARTHER = 4
_NEAR_METRES = 50


def is_joining(link: Link) -> bool:
    """Say whether a weak link is a last resort's, and so may join its ends."""
    return link.number < len(link.record.rules.last_resorts)


class WeakLinks:
    """The weak links between groups, each worked out when first needed.

    Before asking for a group's links, add the groups of its `strangers`.
    """

    def __init__(self, candidates: WeakCandidates, common: Collection[str]) -> None:
        self._candidates, self._common = candidates, common
        self.group_of: dict[str, Group] = {}
        self._records: dict[str, Profile] = {}
        self._links: dict[Group, dict[Group, Link]] = {}
        self._partners: dict[Group, list[Group]] = {}

    def add(self, groups: Iterable[Group]) -> None:
        for group in groups:
            for record in group.records:
                self.group_of[record.id], self._records[record.id] = group, record

    def strangers(self, group: Group) -> Iterator[str]:
        """Yield the records that may link with a group, and whose own groups have not been added."""
        for record, other, index in self._pairs(group):
            if other.id not in self.group_of and (other.same or self._candidates.link(record, other, index)):
                yield other.id

    def of(self, group: Group) -> dict[Group, Link]:
        """Return the best link to each group that could still be one with this one, best first."""
        if group not in self._links:
            links: dict[Group, Link] = {}
            for other, link in sorted(self._open_links(group), key=lambda each: link_order(each[1])):
                links.setdefault(other, link)
            self._links[group] = links
        return self._links[group]

    def affected_by(self, group: Group, known: Collection[Group]) -> Iterator[Group]:
        """Yield the groups, other than the known, that may have gained or lost a link when this one changed."""
        for record, other, index in self._pairs(group):
            if (theirs := self.group_of.get(other.id)) and theirs not in known:
                is_open = record.source == other.source or record.source not in theirs.sources
                if is_open and self._candidates.link(record, self._records[other.id], index):
                    yield theirs

    def partners(self, group: Group) -> list[Group]:
        """List the groups that a last resort joins with this one, as the link beats every rival at both ends."""
        if group not in self._partners:
            self._partners[group] = [
                other
                for other, link in self.of(group).items()
                if is_joining(link) and self._wins(group, other, link) and self._wins(other, group, link)
            ]
        return self._partners[group]

    def is_taken(self, group: Group, suitor: Group) -> bool:
        """Say whether a group has a partner that rules out another group, and is not much farther off."""
        links = self.of(group)
        farthest = _MUCH_FARTHER * (links[suitor].fit.metres + _NEAR_METRES)
        return any(
            partner is not suitor and links[partner].fit.metres <= farthest and partner.excludes(suitor)
            for partner in self.partners(group)
        )

    def _wins(self, ours: Group, theirs: Group, link: Link) -> bool:
        return not any(
            rival is not theirs
            and is_joining(other)
            and other.number <= link.number
            and (other.number < link.number or not link.fit.is_clearly_better_than(other.fit))
            and rival.excludes(theirs)
            for rival, other in self.of(ours).items()
        )

    def _open_links(self, group: Group) -> Iterator[tuple[Group, Link]]:
        if group.is_waiting:
            return
        for record, other, index in self._pairs(group):
            if not (theirs := self.group_of.get(other.id)) or theirs is group or theirs.is_waiting:
                continue
            if record.source != other.source and not group.sources.isdisjoint(theirs.sources):
                continue
            other = self._records[other.id]
            link = self._candidates.link(record, other, index)
            if link and not (
                self._is_crowded(record, index) or self._is_crowded(other, index) or group.conflicts_with(theirs)
            ):
                yield theirs, link

    def _pairs(self, group: Group) -> Iterator[tuple[Profile, Profile, str]]:
        return ((record, other, index) for record in group.records for other, index in self._candidates.near(record))

    def _is_crowded(self, record: Profile, index: str) -> bool:
        return bool(self._common) and any(each in self._common and each.startswith(index) for each in record.buckets)
