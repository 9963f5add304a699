"""Changing what is known."""

from semantic_db import progress
from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.operator_names import is_unknown
from semantic_db.evaluator.parameters import STAR, Op, OpOrStar
from semantic_db.evaluator.registry import function, operator
from semantic_db.operators.calling import named_operators
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, LazyKets, Value, first_label, flatten


@operator("find-inverse", on="none")
def find_inverse(machine: Machine, op: Op, *more: Op) -> Kets:
    """Learn `inverse-op` for each ket that an `op` rule mentions: the holders that mention it.

    Any other ket loses its `inverse-op` rule. General and stored rules stay.

    sa: eats |fox> => |hen> + |vole>
    sa: eats |owl> => |vole>
    sa: find-inverse[eats]
    |find-inverse>
    sa: inverse-eats |vole>
    |fox> + |owl>
    """
    from semantic_db.store import inverse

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
    from semantic_db.evaluator.batches import map_by_plan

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
    return _learn_each(machine, ops, subjects, "=>", value)


@function("add-learn", reserved=True)
def add_learn(machine: Machine, ops: Value, subjects: Value, value: Value) -> Value:
    """Learn `op |subject> +=> value` for every operator and subject.

    sa: pets |Ada> => |cat>
    sa: add-learn(|op: pets>, |Ada>, |cat> + |hen>)
    |cat> + |hen>
    sa: pets |Ada>
    2|cat> + |hen>
    """
    return _learn_each(machine, ops, subjects, "+=>", value)


@function("seq-learn", reserved=True)
def seq_learn(machine: Machine, ops: Value, subjects: Value, value: Value) -> Value:
    """Learn `op |subject> .=> value` for every operator and subject.

    sa: route |Ada> => |Bath>
    sa: seq-learn(|op: route>, |Ada>, |York>)
    |York>
    sa: route |Ada>
    |Bath> . |York>
    """
    return _learn_each(machine, ops, subjects, ".=>", value)


def _learn_each(machine: Machine, ops: Value, subjects: Value, arrow: str, value: Value) -> Value:
    labels = flatten(subjects)
    for op, _ in named_operators(flatten(ops)):
        for label in labels:
            machine.learn(op, label, value, arrow)
    return value


@operator("unlearn", on="seq")
def unlearn(machine: Machine, value: Value, op: OpOrStar, *more: OpOrStar) -> Kets:
    """Forget each label's own rules for these operators, or with `*` all its rules.

    A general rule goes only if the input names its pattern, as in `unlearn[age] |*>`. With nothing
    to forget the answer is `|>`, and outside a body there is a warning.

    sa: age |Ada> => |36>
    sa: home |Ada> => |London>
    sa: unlearn[age] |Ada>
    |unlearned>
    sa: dump |Ada>
    home |Ada> => |London>
    """
    ops = [op, *more]
    return _unlearn(machine, machine.context.operators() if STAR in ops else ops, value)


@function("unlearn")
def unlearn_named(machine: Machine, ops: Value, *, given: Value) -> Kets:
    """Forget the input's own rules for the operators that `ops` names.

    sa: age |Ada> => |36>
    sa: unlearn(|op: age>) |Ada>
    |unlearned>
    sa: age |Ada>
    |>
    """
    return _unlearn(machine, [op for op, _ in named_operators(flatten(ops))], given)


def _unlearn(machine: Machine, ops: list[str], value: Value) -> Kets:
    context, doubts, kets = machine.context, machine.doubts, flatten(value)
    for op in ops:
        doubts.note_use(op)
    if kets and sum(_forget(context, op, kets) for op in ops):
        return {"unlearned": 1.0}
    # An unknown operator has had its warning.
    if not machine.is_in_body and not any(is_unknown(op, doubts.taught) for op in ops):
        if kets:
            doubts.warn_of_missing_rule("nothing was forgotten", ops, first_label((kets,)))
        else:
            doubts.warn("nothing was forgotten: the input is empty")
    return {}


def _forget(context: Context, op: str, kets: Kets) -> bool:
    if not isinstance(kets, LazyKets):
        return sum(context.remove(op, label) for label in kets) > 0
    from semantic_db.kernels.kets import as_arrays

    return context.remove_rows(op, as_arrays(context.labels, kets, intern=True).ids)


@function("rename")
def rename(machine: Machine, old: Value, new: Value) -> Kets:
    """Change a label throughout this context: in subjects, values and the kets of stored rules.

    If the new label is in use, the two become one, and coefficients that meet are added. If they
    have different rules for one operator, that is an error and nothing changes.

    sa: age |Adda> => |36>
    sa: friends |Bo> => |Adda> + |Cy>
    sa: rename(|Adda>, |Ada>)
    |renamed>
    sa: age friends |Bo>
    |36>
    sa: friends |Bo>
    |Ada> + |Cy>
    """
    if len(flatten(old)) != 1 or len(flatten(new)) != 1:
        raise EvaluationError("rename takes one ket and its new name, as in rename(|old>, |new>)")
    from semantic_db.store import renaming

    with machine.knowledge.transaction():
        renaming.rename(machine.context, first_label(old), first_label(new))
    return {"renamed": 1.0}


@operator("load-file", on="ket", reserved=True)
def load_file(machine: Machine, label: str, coefficient: float) -> Kets:
    """Learn the rules of the file that a ket names, as `load` does. It must be an ordinary file.

    sa: age |Ada> => |36>
    sa: save ages.sw
    sa: age |Ada> => |37>
    sa: load-file |ages.sw>
    |load-file>
    sa: age |Ada>
    |36>
    """
    machine.load_file(label)
    return {"load-file": 1.0}
