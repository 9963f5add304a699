"""Asking an operator about each of many kets."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from semantic_db import progress
from semantic_db.evaluator.machine import Machine
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets, LazyKets, Value, flatten, ket

if TYPE_CHECKING:
    from semantic_db.kernels.kets import Answers


def answers_of(machine: Machine, chain: Sequence[str], kets: Kets) -> "Answers":
    """What a chain of operators passed by name, as it would be written, gives for each ket.

    An answer that is a sequence is flattened.
    """
    from semantic_db.evaluator.plans import gathered, planned_answers

    return planned_answers(machine, chain, kets) or gathered(
        machine.context, kets, list(map(flatten, _one_by_one(machine, chain, kets)))
    )


def answers_by_position(machine: Machine, op: str, kets: Kets) -> Iterator["Answers"]:
    """The first positions of the answers, then their second positions, and so on."""
    from semantic_db.evaluator.plans import gathered, planned_answers

    if planned := planned_answers(machine, [op], kets):
        yield planned
        return
    values = list(_one_by_one(machine, [op], kets))
    for at in range(max(map(len, values), default=0)):
        yield gathered(machine.context, kets, [x[at] if at < len(x) else {} for x in values])


def _one_by_one(machine: Machine, chain: Sequence[str], kets: Kets) -> Iterator[Value]:
    with progress.task(f"applying {' '.join(chain)}", len(kets)) as task:
        for label, coefficient in kets.items():
            yield machine.apply_chain(chain, ket(label, coefficient))
            task.advance()


def holding(context: Context, kets: Kets, op: str) -> Kets:
    """The kets that have their own rule for `op`."""
    if isinstance(kets, LazyKets):
        return kets.within(context.holders(op))
    return {label: c for label, c in kets.items() if context.get(op, label)}


class Survey(NamedTuple):
    """What kinds of rule an operator has, for built-ins that take a short cut with plain ones."""

    # Its answers are those of plain rules, so they change only when its own rules do.
    is_fixed: bool
    # It may answer for kets that have no rule of their own.
    is_general: bool
    # It is fixed, and every coefficient is above 0, so that nothing can cancel.
    is_positive: bool


def survey(context: Context, op: str) -> Survey:
    if not context.count(op) or context.function(op, 1) is not None:
        return Survey(is_fixed=False, is_general=True, is_positive=False)

    def build() -> Survey:
        others, rows = context.irregular(op), context.rows(op).rows
        values = [entry.rule for entry in others if isinstance(entry.rule, tuple)]
        is_fixed = len(values) == len(others)
        is_positive = rows.are_positive() and all(
            c > 0 for value in values for kets in value for c in kets.values()
        )
        return Survey(is_fixed, bool(context.patterns(op)), is_fixed and is_positive)

    return context.cached(("survey", op), context.version_of(op), build)
