"""`Finder`: the one search behind `sdb similar`, `sdb words`, `like[op]` and `db.similar`."""

from typing import TYPE_CHECKING, NamedTuple

from semantic_db.errors import EvaluationError
from semantic_db.search.method import choose_method
from semantic_db.search.ranking import without
from semantic_db.search.recall import Recaller
from semantic_db.search.rules import RulePatterns
from semantic_db.store.context import CONTEXT_LABEL
from semantic_db.values.kets import Kets
from semantic_db.values.numbers import fixed_form
from semantic_db.values.similarity import ranking, tidy_score

if TYPE_CHECKING:
    from semantic_db.search.patterns import Patterns

# How many shared kets a match gives as its reasons.
REASONS = 5


class Match(NamedTuple):
    """A name, its score from 0 to 1 and, if asked for, the shared kets that add most to it."""

    name: str
    score: float
    why: tuple[str, ...] = ()


class Matches(list[Match]):
    """A list of matches, best first, which a notebook shows as a table."""

    def _repr_html_(self) -> str:
        from semantic_db.values.markup import html_table

        width = 4 if any(match.why for match in self) else 3
        rows = (
            (str(rank), name, fixed_form(score, 3), ", ".join(why))[:width]
            for rank, (name, score, why) in enumerate(self, 1)
        )
        headings, numeric = ("rank", "name", "score", "why"), (True, False, True, False)
        return html_table(headings[:width], rows, len(self), numeric[:width])


class Finder:
    """Compares names by their patterns, always as the rules now stand.

    Several `ops` mean their rules added together. A pattern that totals less than `min_total`
    is not offered as an answer, but still counts in the weights and can be asked about.
    """

    def __init__(
        self,
        machine: Recaller,
        ops: tuple[str, ...] | None = None,
        measure: str | None = None,
        weight: str | None = None,
        direction: str | None = None,
        min_total: float = 0.0,
    ) -> None:
        self.machine = machine
        self.method = choose_method(machine.context, ops, measure, weight, direction, min_total)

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
        terms = self._patterns().terms(a, b)
        return ranking({label: tidy_score(term) for label, term in terms.items()})

    def ranking(self, label: str, top: int | None = None) -> Kets:
        """The label itself, then those that score above 0, best first. Ties are as in `names`."""
        found = self._patterns().nearest(label, top)
        if next(iter(found), None) == label or not (own := self.score(label, label)):
            return found
        return {label: own, **without(found, label, top and top - 1)}

    def matches(self, label: str, top: int | None = 30, why: bool = False) -> list[Match]:
        return [
            Match(name, score, self.why(label, name) if why else ())
            for name, score in self.ranking(label, top).items()
        ]

    def why(self, a: str, b: str) -> tuple[str, ...]:
        return tuple(self.reasons(a, b))[:REASONS]

    def resolve(self, typed: str) -> str:
        """The name that was meant by what somebody typed."""
        is_label = self._is_label(typed)
        # A general rule, such as that of `|*>`, would give a pattern to any misspelling.
        if (is_label or not self.method.is_self_similar) and self.pattern(typed):
            return typed
        if is_label or self._is_only_a_target(typed):
            raise EvaluationError(f"{typed!r} has no pattern to compare in {self.method.source}")
        from semantic_db.search.names import resolve

        name = resolve(self.machine.context, typed, self.names())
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

    def _patterns(self) -> "RulePatterns | Patterns":
        if self.method.is_self_similar:
            return RulePatterns(self.machine, self.method.ops[0])
        from semantic_db.search.patterns import patterns_for

        return patterns_for(self.machine, self.method)
