"""What the answers of one operator for many kets share, and what they do not."""

from typing import TYPE_CHECKING

from semantic_db.evaluator.answers import answers_by_position, answers_of, survey
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.registry import operator
from semantic_db.values.builder import add_by_position
from semantic_db.values.kets import Kets, Value, above_zero

if TYPE_CHECKING:
    from semantic_db.kernels.answers import Answers


@operator("common", "intn", on="sp")
def common(machine: Machine, kets: Kets, op: Op) -> Value:
    """Keep the labels that `op` gives for every ket, each with its smallest coefficient.

    sa: eats |fox> => |hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: common[eats] (|fox> + |owl>)
    2|vole>
    """
    return tuple(answers.common() for answers in answers_by_position(machine, op, kets))


@operator("union", on="sp")
def union(machine: Machine, kets: Kets, op: Op) -> Value:
    """Keep the labels that `op` gives for any ket, each with its largest coefficient.

    sa: eats |fox> => |hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: union[eats] (|fox> + |owl>)
    |hen> + 3|vole> + |moth>
    """
    return tuple(answers.union() for answers in answers_by_position(machine, op, kets))


@operator("op-union", on="sp")
def op_union(machine: Machine, kets: Kets, op: Op) -> list[Kets]:
    """The same as `union[op]`, keeping only the coefficients above 0.

    sa: eats |fox> => 0|hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: op-union[eats] (|fox> + |owl>)
    3|vole> + |moth>
    """
    return [above_zero(position) for position in union(machine, kets, op)]


@operator("op-sum", on="sp")
def op_sum(machine: Machine, kets: Kets, op: Op) -> list[Kets]:
    """Add up what `op` gives for each ket, keeping only the coefficients above 0.

    sa: eats |fox> => 0|hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: op-sum[eats] (|fox> + |owl>)
    5|vole> + |moth>
    """
    context = machine.context
    # Ket rules are added up by recall itself, which is quick for a large operator.
    if kets and context.count(op) and context.function(op, 1) is None:
        total = machine.apply(op, (kets,))
    else:
        total = add_by_position(machine.apply_to(op, *term) for term in kets.items())
    return [above_zero(position) for position in total]


@operator("inverse", on="sp")
def inverse(machine: Machine, kets: Kets, op: Op) -> Kets:
    """List the known kets for which `op` gives this label. Nothing is learned.

    Unlike with `find-inverse`, stored and general rules count.

    sa: eats |fox> => |hen> + 3|vole>
    sa: eats |owl> #=> |vole>
    sa: inverse[eats] |vole>
    |fox> + |owl>
    """
    if not kets:
        return {}
    context = machine.context
    kinds = survey(context, op)

    def ask() -> "Answers":
        return answers_of(
            machine, [op], context.holders() if kinds.is_general else context.holders(op)
        )

    if kinds.is_general or not kinds.is_fixed:
        return ask().mentioning(kets)
    return context.cached(("inverse", op), context.version_of(op), ask).mentioning(kets)


@operator("find-unique", on="none")
def find_unique(machine: Machine, op: Op, *more: Op) -> Kets:
    """Learn `unique-op` for each ket with an `op` rule: what no other such ket's answer has.

    sa: eats |fox> => |hen> + 3|vole>
    sa: eats |owl> => 2|vole> + |moth>
    sa: find-unique[eats]
    |find-unique>
    sa: unique-eats |owl>
    |moth>
    """
    for each in (op, *more):
        context = machine.context
        holders = context.holders(each)
        unique = answers_of(machine, [each], holders).unique()
        context.put_rows(f"unique-{each}", holders.ids, unique)
    return {"find-unique": 1.0}
