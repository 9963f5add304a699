"""Operators as arguments: calling what a ket such as `|op: age>` names."""

from collections.abc import Iterator, Sequence

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.operator_names import OP_PREFIXES
from semantic_db.evaluator.registry import REGISTRY, Form, function, operator
from semantic_db.values.builder import add_at_seam
from semantic_db.values.kets import (
    EMPTY,
    Kets,
    Value,
    add_up,
    each_ket,
    sequence,
    slice_kets,
    splice,
)

OP_PREFIX = OP_PREFIXES[0]


def named_operators(kets: Kets) -> Iterator[tuple[str, float]]:
    """The name and coefficient of each ket that names an operator."""
    for label, coefficient in kets.items():
        if label.startswith(OP_PREFIXES):
            yield label.partition(" ")[2], coefficient


def first_operator(value: Value) -> str | None:
    """The operator that the first ket of the first position names, if it names one."""
    for name, _ in named_operators(slice_kets(value[0], 0, 1) if value else {}):
        return name
    return None


def call_each(machine: Machine, ops: Kets, value: Value) -> Value:
    """Call each operator on a value, and join the answers with `+`."""
    return add_at_seam(call_chain(machine, name, value) for name, _ in named_operators(ops))


def call_chain(machine: Machine, chain: str, value: Value) -> Value:
    """Apply an operator by name. A name with spaces, such as `pets boss`, is a chain."""
    return call_on(machine, chain, [value])


def call_on(machine: Machine, chain: str, values: Sequence[Value]) -> Value:
    """The same for any number of values. Several are the arguments of the chain's last name."""
    *outer, last = names_in_chain(machine, chain, is_called=len(values) != 1)
    value = machine.apply(last, values[0]) if len(values) == 1 else machine.call(last, values)
    for name in reversed(outer):
        value = machine.apply(name, value)
    return value


def names_in_chain(machine: Machine, chain: str, is_called: bool = False) -> list[str]:
    """The operators of a chain that is about to be used. If `is_called`, the last is a function."""
    context = machine.context
    is_one_name = context.uses_name(chain) or (" " in chain and context.has_had_rules(chain))
    names = [chain] if is_one_name else chain.split() or [""]
    for name in names[:-1] if is_called else names:
        machine.doubts.note_use(name)
    return names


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


@function("sapply")
def sapply(machine: Machine, ops: Value, value: Value) -> Value:
    """Like `apply`, but a sequence stays a sequence, and the operators' coefficients are ignored.

    sa: sapply(|op: ssplit> . 3|op: to-upper>, |ox>)
    |o> . |x> . |OX>
    """
    return splice(call_each(machine, position, value) for position in ops)


def _zipped(machine: Machine, ops: Value, value: Value) -> Iterator[Value]:
    for position, kets in zip(ops, value, strict=False):
        if (name := first_operator((position,))) is not None:
            yield call_chain(machine, name, sequence([kets]))


@function("op-zip", reserved=True)
def op_zip(machine: Machine, ops: Value, value: Value) -> list[Kets]:
    """Call the first operator on the first position, the second on the second, and so on.

    An empty answer adds no position.

    sa: op-zip(|op: to-upper> . |op: how-many>, |tea> . |jam> + |bun>)
    |TEA> . |number: 2>
    """
    return [kets for answer in _zipped(machine, ops, value) for kets in answer]


@function("op-zip")
def op_zip_input(machine: Machine, ops: Value, *, given: Value) -> Value:
    """Call each operator on the matching position of the input. An empty answer keeps its place.

    sa: op-zip(|op: age> . |op: to-upper>) (|tea> . |jam>)
    |> . |JAM>
    """
    return splice(_zipped(machine, ops, given))


@operator("compile", on="seq")
def compile_(machine: Machine, value: Value) -> Value:
    """Read a sequence as a call: the function, its input, and then one position for each argument.

    The answer is empty if there is no such function.

    sa: compile (|op: srange> . |> . |1> . |3>)
    |1> . |2> . |3>
    """
    name = first_operator(value)
    if name is None or len(value) < 3:
        return EMPTY
    if not _is_callable(machine, name, len(value) - 2):
        machine.doubts.note_use(name)
        return EMPTY
    given, *arguments = (sequence([kets]) for kets in value[1:])
    return machine.call(name, arguments, given)


def _is_callable(machine: Machine, name: str, arity: int) -> bool:
    context = machine.context
    if REGISTRY.find(name, Form.CALL, arity) or context.function(name, arity) is not None:
        return True
    return arity == 1 and (context.count(name) > 0 or machine.builtin_step(name) is not None)
