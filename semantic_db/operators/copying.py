"""Copying rules to other kets and to other names."""

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.registry import function, operator
from semantic_db.store.rules import StoredRule
from semantic_db.syntax.parser import is_operator_name
from semantic_db.values.kets import Kets, Value, flatten, scale


@function("clone", reserved=True)
def clone(machine: Machine, originals: Value, copies: Value) -> Kets:
    """Give each of the copies every rule of the originals, replacing rules of the same name.

    Plain rules are multiplied by the original's coefficient. Stored rules are copied unevaluated.

    sa: needs |scone> => 2|flour> + |milk>
    sa: clone(3|scone>, |loaf>)
    |clone>
    sa: needs |loaf>
    6|flour> + 3|milk>
    """
    labels = flatten(copies)
    for original, coefficient in flatten(originals).items():
        for op, rule in machine.context.rules_of(original):
            copy = rule if isinstance(rule, StoredRule) else scale(rule, coefficient)
            for label in labels:
                machine.learn(op, label, copy)
    return {"clone": 1.0}


@operator("copy", on="seq")
def copy_(machine: Machine, value: Value, op: Op, dest: Op) -> Kets:
    """Give each label its own `op` rule, unevaluated, under the name `dest` as well.

    The number in the result counts the labels, whether or not they had such a rule.

    sa: home |Ada> => |London>
    sa: copy[home, born] (|Ada> + |Bo>)
    |Copied 2 rules.>
    sa: born |Ada>
    |London>
    """
    labels = flatten(value)
    rules = {label: rule for label in labels if (rule := machine.context.get(op, label))}
    if any(isinstance(rule, StoredRule) for rule in rules.values()):
        check_stored_name(dest)
    for label, rule in rules.items():
        machine.learn(dest, label, rule)
    return {f"Copied {len(labels)} rules.": 1.0}


def check_stored_name(op: str) -> None:
    if not is_operator_name(op):
        raise EvaluationError(
            f"a stored rule for {op!r} could not be saved, because that is not an operator's name"
        )
