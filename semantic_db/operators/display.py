"""Printing values, bar charts and chosen rules."""

from collections.abc import Iterator

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Count, Text
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import check_size
from semantic_db.operators.control import call_chain, names_in_chain
from semantic_db.output import Output
from semantic_db.results.dot import plain_dot
from semantic_db.results.pictures import Bars, chart_of, edges_of
from semantic_db.store.rule_text import ROUNDED, label_lines, rule_line
from semantic_db.store.rules import Rule
from semantic_db.values.kets import (
    EMPTY,
    Kets,
    Value,
    each_ket,
    first_label,
    flatten,
    ket,
    named_operators,
)
from semantic_db.values.labels import natural_key
from semantic_db.values.numbers import short_coefficient
from semantic_db.values.printing import show

_INDENT = " " * 4


@operator("print", on="ket", reserved=True, aliases=["gmessage"], asks_empty=True)
def print_(machine: Machine, label: str, coefficient: float) -> Kets:
    """Print each label on a line of its own.

    sa: print |hello>
    hello
    |hello>
    """
    machine.output.print(label)
    return {label: 1.0}


@operator("shout", on="ket", reserved=True, asks_empty=True)
def shout(machine: Machine, label: str, coefficient: float) -> Kets:
    """Print each label in upper case.

    sa: shout |land ahoy>
    LAND AHOY
    |LAND AHOY>
    """
    return print_(machine, label.upper(), coefficient)


@operator("sprint", on="seq")
def sprint(machine: Machine, value: Value, before: Text = "", after: Text = "") -> Value:
    """Print the whole input on one line, between two texts if given, and pass it on.

    sa: sprint["order: "] (2|tea> . |jam>)
    order: 2|tea> . |jam>
    2|tea> . |jam>
    """
    machine.output.print(before + machine.output.cell(show(value)) + after)
    return value


@function("sprint")
def sprint_between(machine: Machine, before: Value, after: Value = EMPTY, *, given: Value) -> Value:
    """Do as `sprint[before, after]` does, with the texts taken from first labels.

    sa: sprint(|we need >, |!>) 2|tea>
    we need 2|tea>!
    2|tea>
    """
    return sprint(machine, given, first_label(before), first_label(after))


@operator("long-display", on="seq", reserved=True)
def long_display(machine: Machine, value: Value) -> Value:
    """Print each position on a line of its own, counting from 0, and pass the input on.

    sa: long-display (|tea> + 2|jam> . |rice>)
    seq |0> => |tea> + 2|jam>
    seq |1> => |rice>
    |tea> + 2|jam> . |rice>
    """
    machine.output.print_lines(
        f"seq |{index}> => {show((kets,))}" for index, kets in enumerate(value or ({},))
    )
    return value


@operator("sp-as-list", on="sp")
def sp_as_list(machine: Machine, kets: Kets) -> Kets:
    """Print the coefficients as a list, in the order of `ket-sort`, and pass the input on.

    sa: sp-as-list (0.5|y> + 3|x>)
    [3, 0.5]
    0.5|y> + 3|x>
    """
    terms = sorted(kets.items(), key=lambda term: natural_key(term[0]))
    machine.output.print(f"[{', '.join(short_coefficient(c) for _, c in terms)}]")
    return kets


@operator("bar-chart", on="sp")
def bar_chart(machine: Machine, kets: Kets, width: Count) -> Kets:
    """Print a bar for each coefficient. The largest is `width` long.

    sa: bar-chart[8] (|tea> + 4|coffee> + 3|milk>)
    ----------
    tea    : ||
    coffee : ||||||||
    milk   : ||||||
    ----------
    |bar chart>
    """
    _show_bars(machine.output, Bars(tuple(kets.items()), width))
    return {"bar chart": 1.0}


@operator("sorted-bar-chart", on="sp")
def sorted_bar_chart(machine: Machine, kets: Kets, width: Count) -> Kets:
    """Print a `bar-chart` with the highest first.

    sa: sorted-bar-chart[8] (|tea> + 4|coffee>)
    ----------
    coffee : ||||||||
    tea    : ||
    ----------
    |bar chart>
    """
    return bar_chart(machine, dict(sorted(kets.items(), key=lambda term: -term[1])), width)


@operator("raw-bar-chart", on="sp")
def raw_bar_chart(machine: Machine, kets: Kets) -> Kets:
    """Print a bar as long as each coefficient, rounded down.

    sa: raw-bar-chart (2.5|tea> + 4|coffee>)
    ----------
    tea    : ||
    coffee : ||||
    ----------
    |raw bar chart>
    """
    _show_bars(machine.output, Bars(tuple(kets.items())))
    return {"raw bar chart": 1.0}


@operator("plot", on="sp")
def plot(machine: Machine, kets: Kets) -> Kets:
    """Show a bar chart: as text, or in a notebook as a picture. `save-plot` writes it to a file.

    sa: plot (2|tea> + 4|coffee> - |milk>)
    tea      2       │████████████
    coffee   4       │████████████████████████
    milk    -1 ██████│
    |plot>
    """
    if not kets:
        return {}
    chart = chart_of(kets)
    machine.output.show(chart)
    for note in chart.notes:
        machine.output.note(note)
    return {"plot": 1.0}


def _show_bars(output: Output, bars: Bars) -> None:
    check_size(sum(bars.lengths()), "this chart")
    if bars.terms:
        output.show(bars)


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
    edges = (
        edge
        for label, rules in _chosen(machine, ops, given)
        for op, rule in rules
        for edge in edges_of(op, label, rule)
    )
    machine.output.print_lines(plain_dot(edges))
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
