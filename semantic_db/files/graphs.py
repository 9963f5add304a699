"""Facts as the edges of a networkx graph, or the cells of a scipy.sparse matrix."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.cells import checked_operator, coefficient_of, label_of, labels_of
from semantic_db.files.facts import Fact, Facts, Operators, facts_to_convert
from semantic_db.files.formats import require
from semantic_db.kernels.labels import Spans
from semantic_db.text.messages import counted

_NO_OPERATOR = "no 'operator' attribute; name one, as in learn_graph(graph, 'links-to')"


def learn_graph(machine: Machine, graph: Any, op: str | None, weight: str | None) -> None:
    networkx = require("networkx", "graphs", "learning a graph")
    if not isinstance(graph, networkx.Graph):
        raise EvaluationError(f"expected a networkx graph, not {type(graph).__name__}")
    facts = Facts()
    facts.add(_edges(graph, None if op is None else checked_operator(op), weight))
    facts.learn(machine)
    if isolated := networkx.number_of_isolates(graph):
        machine.output.note(f"left out {counted(isolated, 'node')} with no edges")


def _edges(graph: Any, op: str | None, weight: str | None) -> Iterator[Fact]:
    labels = dict(zip(graph, labels_of(graph, "node"), strict=True))
    is_multigraph = graph.is_multigraph()
    # An undirected graph lists an edge under both of its ends.
    for source, neighbours in graph.adjacency():
        for target, edges in neighbours.items():
            for key, attributes in edges.items() if is_multigraph else [(None, edges)]:
                default = key if isinstance(key, str) else ""
                name = op or label_of(attributes.get("operator", default))
                coefficient = coefficient_of(attributes.get(weight, 1))
                if not name or coefficient is None:
                    cause = f"the unusable weight {attributes[weight]!r}" if name else _NO_OPERATOR
                    raise EvaluationError(f"the edge from {source!r} to {target!r} has {cause}")
                yield labels[source], name, labels[target], coefficient


def to_networkx(machine: Machine, ops: Operators, directed: bool) -> Any:
    networkx = require("networkx", "graphs", "making a graph")
    facts = facts_to_convert(machine, ops, "a graph")
    graph = networkx.MultiDiGraph() if directed else networkx.MultiGraph()
    # One string for each node, however many edges it has.
    shared = {node: node for node in facts.coded_together()[0]}
    graph.add_nodes_from(shared)
    for subject, op, target, weight in facts.tuples():
        edge = shared[subject], shared[target], op
        if not directed and (back := graph.get_edge_data(*edge)) and back["weight"] != weight:
            raise EvaluationError(
                f"{op} joins {edge[0]!r} and {edge[1]!r} with {weight:g} one way and "
                f"{back['weight']:g} the other, so the graph must be directed"
            )
        graph.add_edge(*edge, operator=op, weight=weight)
    return graph


def learn_matrix(
    machine: Machine,
    op: str,
    matrix: Any,
    rows: Iterable[object],
    columns: Iterable[object] | None,
) -> None:
    from scipy import sparse

    op, subjects = checked_operator(op), labels_of(rows, "row label")
    objects = subjects if columns is None else labels_of(columns, "column label")
    if not sparse.issparse(matrix) and not isinstance(matrix, np.ndarray):
        raise EvaluationError(
            f"expected a scipy.sparse or numpy matrix, not {type(matrix).__name__}"
        )
    if matrix.dtype.kind not in "biuf":
        raise EvaluationError(f"a matrix must hold real numbers, not {matrix.dtype}")
    if matrix.shape != (len(subjects), len(objects)):
        raise EvaluationError(
            f"the matrix has shape {matrix.shape}, but there are {len(subjects):,} row labels "
            f"and {len(objects):,} column labels"
        )
    # The copy is ours to change.
    cells = sparse.csr_array(matrix.astype(np.float64))
    cells.eliminate_zeros()
    cells = cells.tocoo()
    if not (is_finite := np.isfinite(cells.data)).all():
        at = is_finite.argmin()
        cell = f"row {subjects[cells.row[at]]!r}, column {objects[cells.col[at]]!r}"
        raise EvaluationError(f"{cell}: {cells.data[at]} is not a finite number")
    facts = Facts()
    facts.add_columns(Spans.of(subjects)[cells.row], op, Spans.of(objects)[cells.col], cells.data)
    facts.learn(machine)


def to_matrix(machine: Machine, op: str, square: bool) -> tuple[Any, list[str], list[str]]:
    from scipy import sparse

    facts = facts_to_convert(machine, checked_operator(op), "a matrix")
    if square:
        rows, subjects, objects = facts.coded_together()
        columns = rows.copy()
    else:
        (rows, subjects), (columns, objects) = map(facts.coded, (facts.subjects, facts.objects))
    shape = len(rows), len(columns)
    return sparse.csr_array((facts.coefficients, (subjects, objects)), shape), rows, columns
