"""Graphviz's DOT, for other programs to read: every edge, however many, with no styling."""

from collections.abc import Iterable, Iterator

from semantic_db.pictures.edges import ARROWHEADS, Edge, Node
from semantic_db.pictures.text import quoted, wrapped

# Graphviz cannot lay out a node that is very wide.
_LONGEST_LABEL = 500


def digraph(edges: Iterable[Edge]) -> Iterator[str]:
    # Nodes are numbered, so that no label can be taken for a port or a keyword.
    numbers: dict[Node, int] = {}
    yield "digraph knowledge {"
    for source, relation, target, weight in edges:
        start = numbers.setdefault(source, len(numbers))
        end = numbers.setdefault(target, len(numbers))
        head = f", arrowhead={ARROWHEADS[relation.arrow]}" if target.is_body else ""
        yield f"  n{start} -> n{end} [{_label(relation.caption(weight))}{head}]"
    for node, number in numbers.items():
        yield f"  n{number} [{_label(node.text)}{', shape=box' * node.is_body}]"
    yield "}"


def _label(text: str) -> str:
    if len(text) <= _LONGEST_LABEL:
        return f"label={quoted(text)}"
    return f"label={quoted(wrapped(text))}, text={quoted(text)}"
