"""Applies a component's fallback links, strictest first, and never uses one that has a rival."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from onewell.core.graphs import connected_components
from onewell.matching.component import Cluster, Component, Undecided
from onewell.matching.fallbacks import Link, Pair

type _Edges = dict[Cluster, dict[Cluster, Link]]


class FallbackPasses:
    """Joins a component's clusters, in one pass for each fallback. `index_of` gives each record's index in it."""

    def __init__(self, component: Component, index_of: Mapping[str, int]) -> None:
        self._component, self._index_of = component, index_of

    def run(self, pairs: Iterable[Pair]) -> list[Link]:
        """Apply the passes, and return the links that joined clusters. Undecided ones become the component's cases."""
        cluster_of, index_of = self._component.cluster_of, self._index_of
        by_pass: dict[int, list[Pair]] = defaultdict(list)
        for pair in pairs:
            for number in pair.fallback_numbers():
                by_pass[number].append(pair)
        links, used = [], []
        for number in sorted(by_pass):
            # Records that an earlier pass has joined are not compared again.
            found = [
                link
                for pair in by_pass[number]
                if cluster_of[index_of[pair.record.id]] is not cluster_of[index_of[pair.other.id]]
                and (link := pair.link(number))
            ]
            if not found:
                continue
            found.sort(key=lambda link: (link.fit.rank, link.record.id, link.other.id))
            links += found
            for clusters, joining in list(self._connected_clusters(self._uncontested(self._edges(found)))):
                if not self._have_conflict(clusters, joining):
                    used += joining
                    for cluster in clusters[1:]:
                        self._component.join(clusters[0], cluster)
        for cluster in (unused := self._edges(links)):
            cluster.contested = True
        self._component.undecided += self._cases(unused)
        return used

    def _edges(self, links: Iterable[Link]) -> _Edges:
        """Return the best link between each pair of clusters that could still become one."""
        edges: _Edges = defaultdict(dict)
        for link in links:
            ours, theirs = (self._component.cluster_of[self._index_of[each.id]] for each in (link.record, link.other))
            if not (
                ours is theirs
                or ours.held
                or theirs.held
                or theirs in edges.get(ours, ())
                or _cannot_join(ours, theirs, link)
            ):
                edges[ours][theirs] = edges[theirs][ours] = link
        return edges

    def _uncontested(self, edges: _Edges) -> _Edges:
        """Drop each link that is not clearly better than a rival: one to a cluster that excludes its other end."""

        def is_contested(ours: Cluster, theirs: Cluster, link: Link) -> bool:
            # Each cluster's links are in order of fit, so a rival is usually among the first.
            return any(
                rival is not theirs
                and _cannot_join(rival, theirs, link)
                and not link.fit.is_clearly_better_than(other.fit)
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

    def _connected_clusters(self, edges: _Edges) -> Iterator[tuple[list[Cluster], list[Link]]]:
        """Yield each set of clusters that the edges connect, with its links."""
        for clusters in connected_components((each for each in edges if edges[each]), edges.__getitem__):
            yield clusters, list({id(link): link for cluster in clusters for link in edges[cluster].values()}.values())

    def _have_conflict(self, clusters: list[Cluster], links: list[Link]) -> bool:
        strict = next((link for link in links if not link.fallback.within_source), links[0])
        joined = Cluster(0, 0, 0, set())
        for cluster in clusters:
            if _cannot_join(joined, cluster, strict):
                return True
            joined.members |= cluster.members
            joined.sources |= cluster.sources
        return False

    def _cases(self, edges: _Edges) -> Iterator[Undecided]:
        """Yield a case for each cluster that has to choose, starting with those that have most to choose from."""
        subjects = {cluster: self._first_linked_record(cluster, linked.values()) for cluster, linked in edges.items()}
        covered: set[Cluster] = set()
        for cluster in sorted(edges, key=lambda each: (-len(edges[each]), min(each.sources), subjects[each])):
            if not covered.issuperset(edges[cluster]):
                covered.add(cluster)
                candidates = [self._index_of[subjects[other]] for other in edges[cluster]]
                yield Undecided(self._index_of[subjects[cluster]], "contested", candidates)

    def _first_linked_record(self, cluster: Cluster, links: Iterable[Link]) -> str:
        ids = (each.id for link in links for each in (link.record, link.other))
        return min(id for id in ids if self._component.cluster_of[self._index_of[id]] is cluster)


def _cannot_join(first: Cluster, second: Cluster, link: Link) -> bool:
    """Say whether two clusters conflict. A source does not hold one thing twice, unless the fallback allows it."""
    one_source = not link.fallback.within_source and not first.sources.isdisjoint(second.sources)
    return one_source or bool(first.members & second.conflicts)
