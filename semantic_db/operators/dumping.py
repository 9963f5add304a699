"""Printing chosen rules of chosen kets, as text or as a graph."""

from collections.abc import Iterator

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR
from semantic_db.evaluator.registry import function
from semantic_db.operators.calling import call_chain, named_operators, names_in_chain
from semantic_db.store.rule_text import ROUNDED, label_lines, rule_line
from semantic_db.store.rules import Rule
from semantic_db.values.kets import Kets, Value, each_ket, flatten, ket

_INDENT = " " * 4


@function("dump", aliases=["gdump"])
def dump(machine: Machine, ops: Value, *, given: Value) -> Kets:
    """Print each ket's own rules for the operators that `ops` names, or for all with `|*>`.

    For a chain such as `|op: age boss>`, it prints the answer.

    sa: age |Ada> => |36>
    sa: home |Ada> => |London>
    sa: dump(|op: age>) |Ada>
    age |Ada> => |36>
    |dump>
    """
    machine.output.print_lines(
        line
        for label, rules in _chosen(machine, ops, given)
        for line in (*label_lines(label, rules, ROUNDED), "")
    )
    return {"dump": 1.0}


@function("recursive-dump")
def recursive_dump(machine: Machine, ops: Value, *, given: Value) -> Kets:
    """Print plain rules as `dump` does, each above the other plain rules of the kets in it.

    sa: boss |Bo> => |Ada>
    sa: age |Ada> => |36>
    sa: recursive-dump(|op: boss>) |Bo>
    boss |Bo> => |Ada>
        age |Ada> => |36>
    |recursive dump>
    """

    def indented(label: str, without: str | None = None) -> Iterator[str]:
        for op, rule in machine.context.rules_of(label):
            if op != without and isinstance(rule, tuple):
                yield _INDENT + rule_line(op, label, rule, ROUNDED)

    def lines() -> Iterator[str]:
        for label, rules in _chosen(machine, ops, given):
            for op, rule in rules:
                if isinstance(rule, tuple):
                    yield rule_line(op, label, rule, ROUNDED)
                    yield from indented(label, without=op)
                    for target in dict(each_ket(rule)):
                        yield from indented(target)

    machine.output.print_lines(lines())
    return {"recursive dump": 1.0}


@function("print-dot")
def print_dot(machine: Machine, ops: Value, *, given: Value) -> Kets:
    """Print the rules that `dump(ops)` shows, as a graph in Graphviz's DOT.

    sa: boss |Bo> => |Ada>
    sa: print-dot(|*>) |Bo>
    digraph knowledge {
      n0 -> n1 [label="boss"]
      n0 [label="Bo"]
      n1 [label="Ada"]
    }
    |dot file>
    """
    from semantic_db.pictures.dot import digraph
    from semantic_db.pictures.edges import edges_of

    edges = (
        edge
        for label, rules in _chosen(machine, ops, given)
        for op, rule in rules
        for edge in edges_of(op, label, rule)
    )
    machine.output.print_lines(digraph(edges))
    return {"dot file": 1.0}


@function("ggraph")
def ggraph(machine: Machine, ops: Value) -> None:
    """Print a note that points to `print-dot`. In version 4 this opens a window.

    sa: ggraph(|*>) |Ada>
    |>
    """
    machine.output.note("ggraph draws nothing here; print-dot prints the same graph for Graphviz")


def _chosen(
    machine: Machine, ops: Value, value: Value
) -> Iterator[tuple[str, list[tuple[str, Rule]]]]:
    """Each label that has any of the rules that `ops` asks for, with those rules."""
    asked = flatten(ops)
    names = [name for name, _ in named_operators(asked)]
    for name in names:
        names_in_chain(machine, name)

    def rule_for(name: str, label: str) -> Rule | None:
        if " " in name and not machine.context.uses_name(name):
            answer = call_chain(machine, name, ket(label))
            return answer if any(answer) else None
        return machine.context.get(name, label)

    for label in flatten(value):
        rules = dict(machine.context.rules_of(label) if STAR in asked else ())
        rules.update((name, rule) for name in names if (rule := rule_for(name, label)))
        if rules:
            yield label, list(rules.items())
