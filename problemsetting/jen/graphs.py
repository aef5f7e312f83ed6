"""Trees and graphs: make one, find the first edge that breaks its rules, and make one smaller.

Vertices are numbered from 0 here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from problemsetting.jen.draws import Draws
from problemsetting.jen.shape import Graph, TreeShape

Edge = tuple[int, int]


def edge_count_fault(graph: Graph, vertices: int, edges: int) -> str:
    pairs = vertices * (vertices - 1) // (1 if graph.directed else 2)
    fewest = vertices - 1 if graph.kind in ("tree", "connected") else 0
    most = {"tree": vertices - 1, "any": edges if vertices > 0 else 0}.get(graph.kind, pairs)
    if vertices >= 0 and 0 <= fewest <= edges <= most:
        return ""
    return f"no {graph.kind} graph has {vertices} vertices and {edges} edges".replace("tree graph", "tree")


def make_edges(graph: Graph, vertices: int, count: int, draws: Draws) -> list[Edge]:
    if graph.kind == "any":
        return _random_pairs(vertices, count, draws)
    edges: dict[Edge, None] = {}
    if graph.kind in ("tree", "connected"):
        for child, parent in enumerate(_parents(graph.shape, vertices, draws), 1):
            edges[parent, child] = None
    if len(edges) < count:
        for u, v in _candidates(vertices, count, draws):
            if u != v:
                edges[(u, v) if graph.directed else (min(u, v), max(u, v))] = None
            if len(edges) == count:
                break
    used = sorted({end for edge in edges for end in edge})
    label = dict(zip(used, draws.distinct(len(used), 0, vertices - 1), strict=True))
    flips = draws.integers(count, 0, 0 if graph.directed or graph.kind == "dag" else 1)
    rows = zip(draws.shuffled(list(edges)), flips, strict=True)
    return [(label[v], label[u]) if flip else (label[u], label[v]) for (u, v), flip in rows]


def _random_pairs(vertices: int, count: int, draws: Draws) -> list[Edge]:
    return list(zip(draws.integers(count, 0, vertices - 1), draws.integers(count, 0, vertices - 1), strict=True))


def _candidates(vertices: int, count: int, draws: Draws) -> Iterator[Edge]:
    if vertices * vertices <= 4 * count:  # so dense that chance would be slow to find the last pairs
        yield from (divmod(pair, vertices) for pair in draws.shuffled(range(vertices * vertices)))
    while True:
        yield from _random_pairs(vertices, count, draws)


def _parents(shape: TreeShape, vertices: int, draws: Draws) -> list[int]:
    """The parent of each vertex from 1 up, in a tree of the given shape."""
    half = max(1, vertices // 2)
    rules = {
        "random": lambda child, draw: draw % child,
        "path": lambda child, _: child - 1,
        "star": lambda *_: 0,
        "binary": lambda child, _: (child - 1) // 2,
        "caterpillar": lambda child, draw: child - 1 if child < half else draw % half,
        "broom": lambda child, _: min(child, half) - 1,
        "deep": lambda child, draw: child - 1 - draw % min(child, 4),
    }
    return list(map(rules[shape], range(1, vertices), draws.integers(vertices - 1, 0, (1 << 44) - 1)))


class _Components:
    def __init__(self) -> None:
        self._leader: dict[int, int] = {}

    def find(self, vertex: int) -> int:
        leader = self._leader
        while vertex in leader:
            above = leader[vertex]
            leader[vertex] = leader.get(above, above)
            vertex = leader[vertex]
        return vertex

    def join(self, u: int, v: int) -> bool:
        u, v = self.find(u), self.find(v)
        if u != v:
            self._leader[max(u, v)] = min(u, v)
        return u != v


def first_fault(graph: Graph, vertices: int, edges: list[Edge]) -> tuple[int, str] | None:
    """The first row that breaks the graph's rules, and what is wrong with it."""
    if fault := edge_count_fault(graph, vertices, len(edges)):
        return 0, fault
    if graph.kind == "any":
        return None
    components, parts, seen = _Components(), vertices, set()
    for row, (u, v) in enumerate(edges):
        edge = (u, v) if graph.directed or u < v else (v, u)
        if u == v or edge in seen:
            return row, "the edge joins a vertex to itself" if u == v else "the edge joins two vertices again"
        seen.add(edge)
        if components.join(u, v):
            parts -= 1
        elif graph.kind == "tree":
            return row, "the edge closes a cycle"
    if graph.kind == "connected" and parts > 1:
        return len(edges) - 1, "the graph is not connected"
    return (len(edges) - 1, "the graph has a cycle") if graph.kind == "dag" and _has_cycle(edges) else None


def _has_cycle(edges: list[Edge]) -> bool:
    waiting, after = Counter(v for _, v in edges), defaultdict[int, list[int]](list)
    for u, v in edges:
        after[u].append(v)
    ready = [u for u in after if not waiting[u]]
    for u in ready:
        for v in after[u]:
            waiting[v] -= 1
            if not waiting[v]:
                ready.append(v)
    return any(waiting.values())


def on_fewer_vertices(kept: list[Edge], removed: list[Edge], vertices: int) -> list[Edge]:
    """Renumber the kept edges to fit `vertices`.

    As many of the removed edges as that takes are contracted first, so a tree stays a tree.
    """
    used = {end for edge in kept for end in edge}
    if max(used, default=0) < vertices and not removed:
        return kept
    components = _Components()
    excess = len(used.union(*removed)) - vertices
    for u, v in removed:
        if excess > 0 and components.join(u, v):
            excess -= 1
    number = {leader: place for place, leader in enumerate(sorted(set(map(components.find, used))))}
    return [(number[components.find(u)], number[components.find(v)]) for u, v in kept]
