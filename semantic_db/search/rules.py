"""An operator's rules searched as the language does it, special cases of `simm` included."""

from collections import defaultdict

from semantic_db.search.ranking import Evaluate, rank_holders
from semantic_db.search.recall import Recaller
from semantic_db.values.kets import Kets, Value, flatten
from semantic_db.values.similarity import sequence_similarity, shares


def evaluator(machine: Recaller, op: str) -> Evaluate:
    """How a search runs a stored rule: for its holder, at coefficient 1."""
    return lambda holder, rule: machine.answer(op, holder, 1.0)


def search(machine: Recaller, op: str, pattern: Value, top: int | None = None) -> Kets:
    """The holders of `op`, ranked by the `simm` of their rules with the pattern."""
    return rank_holders(machine.context, op, pattern, evaluator(machine, op), top)


class RulePatterns:
    def __init__(self, machine: Recaller, op: str) -> None:
        self._machine = machine
        self._op = op

    def names(self) -> Kets:
        return self._machine.context.holders(self._op)

    def pattern(self, label: str) -> Kets:
        return flatten(self._value(label))

    def nearest(self, label: str, top: int | None) -> Kets:
        return search(self._machine, self._op, self._value(label), top)

    def score(self, a: str, b: str) -> float:
        return sequence_similarity(self._value(a), self._value(b))

    def terms(self, a: str, b: str) -> Kets:
        first, second = self._value(a), self._value(b)
        terms: defaultdict[str, float] = defaultdict(float)
        for own, other in zip(first, second, strict=False):
            theirs = shares(other)
            shared = {x: min(c, theirs[x]) for x, c in shares(own).items() if x in theirs}
            # The special cases change a position's score, which its terms must still add up to.
            factor = sequence_similarity((own,), (other,)) / (sum(shared.values()) or 1)
            for label, term in shared.items():
                terms[label] += term * factor / max(len(first), len(second))
        return terms

    def _value(self, label: str) -> Value:
        return self._machine.apply_to(self._op, label)
