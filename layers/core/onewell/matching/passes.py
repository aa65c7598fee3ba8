"""Applies a component's fallback links, strictest first, and never uses one that has a rival."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from onewell.matching.component import Cluster, Component, Undecided
from onewell.matching.fallbacks import Link, Pair

_Edges = dict[Cluster, dict[Cluster, Link]]


class Passes:
    def __init__(self, component: Component, place: Mapping[str, int]) -> None:
        """`place` gives each record's index in the component."""
        self._component, self._place = component, place

    def run(self, pairs: Iterable[Pair]) -> list[Link]:
        """Returns the links that joined masters. Those left undecided become the component's cases."""
        master_of, place = self._component.master_of, self._place
        by_pass: dict[int, list[Pair]] = defaultdict(list)
        for pair in pairs:
            for number in pair.numbers():
                by_pass[number].append(pair)
        links, used = [], []
        for number in sorted(by_pass):
            # Records that an earlier pass has joined are not compared again.
            found = [
                link
                for pair in by_pass[number]
                if master_of[place[pair.record.id]] is not master_of[place[pair.other.id]]
                and (link := pair.link(number))
            ]
            if not found:
                continue
            found.sort(key=lambda link: (link.fit.rank, link.record.id, link.other.id))
            links += found
            for masters, joining in list(self._clusters(self._uncontested(self._edges(found)))):
                if not self._hold_a_conflict(masters, joining):
                    used += joining
                    for master in masters[1:]:
                        self._component.join(masters[0], master)
        self._component.undecided += self._cases(self._edges(links))
        return used

    def _edges(self, links: Iterable[Link]) -> _Edges:
        """The best link between each pair of masters that could still become one."""
        edges: _Edges = defaultdict(dict)
        for link in links:
            ours, theirs = (self._component.master_of[self._place[each.id]] for each in (link.record, link.other))
            if not (
                ours is theirs
                or ours.held
                or theirs.held
                or theirs in edges.get(ours, ())
                or _clash(ours, theirs, link)
            ):
                edges[ours][theirs] = edges[theirs][ours] = link
        return edges

    def _uncontested(self, edges: _Edges) -> _Edges:
        def is_contested(ours: Cluster, theirs: Cluster, link: Link) -> bool:
            # Each master's links are in order of fit, so a rival is usually among the first.
            return any(
                rival is not theirs and _clash(rival, theirs, link) and not link.fit.is_clearly_better_than(other.fit)
                for rival, other in edges[ours].items()
            )

        return {
            ours: {
                theirs: link
                for theirs, link in linked.items()
                if not is_contested(ours, theirs, link) and not is_contested(theirs, ours, link)
            }
            for ours, linked in edges.items()
        }

    def _clusters(self, edges: _Edges) -> Iterator[tuple[list[Cluster], list[Link]]]:
        seen = set()
        for start in edges:
            if start in seen or not edges[start]:
                continue
            seen.add(start)
            masters, links = [start], []
            for master in masters:
                for other, link in edges[master].items():
                    links.append(link)
                    if other not in seen:
                        seen.add(other)
                        masters.append(other)
            yield masters, list({id(link): link for link in links}.values())

    def _hold_a_conflict(self, masters: list[Cluster], links: list[Link]) -> bool:
        strict = next((link for link in links if not link.fallback.within_source), links[0])
        joined = Cluster(0, 0, 0, set())
        for master in masters:
            if _clash(joined, master, strict):
                return True
            joined.members |= master.members
            joined.sources |= master.sources
        return False

    def _cases(self, edges: _Edges) -> Iterator[Undecided]:
        """One case for each master that has to choose, starting with those that have most to choose from."""
        subjects = {master: self._own_record(master, linked.values()) for master, linked in edges.items()}
        covered: set[Cluster] = set()
        for master in sorted(edges, key=lambda each: (-len(edges[each]), subjects[each])):
            if not covered.issuperset(edges[master]):
                covered.add(master)
                candidates = [self._place[subjects[other]] for other in edges[master]]
                yield Undecided(self._place[subjects[master]], "contested", candidates)

    def _own_record(self, master: Cluster, links: Iterable[Link]) -> str:
        ids = (each.id for link in links for each in (link.record, link.other))
        return min(id for id in ids if self._component.master_of[self._place[id]] is master)


def _clash(first: Cluster, second: Cluster, link: Link) -> bool:
    """A source does not hold one thing twice, unless the fallback says that it may."""
    one_source = not link.fallback.within_source and not first.sources.isdisjoint(second.sources)
    return one_source or bool(first.members & second.conflicts)
