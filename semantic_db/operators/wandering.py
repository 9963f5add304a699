"""Wandering through what is known."""

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Natural
from semantic_db.evaluator.registry import operator
from semantic_db.limits import check_size
from semantic_db.values.kets import Kets, flatten


@operator("train-of-thought", on="sp")
def train_of_thought(machine: Machine, kets: Kets, steps: Natural) -> list[Kets]:
    """From a random ket of the input, follow random rules. It gives the kets on the way.

    Each step applies one of the ket's own operators and picks one ket of the answer. A dead end
    cuts the train short.

    sa: eats |owl> => |vole>
    sa: home |vole> => |meadow>
    sa: train-of-thought[5] |owl>
    |owl> . |vole> . |meadow>
    """
    check_size(steps, "this train of thought")
    train: list[Kets] = []
    while kets:
        label, coefficient = machine.random.choice(list(kets.items()))
        train.append({label: coefficient})
        if len(train) > steps or not (ops := machine.context.operators_of(label)):
            break
        kets = flatten(machine.apply_to(machine.random.choice(ops), label, coefficient))
    return train
