"""`Finder`: the one search behind `sdb similar`, `sdb words`, `like[op]` and `db.similar`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from semantic_db.errors import EvaluationError
from semantic_db.search.method import choose_method
from semantic_db.search.ranking import Recaller, search, without
from semantic_db.search.reasons import REASONS, reasons_from, simm_terms
from semantic_db.store.context import CONTEXT_LABEL
from semantic_db.store.prefixes import unabridged
from semantic_db.values.kets import Kets, Value, flatten
from semantic_db.values.labels import is_pattern
from semantic_db.values.similarity import MATCH_ALL, coefficient, ranking, sequence_similarity
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT, folded, words_in

if TYPE_CHECKING:
    from semantic_db.kernels.all_pairs import BestMatches
    from semantic_db.search.patterns import Patterns
    from semantic_db.search.revisions import PatternKeeper, Revision

_OFFERED_WORDS = 5
_NAMES_AT_A_TIME = 64


class Match(NamedTuple):
    """A name, its score from 0 to 1 and, if asked for, the shared kets that add most to it."""

    name: str
    score: float
    why: tuple[str, ...] = ()


class _Rules(NamedTuple):
    """An operator's rules as patterns, just as the language recalls and searches them."""

    machine: Recaller
    op: str

    def names(self) -> Kets:
        return self.machine.context.holders(self.op)

    def pattern(self, label: str) -> Kets:
        return flatten(self._value(label))

    def nearest(self, label: str, top: int | None) -> Kets:
        return search(self.machine, self.op, self._value(label), top)

    def score(self, a: str, b: str) -> float:
        return sequence_similarity(self._value(a), self._value(b))

    def terms(self, a: str, b: str) -> Kets:
        return simm_terms(self._value(a), self._value(b))

    def _value(self, label: str) -> Value:
        return self.machine.apply_to(self.op, label)


class Finder:
    """Compares names by their patterns, as the rules stand. Several `ops` are added together."""

    def __init__(
        self,
        machine: Recaller,
        ops: tuple[str, ...] | None = None,
        measure: str | None = None,
        weight: str | None = None,
        direction: str | None = None,
    ) -> None:
        self.machine = machine
        self.method = choose_method(machine.context, ops, measure, weight, direction)

    def names(self) -> Kets:
        """The names that can be answers: the holders in known order, then other links' targets."""
        return self._patterns().names()

    def pattern(self, label: str) -> Kets:
        """The label's pattern before any weighting. It is empty for an unknown label."""
        return self._patterns().pattern(label)

    def score(self, a: str, b: str) -> float:
        return self._patterns().score(a, b)

    def reasons(self, a: str, b: str) -> Kets:
        """The kets that two patterns share, each with its part of the score, largest first."""
        return reasons_from(self._patterns().terms(a, b))

    def ranking(self, label: str, top: int | None = None) -> Kets:
        """The label itself, then those that score above 0, best first. Ties are as in `names`."""
        found = self._patterns().nearest(label, top)
        if next(iter(found), None) == label or not (own := self.score(label, label)):
            return found
        return {label: own, **without(found, label, top and top - 1)}

    def all_rankings(self, top: int) -> "tuple[list[str], Iterator[BestMatches]]":
        """Some labels, and in blocks `ranking` for each name, as positions among those labels."""
        if self.method.is_self_similar and not self._has_only_rows():
            names = list(self.names())
            return names, self._one_by_one(names, top)
        index = self._keeper().whole(self.machine).index
        return index.labels.texts(index.owners), index.all_rankings(top)

    def matches(self, label: str, top: int | None = 30, why: bool = False) -> list[Match]:
        return [
            Match(name, score, self.why(label, name) if why else ())
            for name, score in self.ranking(label, top).items()
        ]

    def why(self, a: str, b: str) -> tuple[str, ...]:
        return tuple(self.reasons(a, b))[:REASONS]

    def resolve(self, typed: str) -> str:
        """The name that was meant by what somebody typed."""
        typed = unabridged(self.machine.context, typed)
        is_label = self._is_label(typed)
        # A general rule, such as that of `|*>`, would give a pattern to any misspelling.
        if (is_label or not self.method.is_self_similar) and self.pattern(typed):
            return typed
        if is_label or self._is_only_a_target(typed):
            raise EvaluationError(f"{typed!r} has no pattern to compare in {self.method.source}")
        from semantic_db.search.names import Names

        name = Names.of(self.machine.context, self.names()).resolve(typed)
        if name is None:
            raise EvaluationError(f"no name in {self.method.source} is near {typed!r}")
        return name

    def _is_label(self, text: str) -> bool:
        ops = self.machine.context.operators_of(text)
        # Every context has rules about itself, under an everyday word.
        return self.method.ops[0] in ops if text == CONTEXT_LABEL else bool(ops)

    def _is_only_a_target(self, text: str) -> bool:
        if self.method.direction != "out" or self.machine.context.labels.find(text) < 0:
            return False
        return bool(Finder(self.machine, self.method.ops, "simm", "none", "in").pattern(text))

    def _has_only_rows(self) -> bool:
        """Whether no score depends on something that only the language can do."""
        context, (op,) = self.machine.context, self.method.ops
        if context.irregular(op) or context.patterns(op) or context.function(op, 1):
            return False
        return bool(context.rows(op)) and context.labels.find(MATCH_ALL) < 0

    def _one_by_one(self, names: list[str], top: int) -> "Iterator[BestMatches]":
        import numpy as np

        from semantic_db.kernels.all_pairs import BestMatches
        from semantic_db.kernels.arrays import blocks
        from semantic_db.kernels.kets import TextLabels, rows_of

        known, positions = set(names), TextLabels()
        positions.intern_texts(names)
        for block in blocks(len(names), _NAMES_AT_A_TIME):
            # Running a stored rule may teach the operator new names, which are left out.
            rankings = [
                {x: c for x, c in self.ranking(name, top).items() if x in known}
                for name in names[block]
            ]
            yield BestMatches(np.arange(block.start, block.stop), rows_of(positions, rankings))

    def _patterns(self) -> "_Rules | Patterns | Revision":
        if self.method.is_self_similar:
            return _Rules(self.machine, self.method.ops[0])
        return self._keeper().current(self.machine)

    def _keeper(self) -> "PatternKeeper":
        from semantic_db.search.revisions import PatternKeeper

        return self.machine.context.cached(self.method, None, lambda: PatternKeeper(self.method))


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
        self.method = self.method._replace(counted_by=OCCURRENCES)

    def pattern(self, label: str) -> Kets:
        """The word's neighbours, commonest first."""
        return ranking(super().pattern(label))

    def known(self, typed: str) -> str | None:
        """The word as it was counted, if it was."""
        context = self.machine.context
        read = words_in(typed)
        spellings = (typed, folded(typed).strip(), *read * (len(read) == 1))
        ops = (*self.method.ops, OCCURRENCES)
        return next((x for x in spellings if any(context.get(op, x) for op in ops)), None)

    def resolve(self, typed: str) -> str:
        if word := self.known(typed):
            return word
        from semantic_db.search.names import Names

        context = self.machine.context
        words = Names.of(context, context.holders(OCCURRENCES) or self.names())
        near = ", ".join(words.nearest(folded(typed), _OFFERED_WORDS))
        offer = f"the nearest known words are {near}" if near else "no known word is near it"
        raise EvaluationError(f"unknown word {typed!r}; {offer}")

    def sides(self, word: str, other: str) -> list[float]:
        """The Bhattacharyya coefficients of two words' left counts, and of their right."""
        apply = self.machine.apply_to
        return [
            coefficient(flatten(apply(op, word)), flatten(apply(op, other))) for op in (LEFT, RIGHT)
        ]

    def _keeper(self) -> "PatternKeeper":
        context = self.machine.context
        for op in (*self.method.ops, OCCURRENCES):
            for entry in context.irregular(op):
                if not is_pattern(entry.label):
                    raise EvaluationError(
                        f"{op} |{entry.label}> is a stored rule or a sequence, not counts"
                    )
        keeper = super()._keeper()
        if not len(keeper.whole(self.machine).index.rows):
            raise EvaluationError(f"no word has a {LEFT} or {RIGHT} rule of its own")
        return keeper
