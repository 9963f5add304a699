"""Graphs in Graphviz's DOT, and labels as they appear in a picture."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

from semantic_db.results.pictures import Edge, Graph, Node
from semantic_db.text.terminal import fitting, harmless

FONT = "Helvetica,Arial,sans-serif"
_ARROWHEADS = {"#=>": "box", "!=>": "tee"}
_COLOURS = ("#3b6ea5", "#b5542a", "#2f7d5b", "#8a4f9e", "#8c6d1f", "#b03a64", "#217a87", "#5f6673")
_KET = 'shape=box, style="rounded,filled", fillcolor="#eef3f9", color="#8fa3ba", height=0.3'
_CENTRE = 'fillcolor="#ffd966", color="#a67c00", penwidth=2, fontsize=14'
_BODY = 'shape=note, style=filled, fillcolor="#f7f7f2", fontname="Courier,monospace", fontsize=10'

_NOT_XML = re.compile(r"[\t\ud800-\udfff\ufffe\uffff]")
_UP_TO_A_BREAK = re.compile(r".{8,}[ _/-]")
_QUOTED = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})
# Graphviz reads no more than 16 kB between two quotes.
_PIECE = 2_000
# Graphviz cannot lay out a node that is very wide.
_LONGEST_LABEL = 500


def plain_dot(edges: Iterable[Edge]) -> Iterator[str]:
    """For other programs to read: every edge, however many, with no styling."""
    # Nodes are numbered, so that no label can be taken for a port or a keyword.
    numbers: dict[Node, int] = {}
    yield "digraph knowledge {"
    for source, relation, target, weight in edges:
        start = numbers.setdefault(source, len(numbers))
        end = numbers.setdefault(target, len(numbers))
        head = f", arrowhead={_ARROWHEADS[relation.arrow]}" if target.is_body else ""
        yield f"  n{start} -> n{end} [{_label(relation.caption(weight))}{head}]"
    for node, number in numbers.items():
        yield f"  n{number} [{_label(node.text)}{', shape=box' * node.is_body}]"
    yield "}"


def _label(text: str) -> str:
    if len(text) <= _LONGEST_LABEL:
        return f"label={quoted(text)}"
    return f"label={quoted(wrapped(text))}, text={quoted(text)}"


def styled_dot(graph: Graph) -> str:
    """For a picture, with colours and wrapped labels."""
    ends = (node for edge in graph.edges for node in (edge.source, edge.target))
    names = {node: f"n{n}" for n, node in enumerate(dict.fromkeys([*graph.centres, *ends]))}
    ops = dict.fromkeys(edge.relation.op for edge in graph.edges)
    colours = dict(zip(ops, cycle(_COLOURS)))
    heaviest = max((abs(edge.weight) for edge in graph.edges), default=0.0) or 1.0
    is_weighted = len({abs(edge.weight) for edge in graph.edges}) > 1
    caption = quoted(graph.caption and f" \n{graph.caption}")
    shown, joined = dict(graph.shown_as), set()
    lines = [
        "digraph knowledge {",
        f'  graph [rankdir=LR, nodesep=0.16, ranksep=0.7, pad=0.2, fontname="{FONT}"]',
        f'  graph [label={caption}, fontsize=11, fontcolor="#5f6673"]',
        f'  node [{_KET}, fontname="{FONT}", fontsize=12]',
        f'  edge [fontname="{FONT}", fontsize=10, arrowsize=0.7]',
    ]
    for node, name in names.items():
        look = [_BODY] if node.is_body else [_CENTRE] if node in graph.centres else []
        text = wrapped(node.text, 40) if node.is_body else wrapped(shown.get(node.text, node.text))
        lines.append(f"  {name} [{', '.join([f'label={quoted(text)}', *look])}]")
    for (source, relation, target, weight), is_mutual in _paired(graph.edges).items():
        colour = colours[relation.op]
        text = relation._replace(op=shortened(relation.op, 32)).caption(weight)
        look = [f'label={quoted(text)}, color="{colour}", fontcolor="{colour}"']
        if target.is_body:
            look.append(f"style=dashed, arrowhead={_ARROWHEADS[relation.arrow]}")
        elif is_weighted:
            look.append(f"penwidth={0.7 + 1.8 * (abs(weight) / heaviest):.2f}")
        # An edge back, such as an inverse, would otherwise pull the layout out of order.
        if is_back := source != target and (target, source) in joined:
            source, target = target, source
        joined.add((source, target))
        if is_mutual or is_back:
            look.append("dir=both" if is_mutual else "dir=back")
        lines.append(f"  {names[source]} -> {names[target]} [{', '.join(look)}]")
    return "\n".join([*lines, "}\n"])


def _paired(edges: Sequence[Edge]) -> dict[Edge, bool]:
    """Two edges that differ only in direction are drawn as one line with two heads."""
    is_mutual: dict[Edge, bool] = {}
    for edge in dict.fromkeys(edges):
        back = edge._replace(source=edge.target, target=edge.source)
        is_mutual[back if back in is_mutual else edge] = back in is_mutual
    return is_mutual


def _visible(text: str) -> str:
    """With every control character but the line break spelled out."""
    return _NOT_XML.sub(lambda match: f"<{ord(match[0]):02X};", harmless(text))


def shortened(text: str, columns: int) -> str:
    """One line, of at most so many columns."""
    text = _visible(text[: 4 * columns]).replace("\n", "<0A;")
    return text if fitting(text, columns) == text else fitting(text, columns - 1) + "…"


def wrapped(text: str, columns: int = 28, most_lines: int = 4) -> str:
    rest, lines = _visible(text[: 4 * columns * most_lines]), list[str]()
    while rest and len(lines) < most_lines:
        paragraph = rest.partition("\n")[0]
        line = fitting(paragraph, columns)
        if line != paragraph and (words := _UP_TO_A_BREAK.match(line)):
            line = words[0]
        lines.append(line)
        rest = rest[len(line) :].removeprefix("\n")
    return "\n".join(lines) + "…" * bool(rest)


def quoted(text: str) -> str:
    """A DOT string that Graphviz shows as this text."""
    text = _visible(text)
    if len(text) <= _PIECE:
        return f'"{text.translate(_QUOTED)}"'
    return " + ".join(quoted(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE))
