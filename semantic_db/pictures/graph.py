"""A graph that is small enough to look at, and how it looks."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from semantic_db.output import Output
from semantic_db.pictures.edges import ARROWHEADS, Edge, Node
from semantic_db.pictures.graphviz import FONT, render
from semantic_db.pictures.text import quoted, shortened, wrapped

_COLOURS = ("#3b6ea5", "#b5542a", "#2f7d5b", "#8a4f9e", "#8c6d1f", "#b03a64", "#217a87", "#5f6673")
_KET = 'shape=box, style="rounded,filled", fillcolor="#eef3f9", color="#8fa3ba", height=0.3'
_CENTRE = 'fillcolor="#ffd966", color="#a67c00", penwidth=2, fontsize=14'
_BODY = 'shape=note, style=filled, fillcolor="#f7f7f2", fontname="Courier,monospace", fontsize=10'


class Graph:
    EXTENSIONS = (".svg", ".png", ".dot")

    def __init__(
        self,
        edges: Sequence[Edge],
        centres: Sequence[Node] = (),
        caption: str = "",
        notes: Sequence[str] = (),
    ) -> None:
        self.edges = edges
        self.centres = centres
        # Stands under the picture, which may be passed on without its notes.
        self.caption = caption
        self.notes = notes

    def lines(self, output: Output) -> Iterator[str]:
        for source, relation, target, weight in self.edges:
            end = f"{relation.arrow} {target.text}" if target.is_body else target.text
            yield output.cell(f"{source.text} --{relation.caption(weight)}--> {end}")

    def svg(self) -> str:
        text = self.image(".svg").decode()
        return text[text.index("<svg") :]

    _repr_svg_ = svg

    def image(self, extension: str) -> bytes:
        return self.dot().encode() if extension == ".dot" else render(self.dot(), extension)

    def dot(self) -> str:
        ends = (node for edge in self.edges for node in (edge.source, edge.target))
        # Nodes are numbered, so that no label can be taken for a port or a keyword.
        names = {node: f"n{n}" for n, node in enumerate(dict.fromkeys([*self.centres, *ends]))}
        ops = dict.fromkeys(edge.relation.op for edge in self.edges)
        colours = dict(zip(ops, cycle(_COLOURS)))
        heaviest = max((abs(edge.weight) for edge in self.edges), default=0.0) or 1.0
        is_weighted = len({abs(edge.weight) for edge in self.edges}) > 1
        caption = quoted(self.caption and f" \n{self.caption}")
        joined = set()
        lines = [
            "digraph knowledge {",
            f'  graph [rankdir=LR, nodesep=0.16, ranksep=0.7, pad=0.2, fontname="{FONT}"]',
            f'  graph [label={caption}, fontsize=11, fontcolor="#5f6673"]',
            f'  node [{_KET}, fontname="{FONT}", fontsize=12]',
            f'  edge [fontname="{FONT}", fontsize=10, arrowsize=0.7]',
        ]
        for node, name in names.items():
            look = [_BODY] if node.is_body else [_CENTRE] if node in self.centres else []
            text = wrapped(node.text, 40 if node.is_body else 28)
            lines.append(f"  {name} [{', '.join([f'label={quoted(text)}', *look])}]")
        for (source, relation, target, weight), is_mutual in _paired(self.edges).items():
            colour = colours[relation.op]
            text = relation._replace(op=shortened(relation.op, 32)).caption(weight)
            look = [f'label={quoted(text)}, color="{colour}", fontcolor="{colour}"']
            if target.is_body:
                look.append(f"style=dashed, arrowhead={ARROWHEADS[relation.arrow]}")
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
