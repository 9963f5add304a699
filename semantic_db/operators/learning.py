"""Changing what is known."""

from semantic_db import progress
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.plans import map_by_plan
from semantic_db.evaluator.registry import function, operator
from semantic_db.operators.calling import named_operators
from semantic_db.store import inverse
from semantic_db.values.kets import Kets, Value, flatten


@operator("find-inverse", on="none")
def find_inverse(machine: Machine, op: Op, *more: Op) -> Kets:
    """Learn `inverse-op` for each ket that an `op` rule mentions: the holders that mention it.

    sa: eats |fox> => |hen> + |vole>
    sa: eats |owl> => |vole>
    sa: find-inverse[eats]
    |find-inverse>
    sa: inverse-eats |vole>
    |fox> + |owl>
    """
    for each in (op, *more):
        inverse.find_inverse(machine.context, each)
    return {"find-inverse": 1.0}


@operator("map", on="sp")
def map_(machine: Machine, kets: Kets, op: Op, dest: Op | None = None) -> Kets:
    """For each ket, store what `op` gives as a plain rule for `dest`, or for `op` itself.

    sa: plural |*> #=> |_self> _ |s>
    sa: map[plural, many] (|cat> + |hen>)
    |map>
    sa: dump |hen>
    many |hen> => |hens>
    """
    dest = op if dest is None else dest
    if not map_by_plan(machine, op, dest, kets):
        with progress.task(f"mapping {op}", len(kets)) as task:
            for label, coefficient in kets.items():
                if label != "*":
                    machine.learn(dest, label, machine.apply_to(op, label, coefficient))
                task.advance()
    return {"map": 1.0}


@function("learn", reserved=True)
def learn(machine: Machine, ops: Value, subjects: Value, value: Value) -> Value:
    """Learn `op |subject> => value` for every operator and subject.

    sa: learn(|op: home>, |Ada> + |Bo>, |London>)
    |London>
    sa: home |Bo>
    |London>
    """
    for op, _ in named_operators(flatten(ops)):
        for label in flatten(subjects):
            machine.learn(op, label, value)
    return value
