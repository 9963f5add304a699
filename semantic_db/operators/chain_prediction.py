"""Predicting what comes next in stored chains of patterns."""

from collections.abc import Iterable

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural
from semantic_db.evaluator.registry import function, operator
from semantic_db.operators._chains import (
    name_of,
    nodes_after,
    nodes_of,
    print_ket,
    print_walk,
    then,
    walk,
)
from semantic_db.values.kets import EMPTY, Kets, Value, add_up, ket


@operator("next", on="ket")
def next_(machine: Machine, label: str, coefficient: float, gap: Natural) -> Kets:
    """Find symbols such as `|a . b>` in the chains of `follow-sequence`, and give what follows.

    Up to `gap` other symbols may lie between two of them. It prints the rest of each chain found.

    sa: encode |do> => |1>
    sa: encode |re> => |2>
    sa: pattern |node 1> => |1: 4>
    sa: then |node 1> => |2: 7>
    sa: next[0] |do>
    |re>
    |re>
    """
    first, *rest = (ket(symbol.strip()) for symbol in label.split("."))
    nodes = nodes_of(machine, first)
    for symbol in rest:
        reached = nodes_after(machine, nodes, gap + 1)
        nodes = [node for node in nodes_of(machine, symbol) if node in reached]
    for node in nodes:
        print_ket(machine, " . ".join(walk(machine, then(machine, node))))
    return _sum(_following(machine, nodes))


@function("predict-whats-next")
def predict_whats_next(
    machine: Machine, first: Value, second: Value = EMPTY, third: Value = EMPTY
) -> Kets | None:
    """Find these symbols one after another in the chains of `follow-sequence`.

    If they occur once, it prints the rest of that chain. Otherwise it prints the symbol that
    follows each occurrence, and gives their sum.

    sa: encode |do> => |1>
    sa: encode |re> => |2>
    sa: pattern |node 1> => |1: 4>
    sa: then |node 1> => |2: 7>
    sa: predict-whats-next(|do>)
    |re>
    |end of sequence>
    """
    nodes = _last_nodes(machine, first, [second, third], steps=1)
    if len(nodes) == 1:
        return print_walk(machine, then(machine, nodes[0]))
    names = _following(machine, nodes)
    for name in names:
        print_ket(machine, name)
    return _sum(names)


@function("predict-whats-next-skip")
def predict_whats_next_skip(
    machine: Machine, first: Value, second: Value, third: Value = EMPTY, fourth: Value = EMPTY
) -> Kets:
    """Give what follows these symbols in stored chains, with up to two others between each pair.

    sa: encode |do> => |1>
    sa: encode |re> => |2>
    sa: encode |mi> => |3>
    sa: pattern |node 1> => |1: 4>
    sa: then |node 1> => |2: 7>
    sa: pattern |node 2> => |2: 7>
    sa: then |node 2> => |3: 0>
    sa: predict-whats-next-skip(|do>, |re>)
    |mi>
    """
    return _sum(_following(machine, _last_nodes(machine, first, [second, third, fourth], steps=3)))


def _last_nodes(machine: Machine, first: Value, rest: list[Value], steps: int) -> list[str]:
    """Where the last symbol stands, when each is at most `steps` on from the one before."""
    while rest and not rest[-1]:
        rest = rest[:-1]
    nodes = nodes_of(machine, first)
    for symbol in rest:
        wanted = set(nodes_of(machine, symbol))
        nodes = [node for node in nodes_after(machine, nodes, steps) if node in wanted]
    return nodes


def _following(machine: Machine, nodes: Iterable[str]) -> list[str]:
    return [name_of(machine, then(machine, node)) for node in nodes]


def _sum(names: Iterable[str]) -> Kets:
    return add_up((name, 1.0) for name in names)
