"""Asking what is known."""

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Op, OpOrStar, Text
from semantic_db.evaluator.registry import operator
from semantic_db.operators.calling import OP_PREFIX
from semantic_db.values.kets import EMPTY, Kets, Value


@operator("supported-ops", on="ket", reserved=True, aliases=["ops"], asks_empty=True)
def supported_ops(machine: Machine, label: str, coefficient: float) -> Kets:
    """List the operators that a ket has rules of its own for, in the order they were learned.

    sa: age |Ada> => |36>
    sa: home |Ada> => |London>
    sa: supported-ops |Ada>
    |op: age> + |op: home>
    """
    return {OP_PREFIX + op: 1.0 for op in machine.context.operators_of(label)}


@operator("rel-kets", on="sp", aliases=["relevant-kets"], asks_bare=True)
def rel_kets(machine: Machine, kets: Kets, op: OpOrStar, *more: OpOrStar) -> Kets:
    """List the kets that have a rule for every one of the operators. `*` means any rule.

    Given an input, it keeps those of the input's kets, with coefficients of at most 1. An input
    that comes out empty gives `|>`; only a written `|>` is the same as none.

    sa: age |Ada> => |36>
    sa: age |Bo> => |9>
    sa: rel-kets[age]
    |Ada> + |Bo>
    """
    context = machine.context
    ops = [each for each in (op, *more) if each != STAR]
    if "" in kets:
        return context.holders(*ops)

    def is_holder(label: str) -> bool:
        if not ops:
            return bool(context.operators_of(label))
        return all(context.get(each, label) for each in ops)

    return {label: min(c, 1.0) for label, c in kets.items() if c > 0 and is_holder(label)}


@operator("starts-with", on="sp", reserved=True, asks_bare=True)
def starts_with(machine: Machine, kets: Kets) -> Kets:
    """List the kets with a rule whose label starts with this one. With no input, list them all.

    An input that comes out empty gives `|>`; only a written `|>` is the same as none.

    sa: legs |bird: wren> => |2>
    sa: legs |bug: ant> => |6>
    sa: starts-with |bird: >
    |bird: wren>
    """
    from semantic_db.kernels.substrings import with_prefixes

    if not kets:
        return {}
    known = machine.context.holders()
    return known if "" in kets else with_prefixes(known, list(kets))


@operator("borrow-from-context", on="seq")
def borrow_from_context(machine: Machine, value: Value, name: Text, op: Op) -> Value:
    """Give what `op` says in another context. Whatever it learns on the way, it learns there.

    sa: |context> => |atlas>
    sa: capital |Chad> => |N'Djamena>
    sa: |context> => |diary>
    sa: borrow-from-context[atlas, capital] |Chad>
    |N'Djamena>
    """
    knowledge = machine.knowledge
    if name not in knowledge.contexts:
        machine.doubts.warn_of_missing_context(name)
        return EMPTY
    with knowledge.visiting(name):
        machine.doubts.note_use(op)
        return machine.apply(op, value)
