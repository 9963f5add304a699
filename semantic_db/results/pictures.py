"""Bar charts, and graphs of rules: an edge from a label to each ket of its value, or to a body."""

from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from semantic_db.errors import EvaluationError
from semantic_db.store.context import Context, is_bookkeeping
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.text.messages import counted
from semantic_db.values.kets import Kets
from semantic_db.values.printing import short_number

MOST_BARS = 40
Terms = tuple[tuple[str, float], ...]


class Bars(NamedTuple):
    """Rows of strokes: `width` for the largest coefficient, or else as many as each coefficient."""

    terms: Terms
    width: int | None = None

    def lengths(self) -> list[int]:
        if self.width is None:
            return [max(int(c), 0) for _, c in self.terms]
        largest = max((c for _, c in self.terms), default=0.0)
        # Rounded first, or 0.29 of 100 would fall just short of 29.
        return [int(round(c / largest * self.width, 9)) if c > 0 else 0 for _, c in self.terms]


class BarChart(NamedTuple):
    """Bars on both sides of an axis. `caption` says what is left out."""

    terms: Terms
    caption: str = ""

    @property
    def notes(self) -> tuple[str, ...]:
        return (self.caption,) if self.caption else ()

    def shares(self) -> tuple[float, list[float]]:
        """As shares of the whole span: where the axis is, and the bars' signed lengths."""
        scale = max(abs(number) for _, number in self.terms) or 1.0
        sizes = [number / scale for _, number in self.terms]
        low, high = min(0, *sizes), max(0, *sizes)
        return -low / (high - low or 1), [size / (high - low or 1) for size in sizes]


def chart_of(kets: Kets) -> BarChart:
    """The kets in their own order. Of too many, those farthest from zero."""
    if not kets:
        raise EvaluationError("there are no kets to plot")
    largest = nlargest(MOST_BARS, enumerate(kets.items()), key=lambda each: abs(each[1][1]))
    caption = f"showing the {MOST_BARS} largest of {len(kets):,} kets" * (len(kets) > MOST_BARS)
    return BarChart(tuple(term for _, term in sorted(largest)), caption)


class Node(NamedTuple):
    text: str
    # A stored rule's text is never the same node as a label that is spelt alike.
    is_body: bool = False


class Relation(NamedTuple):
    op: str
    arrow: str = "=>"
    # The target's position in a sequence, from 1. It is 0 in a superposition.
    position: int = 0

    def caption(self, weight: float) -> str:
        text = f"{self.op} #{self.position}" if self.position else self.op
        return text if weight == 1 else f"{text} ({short_number(weight)})"


class Edge(NamedTuple):
    source: Node
    relation: Relation
    target: Node
    weight: float = 1.0


class Graph(NamedTuple):
    """A graph that is small enough to look at. `notes` say what was left out or guessed."""

    edges: tuple[Edge, ...]
    centres: tuple[Node, ...] = ()
    # Stands under the picture, which may be passed on without its notes.
    caption: str = ""
    notes: tuple[str, ...] = ()
    # The labels that a picture shows as something else, such as an IRI's name.
    shown_as: tuple[tuple[str, str], ...] = ()


def edges_of(op: str, label: str, rule: Rule) -> Iterator[Edge]:
    source = Node(label)
    if is_bookkeeping(op, label):
        return
    if isinstance(rule, StoredRule):
        yield Edge(source, Relation(op, rule.arrow), Node(rule.body.text, is_body=True))
        return
    for position, kets in enumerate(rule, len(rule) > 1):
        relation = Relation(op, position=position)
        for target, weight in kets.items():
            yield Edge(source, relation, Node(target), weight)


def losses(contexts: Sequence[Context], ops: Collection[str] | None) -> list[str]:
    """Notes on what a graph of these rules cannot show."""
    names = [name for each in contexts for name, _ in each.functions]
    notes = []
    if functions := sum(ops is None or name in ops for name in names):
        notes.append(f"the graph leaves out {counted(functions, 'function rule')}")
    filled = sum(bool(each.changed_since(0)) for each in contexts)
    if filled > 1:
        notes.append(f"the graph merges {filled} contexts")
    return notes
