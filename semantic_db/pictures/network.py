"""Every edge of some contexts as arrays, so that a few can be chosen from millions."""

from collections.abc import Collection, Sequence

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints
from semantic_db.kernels.labels import LabelTable
from semantic_db.pictures.edges import Edge, Node, Relation, edges_of, is_bookkeeping
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.packed.table import Table

# Sources, relations, targets and weights.
_Columns = tuple[Ints, Ints, Ints, Floats]


class Network:
    """Nodes are numbered: first the labels, and then the texts of stored rules."""

    def __init__(self, contexts: Sequence[Context], ops: Collection[str] | None) -> None:
        self.labels = LabelTable()
        self._relation_numbers: dict[Relation, int] = {}
        self._bodies: list[Node] = []
        parts, edits = [], []
        for context in contexts:
            chosen = {op: r for op, r in context.operators.items() if ops is None or op in ops}
            numbers = None
            for op, rules in chosen.items():
                if table := rules.table:
                    if numbers is None:
                        numbers = self.labels.intern(table.directory.labels.spans())
                    parts.append(self._from_table(op, table, rules.hidden, numbers))
            entries = sorted(e for op in chosen for e in context.edit_entries(op, chosen[op]))
            edits += [edge for e in entries for edge in edges_of(e.op, e.label, e.rule)]
        parts.append(self._from_edges(edits))
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        self.sources, self.relations, self.targets, self.weights = columns
        self.size = len(self.labels) + len(self._bodies)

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

    def _from_table(self, op: str, table: Table, hidden: bytearray, numbers: Ints) -> _Columns:
        is_shown = ~np.frombuffer(hidden, np.bool_)
        if is_bookkeeping(op, CONTEXT_LABEL) and (row := table.row_of(CONTEXT_LABEL)) >= 0:
            is_shown[row] = False
        rows = table.rows.where(is_shown)
        sources = numbers[table.subjects()[is_shown]].repeat(rows.lengths())
        relations = np.full(len(sources), self._number(Relation(op)), np.int32)
        return sources, relations, numbers[rows.ids], rows.weights()

    def _from_edges(self, edges: list[Edge]) -> _Columns:
        ends = [node for edge in edges for node in (edge.source, edge.target)]
        is_body = np.array([node.is_body for node in ends], np.bool_)
        numbers = np.zeros(len(ends), np.int32)
        numbers[~is_body] = self.labels.intern_texts(n.text for n in ends if not n.is_body)
        # Each rule has its own, or rules with the same text would look like neighbours.
        self._bodies = [node for node in ends if node.is_body]
        numbers[is_body] = len(self.labels) + np.arange(len(self._bodies))
        relations = np.array([self._number(edge.relation) for edge in edges], np.int32)
        return numbers[::2], relations, numbers[1::2], np.array([edge.weight for edge in edges])
