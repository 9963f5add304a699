"""Choosing the part of a graph to draw: the nearest and best-connected kets first."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.kernels.arrays import Bools, Floats, Ints, first_mentions
from semantic_db.kernels.kets import ArrayKets
from semantic_db.kernels.labels import LabelTable
from semantic_db.results.pictures import Edge, Graph, Node, Relation, edges_of, losses
from semantic_db.search.names import Names
from semantic_db.store.context import CONTEXT_LABEL, Context, is_bookkeeping, require_rules
from semantic_db.store.prefixes import abridged, unabridged
from semantic_db.store.rules import RuleEntry
from semantic_db.store.table import Table
from semantic_db.text.messages import counted

# Kets and edges. What is left of a cut graph is its densest part, so less of it can be read.
WHOLE = 60, 100
CUT = 25, 40
EDGES_PER_KET = 3
MOST_KETS = 1_000

_RDF_LABEL = "rdfs:label"
_TAGGED = re.compile(r'"(.*)"@([a-z0-9-]+)', re.DOTALL)
_FAR = np.iinfo(np.int32).max


class _Columns(NamedTuple):
    """An item for each edge. The first two put the edges of one context in `dump` order."""

    ordinals: Ints
    times: Ints
    sources: Ints
    relations: Ints
    targets: Ints
    weights: Floats


class Network:
    """Every edge of some contexts as arrays, so that a few can be chosen from millions.

    Nodes are numbered: first the labels, and then the texts of stored rules.
    """

    def __init__(self, contexts: Sequence[Context], ops: Collection[str] | None) -> None:
        self.labels = LabelTable()
        self._relation_numbers: dict[Relation, int] = {}
        self._bodies: list[Node] = []
        parts = [self._of_context(context, ops) for context in contexts]
        _, _, sources, self.relations, targets, self.weights = map(
            np.concatenate, zip(*parts, strict=True)
        )
        # Ties between nodes go to the one that `dump` would mention first.
        ends = np.stack((sources, targets), axis=1).ravel()
        mentioned = ends[ends >= 0][first_mentions(ends[ends >= 0], len(self.labels))]
        self.size = len(mentioned) + len(self._bodies)
        numbers = np.zeros(len(self.labels) + len(self._bodies), np.int32)
        numbers[mentioned] = np.arange(len(mentioned))
        numbers[-1 - np.arange(len(self._bodies))] = np.arange(len(mentioned), self.size)
        self.labels = self.labels.take(mentioned)
        self.sources, self.targets = numbers[sources], numbers[targets]

    def node(self, number: int) -> Node:
        body = number - len(self.labels)
        return Node(self.labels.text(number)) if body < 0 else self._bodies[body]

    def edges(self, chosen: Ints) -> list[Edge]:
        relations = list(self._relation_numbers)
        columns = (self.sources, self.relations, self.targets, self.weights)
        rows = zip(*(column[chosen].tolist() for column in columns), strict=True)
        return [Edge(self.node(a), relations[r], self.node(b), w) for a, r, b, w in rows]

    def _number(self, relation: Relation) -> int:
        return self._relation_numbers.setdefault(relation, len(self._relation_numbers))

    def _of_context(self, context: Context, ops: Collection[str] | None) -> _Columns:
        tables = context.tables(op for op in context.operators() if ops is None or op in ops)
        numbers = self.labels.intern(context.labels.spans())
        parts = [self._of_table(op, table, numbers) for op, table in tables.items()]
        parts.append(self._of_entries(sorted(x for op in tables for x in context.irregular(op))))
        edges = _Columns(*map(np.concatenate, zip(*parts, strict=True)))
        order = np.lexsort((edges.times, edges.ordinals))
        return _Columns._make(column[order] for column in edges)

    def _of_table(self, op: str, table: Table, numbers: Ints) -> _Columns:
        table = table.where(table.ordinals > 0) if is_bookkeeping(op, CONTEXT_LABEL) else table
        rows, lengths = table.rows, table.rows.lengths()
        return _Columns(
            table.ordinals.repeat(lengths),
            table.times.repeat(lengths),
            numbers[table.subjects].repeat(lengths),
            np.full(len(rows.ids), self._number(Relation(op)), np.int32),
            numbers[rows.ids],
            rows.weights(),
        )

    def _of_entries(self, entries: list[RuleEntry]) -> _Columns:
        """Until all are known, the texts of stored rules are numbered down from -1."""
        edges = [(x, edge) for x in entries for edge in edges_of(x.op, x.label, x.rule)]
        ends = [node for _, edge in edges for node in (edge.source, edge.target)]
        is_body = np.array([node.is_body for node in ends], np.bool_)
        numbers = np.zeros(len(ends), np.int32)
        numbers[~is_body] = self.labels.intern_texts(n.text for n in ends if not n.is_body)
        # Each rule has its own, or rules with the same text would look like neighbours.
        numbers[is_body] = -1 - len(self._bodies) - np.arange(is_body.sum())
        self._bodies += [node for node in ends if node.is_body]
        return _Columns(
            np.array([entry.ordinal for entry, _ in edges], np.int32),
            np.array([entry.time for entry, _ in edges], np.int64),
            numbers[::2],
            np.array([self._number(edge.relation) for _, edge in edges], np.int32),
            numbers[1::2],
            np.array([edge.weight for _, edge in edges], np.float64),
        )


def graph_of(
    contexts: Sequence[Context],
    ops: Collection[str] | None = None,
    around: str | Sequence[str] | None = None,
    depth: int = 1,
    limit: int | None = None,
) -> Graph:
    """The rules of `ops`, or of every operator, cut down to what can be read or to `limit` kets.

    `around` keeps what is within `depth` steps, either way, of some labels. A single one may be
    a name as somebody typed it.
    """
    around = [unabridged(contexts[0], around)] if isinstance(around, str) else around
    _check(contexts, ops, depth, limit)
    network = Network(contexts, ops)
    if not len(network.sources):
        raise EvaluationError("there are no rules to draw")
    degrees = _degrees(network, slice(None))
    if around is None:
        centres, notes = list[int](), losses(contexts, ops)
        distances = np.where(degrees > 0, 1, _FAR)
    else:
        centres, notes = _centres(contexts[0], network, degrees > 0, around)
        distances = _distances(network, centres, depth)
    nodes = (distances < _FAR).nonzero()[0]
    edges = _edges_among(network, nodes)
    caption = ""
    most_nodes, most_edges = WHOLE if limit is None else (limit, limit * EDGES_PER_KET)
    if len(nodes) > most_nodes or len(edges) > most_edges:
        if limit is None:
            most_nodes, most_edges = CUT
        if around is None:
            kept = _best_connected(network, degrees, most_nodes)
        else:
            kept = _nearest(network, distances, edges)[:most_nodes]
        shown = _best_edges(network, kept, distances, most_edges)
        centres = kept[distances[kept] == 0].tolist()
        count = len({*centres, *network.sources[shown].tolist(), *network.targets[shown].tolist()})
        caption = (
            f"showing {count:,} of {counted(len(nodes), 'ket')} "
            f"and {len(shown):,} of {counted(len(edges), 'edge')}"
        )
        first = "best-connected" if around is None else "nearest and best-connected"
        notes.append(f"the graph is too large to read: {caption}, the {first} first")
        edges = shown
    chosen = network.edges(edges)
    labels = {node.text for x in chosen for node in (x.source, x.target) if not node.is_body}
    names = tuple((x, name) for x in sorted(labels) if (name := _shown_as(x, contexts[0])) != x)
    return Graph(tuple(chosen), tuple(map(network.node, centres)), caption, (*notes,), names)


def _shown_as(label: str, context: Context) -> str:
    """What RDF calls it: its `rdfs:label`, in English if there is a choice, or its short name."""
    rule = context.get(_RDF_LABEL, label)
    if not isinstance(rule, tuple):
        return abridged(context, label)
    names = [(_TAGGED.fullmatch(name), name) for name in rule[0]]
    tagged, name = min(names, key=lambda x: bool(x[0] and not x[0][2].startswith("en")))
    return tagged[1] if tagged else name


def _check(
    contexts: Sequence[Context], ops: Collection[str] | None, depth: int, limit: int | None
) -> None:
    if depth < 1:
        raise EvaluationError("the depth must be at least 1")
    if limit is not None and not 2 <= limit <= MOST_KETS:
        raise EvaluationError(f"the limit must be from 2 to {MOST_KETS:,} kets")
    require_rules(ops or (), {op for each in contexts for op in each.operators()}, " to draw")


def _centres(
    context: Context, network: Network, has_edges: Bools, names: Sequence[str]
) -> tuple[list[int], list[str]]:
    """The nodes that these names mean, and notes on the names that are not simply labels."""
    labels = network.labels
    numbers = labels.find_all(dict.fromkeys(names))
    found = numbers[(numbers >= 0) & has_edges[numbers]].tolist()
    if found:
        missing = len(numbers) - len(found)
        return found, [f"left out {counted(missing, 'ket')} with no edges"] if missing else []
    if len(names) != 1:
        raise EvaluationError("there are no kets with edges to draw around")
    typed = names[0]
    # Every context has rules about itself, under an everyday word.
    if typed != CONTEXT_LABEL and (numbers[0] >= 0 or context.operators_of(typed)):
        raise EvaluationError(f"{typed!r} has no edges to draw")
    candidates = ArrayKets(labels, has_edges[: len(labels)].nonzero()[0], None)
    if (name := Names.of(context, candidates).resolve(typed)) is None:
        raise EvaluationError(f"no name in the graph is near {typed!r}")
    return [labels.find(name)], [f"drawing around {name!r} (nearest to {typed!r})"]


def _degrees(network: Network, edges: Ints | slice) -> Ints:
    leaving = np.bincount(network.sources[edges], minlength=network.size)
    return leaving + np.bincount(network.targets[edges], minlength=network.size)


def _distances(network: Network, centres: list[int], depth: int) -> Ints:
    """Each node's steps from a centre, along edges in either direction, up to `depth`."""
    distances = np.full(network.size, _FAR)
    distances[centres] = 0
    for step in range(1, depth + 1):
        is_reached = distances < _FAR
        crossing = (is_reached[network.sources] != is_reached[network.targets]).nonzero()[0]
        if not len(crossing):
            break
        ends = np.concatenate((network.sources[crossing], network.targets[crossing]))
        distances[ends[~is_reached[ends]]] = step
    return distances


def _edges_among(network: Network, nodes: Ints) -> Ints:
    is_chosen = np.zeros(network.size, np.bool_)
    is_chosen[nodes] = True
    return np.flatnonzero(is_chosen[network.sources] & is_chosen[network.targets])


def _nearest(network: Network, distances: Ints, edges: Ints) -> Ints:
    """By distance, then by the weight of a node's edges to nearer ones, then by all its edges."""
    sources, targets = network.sources[edges], network.targets[edges]
    rise = distances[targets] - distances[sources]
    farther = np.where(rise > 0, targets, sources)
    pull = np.bincount(farther, abs(network.weights[edges]) * (rise != 0), network.size)
    order = np.lexsort((-_degrees(network, edges), -pull, distances))
    reached: Ints = order[distances[order] < _FAR]
    return reached


def _best_connected(network: Network, degrees: Ints, count: int) -> Ints:
    """Grown from the node with most edges, since the top nodes alone may have none in common."""
    scores, bonus = degrees.copy(), degrees.max()
    kept: list[int] = []
    while len(kept) < count and scores[best := int(scores.argmax())] > 0:
        kept.append(best)
        for near, far in ((network.sources, network.targets), (network.targets, network.sources)):
            neighbours = far[near == best]
            scores[neighbours] = degrees[neighbours] + bonus
        scores[kept] = 0
    return np.array(kept)


def _best_edges(network: Network, kept: Ints, distances: Ints, count: int) -> Ints:
    """An edge that joins each node to an earlier one, and then the nearest and heaviest."""
    edges = _edges_among(network, kept)
    ranks = np.zeros(network.size, np.int64)
    ranks[kept] = np.arange(len(kept))
    ends = np.stack((network.sources[edges], network.targets[edges]))
    earlier, later = np.sort(ranks[ends], axis=0)
    is_loop = earlier == later
    lightness = -abs(network.weights[edges])
    order = np.lexsort((later - earlier, lightness, distances[ends].min(axis=0), is_loop))
    joining = order[np.unique(later[order], return_index=True)[1]]
    # An edge that is drawn one way only should not have a way back.
    pairs = earlier * len(kept) + later
    order = order[np.argsort(~np.isin(pairs[order], pairs[joining]), kind="stable")]
    best = np.concatenate((joining, order[~np.isin(order, joining)]))
    return edges[np.sort(best[:count])]
