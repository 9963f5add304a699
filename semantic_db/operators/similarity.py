"""How alike two values are."""

from semantic_db.evaluator.registry import function
from semantic_db.values.kets import Kets, Value, first_label
from semantic_db.values.similarity import sequence_similarity


@function("simm", reserved=True, aliases=["ket-simm", "silent-simm", "fast-simm"])
def simm(a: Value, b: Value, *, given: Value) -> Kets:
    """Score two values from 0 to 1: the shares of their totals that they have in common.

    An input, if there is one, supplies the label.

    sa: simm(2|a> + 6|b>, 5|a> + 4|b> + |c>)
    0.65|simm>
    """
    return {first_label(given) or "simm": sequence_similarity(a, b)}
