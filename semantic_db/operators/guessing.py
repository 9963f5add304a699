"""Finding the name that was meant."""

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import CountOrStar, Text
from semantic_db.evaluator.registry import operator
from semantic_db.search import names
from semantic_db.values.kets import Kets
from semantic_db.values.ordering import merged_ranking


@operator("guess-ket", on="sp", reserved=True)
def guess_ket(machine: Machine, kets: Kets, count: CountOrStar = 1) -> Kets:
    """Find the known kets whose labels are spelt most like this one. `*` gives all that are near.

    The scores for several kets are added up, and the best comes first.

    sa: born |Charles_Darwin> => |1809>
    sa: guess-ket |charles darwin>
    0.846|Charles_Darwin>
    """
    most = count if isinstance(count, int) else None
    return merged_ranking(kets, lambda label, _: names.guess(machine.context, label, most))


@operator("guess-operator", on="none")
def guess_operator(machine: Machine, name: Text, count: CountOrStar = 1) -> Kets:
    """Find the learned operators that are spelt most like `name`. `*` gives all that are near.

    sa: height |Fred> => |180>
    sa: guess-operator[hieght]
    0.6|op: height>
    """
    operators = filter(None, machine.context.operators())
    found = names.plain_guess(operators, name, count if isinstance(count, int) else None)
    return {f"op: {op}": score for op, score in found.items()}
