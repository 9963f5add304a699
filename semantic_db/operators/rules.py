"""Asking what is known, and learning, copying and forgetting rules."""

from semantic_db import progress
from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.operator_names import is_unknown
from semantic_db.evaluator.parameters import STAR, Op, OpOrStar, Text
from semantic_db.evaluator.registry import function, operator
from semantic_db.store.context import Context
from semantic_db.store.rules import StoredRule
from semantic_db.syntax.parser import is_operator_name
from semantic_db.text.messages import closest, did_you_mean
from semantic_db.values.kets import (
    EMPTY,
    Kets,
    LazyKets,
    Value,
    first_label,
    flatten,
    named_operators,
    scale,
)
from semantic_db.values.labels import OP_PREFIX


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
    from semantic_db.kernels.kets import with_prefixes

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
        near = closest(name, knowledge.contexts)
        machine.warnings.warn(f"there is no context {name}{did_you_mean(near)}")
        return EMPTY
    with knowledge.visiting(name):
        machine.warnings.note_use(op)
        return machine.apply(op, value)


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
    dest = op if dest is None else dest
    # As in a recall, one ket needs no plan.
    if len(kets) > 1:
        from semantic_db.evaluator.plans import map_by_plan

        if map_by_plan(machine, op, dest, kets):
            return {"map": 1.0}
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
    context, warnings, kets = machine.context, machine.warnings, flatten(value)
    for op in ops:
        warnings.note_use(op)
    if len(kets) > 1 and not (machine.is_in_body or isinstance(kets, LazyKets)):
        missing = [label for label in kets if not any(context.get(op, label) for op in ops)]
        if len(missing) < len(kets):
            for label in filter(warnings.is_written, missing):
                warnings.warn_of_missing_rule("not all was forgotten", ops, label)
    if kets and sum(_forget(context, op, kets) for op in ops):
        return {"unlearned": 1.0}
    # An unknown operator has had its warning.
    if not machine.is_in_body and not any(is_unknown(op, warnings.taught) for op in ops):
        if kets:
            warnings.warn_of_missing_rule("nothing was forgotten", ops, first_label((kets,)))
        else:
            warnings.warn("nothing was forgotten: the input is empty")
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

    In a loaded file or a rule from one, the name starts at that file's folder and stays in it.

    sa: age |Ada> => |36>
    sa: save ages.sw
    sa: age |Ada> => |37>
    sa: load-file |ages.sw>
    |load-file>
    sa: age |Ada>
    |36>
    """
    machine.load_file(label, machine.folder)
    return {"load-file": 1.0}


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
