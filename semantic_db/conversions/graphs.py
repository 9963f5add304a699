"""Facts as the edges of a networkx graph."""

from typing import Any

from semantic_db.conversions.cells import checked_operator, coefficient_of, label_of, labels_of
from semantic_db.conversions.fact_arrays import Operators, fact_arrays
from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.files.extras import require
from semantic_db.files.facts import Facts
from semantic_db.text.plurals import counted

_NO_OPERATOR = "no 'operator' attribute; name one, as in learn_graph(graph, 'links-to')"


def learn_graph(machine: Machine, graph: Any, op: str | None, weight: str | None) -> None:
    networkx = require("networkx", "graphs", "learning a graph")
    if not isinstance(graph, networkx.Graph):
        raise EvaluationError(f"expected a networkx graph, not {type(graph).__name__}")
    op = None if op is None else checked_operator(op)
    labels = dict(zip(graph, labels_of(graph, "node"), strict=True))
    facts, is_multigraph = Facts(), graph.is_multigraph()
    # An undirected graph lists an edge under both of its ends.
    for source, neighbours in graph.adjacency():
        for target, edges in neighbours.items():
            for key, attributes in edges.items() if is_multigraph else [(None, edges)]:
                name = op or label_of(
                    attributes.get("operator", key if isinstance(key, str) else "")
                )
                coefficient = coefficient_of(attributes.get(weight, 1))
                if not name or coefficient is None:
                    cause = f"the unusable weight {attributes[weight]!r}" if name else _NO_OPERATOR
                    raise EvaluationError(f"the edge from {source!r} to {target!r} has {cause}")
                facts.add(labels[source], name, labels[target], coefficient)
    facts.learn(machine)
    if isolated := networkx.number_of_isolates(graph):
        machine.output.note(f"left out {counted(isolated, 'node')} with no edges")


def to_networkx(machine: Machine, ops: Operators, directed: bool) -> Any:
    networkx = require("networkx", "graphs", "making a graph")
    facts = fact_arrays(machine, ops, "a graph")
    nodes, subjects, objects = facts.coded_together()
    graph = networkx.MultiDiGraph() if directed else networkx.MultiGraph()
    graph.add_nodes_from(nodes)
    columns = subjects, facts.operators.codes, objects, facts.coefficients
    for subject, number, target, weight in zip(*(each.tolist() for each in columns), strict=True):
        op = facts.operators.texts[number]
        edge = nodes[subject], nodes[target], op
        if not directed and (back := graph.get_edge_data(*edge)) and back["weight"] != weight:
            raise EvaluationError(
                f"{op} joins {edge[0]!r} and {edge[1]!r} with {weight:g} one way and "
                f"{back['weight']:g} the other, so the graph must be directed"
            )
        graph.add_edge(*edge, operator=op, weight=weight)
    return graph
