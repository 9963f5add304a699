"""How alike two operators are, such as two grids, holder by holder."""

from math import fsum

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import function
from semantic_db.operators.calling import first_operator, named_operators
from semantic_db.values.kets import Kets, Value, first_label, flatten
from semantic_db.values.similarity import ranking, sequence_similarity, tidy_score


def _operator_in(value: Value, caller: str) -> str:
    if (name := first_operator(value)) is None:
        raise EvaluationError(
            f"{caller} needs an operator, as |op: age>, not |{first_label(value)}>"
        )
    return name


def _score(machine: Machine, p: str, q: str) -> float:
    context = machine.context
    machine.doubts.note_use(p)
    machine.doubts.note_use(q)
    most = max(len(context.holders(p)), len(context.holders(q)), 1)
    total = fsum(
        sequence_similarity(machine.answer(p, holder, 1.0), machine.answer(q, holder, 1.0))
        for holder in context.holders(p, q)
    )
    return tidy_score(total / most)


@function("grid-simm")
def grid_simm(machine: Machine, p: Value, q: Value, *, given: Value) -> Kets:
    """Add up the `simm` of two operators' rules for each ket, over the larger number of holders.

    An input, if there is one, supplies the label.

    sa: before |1: 1> => |on>
    sa: after |1: 1> => |on>
    sa: after |1: 2> => |off>
    sa: grid-simm(|op: before>, |op: after>)
    0.5|grid-simm>
    """
    score = _score(machine, _operator_in(p, "grid-simm"), _operator_in(q, "grid-simm"))
    return {first_label(given) or "grid-simm": score}


@function("similar-grid")
def similar_grid(machine: Machine, op: Value, *, given: Value) -> Kets:
    """Rank the operators of the input by their `grid-simm` with another.

    sa: before |1: 1> => |on>
    sa: after |1: 1> => |on> + |off>
    sa: similar-grid(|op: before>) (|op: after> + |op: before>)
    |before> + 0.5|after>
    """
    p = _operator_in(op, "similar-grid")
    return ranking({q: _score(machine, p, q) for q, _ in named_operators(flatten(given))})
