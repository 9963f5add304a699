"""Finding the name that was meant."""

from collections import Counter

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import CountOrStar
from semantic_db.evaluator.registry import operator
from semantic_db.values.kets import Kets
from semantic_db.values.similarity import ranking, scorer, tidy_score


def _letter_ngrams(name: str) -> Kets:
    text = name.lower().removeprefix("text: ")
    return Counter(text[at : at + n] for n in (1, 2, 3) for at in range(len(text) - n + 1))


@operator("guess-ket", on="ket", reserved=True)
def guess_ket(machine: Machine, label: str, coefficient: float, count: CountOrStar = 1) -> Kets:
    """Find the known kets whose labels are spelt most like this one. `*` gives all that are near.

    sa: born |Charles_Darwin> => |1809>
    sa: guess-ket |charles darwin>
    0.846|Charles_Darwin>
    """
    score = scorer(_letter_ngrams(label))
    scores = {
        name: tidy_score(score(_letter_ngrams(name))) for name in machine.context.known_kets()
    }
    return ranking(scores, count if isinstance(count, int) else None)
