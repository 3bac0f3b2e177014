"""Puts the nodes of a graph in an order in which they can run."""

from collections.abc import Collection, Sequence

Pairs = Collection[tuple[str, str]]


def in_order(names: Sequence[str], edges: Pairs, *, preferably: Pairs = ()) -> list[list[str]]:
    """Each group is one node, or all the nodes of a loop, and comes after every group that leads to it."""
    before, wished = _ancestors(names, edges), _ancestors(names, [*edges, *preferably])
    groups: dict[frozenset[str], list[str]] = {}
    for name in names:
        groups.setdefault(before[name], []).append(name)
    # A node has every ancestor of a node that leads to it, so counting them is enough to sort by.
    return sorted(groups.values(), key=lambda group: (len(wished[group[0]]), len(before[group[0]])))


def _ancestors(names: Sequence[str], edges: Pairs) -> dict[str, frozenset[str]]:
    """For each node, itself and all that lead to it."""
    found = {name: {name} for name in names}
    for source, target in edges:
        found[target].add(source)
    for through in names:
        for known in found.values():
            if through in known:
                known |= found[through]
    return {name: frozenset(known) for name, known in found.items()}
