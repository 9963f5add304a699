"""Operators as arguments: calling what a ket such as `|op: age>` names."""

from collections.abc import Iterator, Sequence

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import function
from semantic_db.values.kets import Kets, Value, add_up, each_ket, sequence, slice_kets

OP_PREFIX = "op: "
_PREFIXES = (OP_PREFIX, "ops: ")


def named_operators(kets: Kets) -> Iterator[tuple[str, float]]:
    """The name and coefficient of each ket that names an operator."""
    for label, coefficient in kets.items():
        if label.startswith(_PREFIXES):
            yield label.partition(" ")[2], coefficient


def call_chain(machine: Machine, chain: str, value: Value) -> Value:
    """Apply an operator by name. A name with spaces, such as `pets boss`, is a chain."""
    return call_on(machine, chain, [value])


def call_on(machine: Machine, chain: str, values: Sequence[Value]) -> Value:
    """The same for any number of values. Several are the arguments of the chain's last name."""
    *outer, last = [chain] if machine.context.uses_name(chain) else chain.split() or [""]
    value = machine.apply(last, values[0]) if len(values) == 1 else machine.call(last, values)
    for name in reversed(outer):
        value = machine.apply(name, value)
    return value


@function("apply", reserved=True, aliases=["apply-sp"])
def apply(machine: Machine, ops: Value, value: Value) -> list[Kets]:
    """Call the operators that `ops` names on a value. Rules come before built-ins of their name.

    `|op: f g>` and `|ops: f g>` name the chain `f g`.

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


@function("op-zip", reserved=True)
def op_zip(machine: Machine, ops: Value, value: Value) -> list[Kets]:
    """Call the first operator on the first position, the second on the second, and so on.

    An empty answer adds no position.

    sa: op-zip(|op: to-upper> . |op: how-many>, |tea> . |jam> + |bun>)
    |TEA> . |number: 2>
    """
    return [
        answer
        for position, kets in zip(ops, value, strict=False)
        for name, _ in named_operators(slice_kets(position, 0, 1))
        for answer in call_chain(machine, name, sequence([kets]))
    ]
