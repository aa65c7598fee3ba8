"""Connected components of a graph."""

from collections.abc import Callable, Iterable, Iterator


def connected_components[T](nodes: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> Iterator[list[T]]:
    """Yield the component of each node once, breadth first. `neighbours` is called once for each node reached."""
    seen = set()
    for start in nodes:
        if start in seen:
            continue
        seen.add(start)
        component = [start]
        for node in component:
            for other in neighbours(node):
                if other not in seen:
                    seen.add(other)
                    component.append(other)
        yield component
