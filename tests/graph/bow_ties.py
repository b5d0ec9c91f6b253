import networkx as nx


def expected_parts(graph, ids):
    """Give the bow-tie's part of each node by Broder's definitions, with networkx."""
    core = max(
        nx.strongly_connected_components(graph), key=lambda nodes: (len(nodes), -int(min(ids[n] for n in nodes)))
    )
    if len(core) == 1:
        return ["disconnected"] * len(graph)
    before, after = nx.ancestors(graph, min(core)) - core, nx.descendants(graph, min(core)) - core
    from_before = set().union(*(nx.descendants(graph, node) for node in before))
    to_after = set().union(*(nx.ancestors(graph, node) for node in after))
    attached = nx.node_connected_component(graph.to_undirected(), min(core))
    parts = {"core": core, "in": before, "out": after, "tube": from_before & to_after, "tendril": attached}
    return [next((name for name, nodes in parts.items() if node in nodes), "disconnected") for node in sorted(graph)]
