"""Rules as edges: one from each label to each ket of its value, or to a stored rule's text."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from semantic_db.pictures.text import short_number
from semantic_db.store.context import CONTEXT_LABEL, Context, is_bookkeeping
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.text.plurals import counted

ARROWHEADS = {"#=>": "box", "!=>": "tee"}


class Node(NamedTuple):
    text: str
    # A stored rule's text is never the same node as a label that is spelt alike.
    is_body: bool = False


class Relation(NamedTuple):
    op: str
    arrow: str = "=>"
    # The target's place in a sequence, from 1. It is 0 in a superposition.
    place: int = 0

    def caption(self, weight: float) -> str:
        text = f"{self.op} #{self.place}" if self.place else self.op
        return text if weight == 1 else f"{text} ({short_number(weight)})"


class Edge(NamedTuple):
    source: Node
    relation: Relation
    target: Node
    weight: float = 1.0


def edges_of(op: str, label: str, rule: Rule) -> Iterator[Edge]:
    source = Node(label)
    if is_bookkeeping(op, label):
        return
    if isinstance(rule, StoredRule):
        yield Edge(source, Relation(op, rule.arrow), Node(rule.body.text, is_body=True))
        return
    for place, kets in enumerate(rule, len(rule) > 1):
        relation = Relation(op, place=place)
        for target, weight in kets.items():
            yield Edge(source, relation, Node(target), weight)


def losses(contexts: Sequence[Context], ops: Collection[str] | None) -> list[str]:
    """Notes on what a graph of these rules cannot show."""
    names = [name for each in contexts for name, _ in each.functions]
    notes = []
    if functions := sum(ops is None or name in ops for name in names):
        notes.append(f"the graph leaves out {counted(functions, 'function rule')}")
    filled = sum(each.rule_count() > bool(each.get("previous", CONTEXT_LABEL)) for each in contexts)
    if filled > 1:
        notes.append(f"the graph merges {filled} contexts")
    return notes
