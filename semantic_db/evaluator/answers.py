"""Asking an operator about each of many kets: all at once if there is a plan, or else in turn."""

from collections.abc import Sequence

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.plans import answers_by_plan
from semantic_db.store import thresholds
from semantic_db.store.answers import Answers
from semantic_db.values.kets import Kets, Value, ket


def answers_of(
    machine: Machine, chain: Sequence[str], kets: Kets, is_large: bool = False
) -> Answers:
    """What a chain of operators passed by name, as it would be written, gives for each ket.

    `is_large` says that arrays are worthwhile however few the kets are.
    """

    def answer(label: str, coefficient: float) -> Value:
        value = ket(label, coefficient)
        for op in reversed(chain):
            value = machine.apply(op, value)
        return value

    is_worthwhile = len(kets) >= (1 if is_large else thresholds.MAPPED_KETS)
    planned = answers_by_plan(machine, chain, kets) if is_worthwhile else None
    return planned or Answers(" ".join(chain), kets, answer)
