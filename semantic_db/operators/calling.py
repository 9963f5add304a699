"""Operators as arguments: calling what a ket such as `|op: age>` names."""

from collections.abc import Iterator

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import function
from semantic_db.values.kets import Kets, Value, add_up, each_ket

OP_PREFIX = "op: "


def named_operators(kets: Kets) -> Iterator[tuple[str, float]]:
    """The name and coefficient of each ket that names an operator."""
    for label, coefficient in kets.items():
        if label.startswith(OP_PREFIX):
            yield label.removeprefix(OP_PREFIX), coefficient


def call_chain(machine: Machine, chain: str, value: Value) -> Value:
    """Apply an operator by name. A name with spaces, such as `pets boss`, is a chain."""
    names = [chain] if machine.context.uses_name(chain) else chain.split() or [""]
    for name in reversed(names):
        value = machine.apply(name, value)
    return value


@function("apply", reserved=True, aliases=["apply-sp"])
def apply(machine: Machine, ops: Value, value: Value) -> list[Kets]:
    """Call the operators that `ops` names on a value. Rules come before built-ins of their name.

    sa: age |Ada> => |36>
    sa: apply(|op: age> . |op: to-upper>, |Ada>)
    |36> . |ADA>
    """
    return [
        add_up(
            (label, coefficient * weight)
            for name, weight in named_operators(position)
            for label, coefficient in each_ket(call_chain(machine, name, value))
        )
        for position in ops
    ]
