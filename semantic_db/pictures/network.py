"""Every edge of some contexts as arrays, so that a few can be chosen from millions."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints, first_mentions
from semantic_db.kernels.labels import LabelTable
from semantic_db.pictures.edges import Edge, Node, Relation, edges_of
from semantic_db.store.context import CONTEXT_LABEL, Context, is_bookkeeping
from semantic_db.store.rules import RuleEntry
from semantic_db.store.table import Table


class _Columns(NamedTuple):
    """An item for each edge. The first two put the edges of one context in `dump` order."""

    ordinals: Ints
    times: Ints
    sources: Ints
    relations: Ints
    targets: Ints
    weights: Floats


class Network:
    """Nodes are numbered: first the labels, and then the texts of stored rules."""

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
        """For now, the texts of stored rules are numbered down from -1."""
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
