"""Pictures of knowledge and of values.

`graph_of(...)` gives a `Graph`, and `BarChart(kets)` a chart. Each is a `Displayable` for
`Output.show`, and has:

    svg()              the SVG text, which `_repr_svg_` gives too
    image(extension)   the bytes of a file, for one of its `EXTENSIONS`
    notes              what was left out or guessed, for the caller to pass on

A graph's SVG and any PNG need Graphviz, and without it raise a `SemanticDBError`.
"""

from collections.abc import Collection, Sequence

from semantic_db.pictures.bars import BarChart
from semantic_db.pictures.graph import Graph
from semantic_db.store.context import Context

__all__ = ["BarChart", "Graph", "graph_of"]


def graph_of(
    contexts: Context | Sequence[Context],
    ops: Collection[str] | None = None,
    around: str | Sequence[str] | None = None,
    depth: int = 1,
    limit: int | None = None,
) -> Graph:
    """The rules of `ops`, or of every operator, cut down to what can be read or to `limit` kets.

    `around` keeps what is within `depth` steps, either way, of some labels. A single one may be
    a name as somebody typed it.
    """
    from semantic_db.pictures.choosing import choose

    several = [contexts] if isinstance(contexts, Context) else contexts
    return choose(several, ops, [around] if isinstance(around, str) else around, depth, limit)
