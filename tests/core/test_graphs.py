from onewell.core.graphs import connected_components


def test_each_component_comes_once_and_each_node_is_asked_for_its_neighbours_once():
    edges, asked = {"a": "bc", "b": "ad", "c": "ad", "d": "bc", "e": ""}, []

    components = list(connected_components("aeb", lambda node: asked.append(node) or edges[node]))

    assert (components, asked) == ([list("abcd"), ["e"]], list("abcde"))


def test_a_long_chain_needs_no_recursion():
    [component] = connected_components([0], lambda node: [node + 1] if node < 10_000 else [])

    assert len(component) == 10_001
