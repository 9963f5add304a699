"""Searching an operator's rules for those most like a pattern."""

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Op
from semantic_db.evaluator.registry import operator
from semantic_db.store.rules import StoredRule
from semantic_db.store.search import rank_holders, without
from semantic_db.values.builder import add_by_position
from semantic_db.values.kets import Kets, Value, flatten


def search(machine: Machine, op: str, pattern: Value, top: int | None = None) -> Kets:
    """The holders of `op`, ranked by the `simm` of their rules with the pattern."""

    def evaluate(holder: str, rule: StoredRule) -> Value:
        return machine.answer(op, holder, 1.0)

    return rank_holders(machine.context, op, pattern, evaluate, top)


@operator("similar-input", on="seq")
def similar_input(machine: Machine, pattern: Value, op: Op, *, top: int | None) -> Kets:
    """Rank the holders of `op` by how like the input their rules are.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: similar-input[likes] (|tea> + |jam>)
    |Ada> + 0.333|Bo>
    """
    return search(machine, op, pattern, top)


@operator("self-similar", on="sp")
def self_similar(
    machine: Machine, kets: Kets, op: Op, searched: Op | None = None, *, top: int | None
) -> Kets:
    """Rank the holders of `op`, or of a second operator, by how like a ket's `op` rule theirs is.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: self-similar[likes] |Bo>
    |Bo> + 0.333|Ada>
    """
    return _like_each(machine, kets, op, searched, top, leave_out_self=False)


@operator("similar", on="sp")
def similar(
    machine: Machine, kets: Kets, op: Op, searched: Op | None = None, *, top: int | None
) -> Kets:
    """The same as `self-similar`, with each ket left out of its own answer.

    sa: likes |Ada> => |tea> + |jam>
    sa: likes |Bo> => |tea> + |figs> + |rice>
    sa: similar[likes] |Bo>
    0.333|Ada>
    """
    return _like_each(machine, kets, op, searched, top, leave_out_self=True)


def _like_each(
    machine: Machine,
    kets: Kets,
    op: str,
    searched: str | None,
    top: int | None,
    leave_out_self: bool,
) -> Kets:
    # Several rankings are added up, and then any ket of any of them may count.
    top = top if len(kets) == 1 else None

    def rank(label: str, coefficient: float) -> Kets:
        pattern = machine.apply_to(op, label, coefficient)
        wanted = top and top + leave_out_self
        found = search(machine, op if searched is None else searched, pattern, wanted)
        return without(found, label, top) if leave_out_self else found

    if len(kets) == 1:
        return rank(*next(iter(kets.items())))
    return flatten(add_by_position((rank(*term),) for term in kets.items()))
