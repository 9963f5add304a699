"""`WordFinder`: the search behind `sdb words` and `similar-words`."""

from typing import TYPE_CHECKING

from semantic_db import progress
from semantic_db.errors import EvaluationError
from semantic_db.search.finder import Finder
from semantic_db.search.names import nearest
from semantic_db.search.recall import Recaller
from semantic_db.values.bhattacharyya import coefficient
from semantic_db.values.kets import flatten
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT, folded

if TYPE_CHECKING:
    from semantic_db.search.patterns import Patterns

_OPS = (LEFT, RIGHT, OCCURRENCES)
_OFFERED = 5


class WordFinder(Finder):
    """Compares words by their neighbours. It offers no rare word, and never guesses at one."""

    def __init__(self, machine: Recaller) -> None:
        ops = tuple(op for op in (LEFT, RIGHT) if machine.context.count(op))
        if not ops:
            raise EvaluationError(
                f"no word has a neighbour: there are no {LEFT} or {RIGHT} rules, "
                "which load-text makes from sentences of two words or more"
            )
        super().__init__(machine, ops, "cosine", "ppmi")

    def known(self, typed: str) -> str | None:
        """The word as it was counted, if it was."""
        context = self.machine.context
        spellings = (typed, folded(typed).strip())
        return next((x for x in spellings if any(context.get(op, x) for op in _OPS)), None)

    def resolve(self, typed: str) -> str:
        if word := self.known(typed):
            return word
        context = self.machine.context
        words = context.holders(OCCURRENCES) or self.names()
        near = ", ".join(nearest(context, folded(typed), _OFFERED, words))
        offer = f"the nearest known words are {near}" if near else "no known word is near it"
        raise EvaluationError(f"unknown word {typed!r}; {offer}")

    def sides(self, word: str, other: str) -> list[float]:
        """The Bhattacharyya coefficients of two words' left counts, and of their right."""
        apply = self.machine.apply_to
        return [
            coefficient(flatten(apply(op, word)), flatten(apply(op, other))) for op in (LEFT, RIGHT)
        ]

    def _patterns(self) -> "Patterns":
        from semantic_db.search.word_patterns import WordPatterns

        context = self.machine.context

        def build() -> WordPatterns:
            with progress.task("weighing the words' neighbours"):
                return WordPatterns(context)

        return context.cached("word patterns", context.version_of(*_OPS), build)
