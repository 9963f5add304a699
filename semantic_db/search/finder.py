"""`Finder`: the one search behind `sdb similar`, `sdb words`, `like[op]` and `db.similar`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from semantic_db.errors import EvaluationError
from semantic_db.search.details import Details
from semantic_db.search.method import WIKIVEC, Method
from semantic_db.search.ranking import Recaller, search, without
from semantic_db.search.reasons import REASONS, reasons_from, simm_terms, unhashed
from semantic_db.search.resolving import Pool, resolve
from semantic_db.search.sides import FIRST_SIDE, Name
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.text.messages import clipped, listed
from semantic_db.values.kets import Kets, Value, add_up, flatten
from semantic_db.values.labels import is_pattern
from semantic_db.values.similarity import MATCH_ALL, coefficient, ranking, sequence_similarity
from semantic_db.values.words import (
    DOCUMENT_WORDS,
    LEFT,
    OCCURRENCES,
    RIGHT,
    folded,
    word_counts,
    words_in,
)

if TYPE_CHECKING:
    from semantic_db.kernels.all_pairs import BestMatches
    from semantic_db.kernels.arrays import Bools, Spread
    from semantic_db.kernels.kets import ArrayKets
    from semantic_db.search.patterns import Patterns
    from semantic_db.search.revisions import PatternKeeper, Revision
    from semantic_db.search.themed import Themed

_OFFERED_WORDS = 5


class _Rules(NamedTuple):
    """An operator's rules as patterns, just as the language recalls and searches them."""

    machine: Recaller
    op: str

    def names(self) -> Kets:
        return self.machine.context.holders(self.op)

    def placed(self, label: str) -> Name | None:
        # A general rule, such as that of `|*>`, would give a pattern to any misspelling.
        is_known = _has_rules(self.machine.context, (self.op,), label)
        return Name(label) if is_known and self.pattern(label) else None

    def pattern(self, label: str) -> Kets:
        return flatten(self._value(label))

    def nearest(self, label: str, top: int | None) -> Kets:
        return search(self.machine, self.op, self._value(label), top)

    def score(self, a: str, b: str) -> float:
        return sequence_similarity(self._value(a), self._value(b))

    def terms(self, a: str, b: str, most: int | None = None) -> Kets:
        return simm_terms(self._value(a), self._value(b))

    def _value(self, label: str) -> Value:
        return self.machine.apply_to(self.op, label)


class Finder:
    """Compares names by their patterns, as the rules stand.

    Where a method takes `allowed`, that marks by label number the names that may be answers.
    """

    def __init__(self, machine: Recaller, method: Method) -> None:
        self.machine, self.method = machine, method
        # With the context and its version, since one question asks for them several times.
        self._themed: tuple[Context, int, Themed] | None = None

    def names(self) -> Kets:
        """The names that can be answers: the holders in known order, then other links' targets."""
        return self._patterns().names()

    def placed(self, label: str) -> Name | None:
        """The label on its side, if it has a pattern."""
        return self._patterns().placed(label)

    def pattern(self, label: str) -> Kets:
        """The label's pattern before any weighting. It is empty for an unknown label."""
        return self._patterns().pattern(label)

    def theme_count(self) -> int:
        """It is less than the method asks for if the patterns hold fewer."""
        return self.themed().count if self.method.themes else 0

    def score(self, a: str, b: str) -> float:
        return self._patterns().score(a, b)

    def reasons(self, a: str, b: str) -> Kets:
        """The kets that two patterns share, each with its part of the score, largest first."""
        return reasons_from(self._patterns().terms(a, b))

    def why(self, labels: Sequence[str], match: str) -> tuple[str, ...]:
        """The few reasons that count most for a match of these labels, for a person to read."""
        # Only a few need be spelt out, though an in-link and an out-link may read alike.
        patterns, most = self._patterns(), None if labels[1:] else 2 * REASONS
        reasons = tuple(reasons_from(*(patterns.terms(x, match, most) for x in labels)))[:REASONS]
        if self.method.ops == (WIKIVEC,):
            return unhashed(
                self.machine.context, WIKIVEC, match if labels[1:] else labels[0], reasons
            )
        return reasons

    def ranking(self, label: str, top: int | None = None, allowed: "Bools | None" = None) -> Kets:
        """The label itself, then those that score above 0, best first. Ties are as in `names`."""
        if allowed is None:
            found = self._patterns().nearest(label, top)
        elif self.method.themes:
            found = self.themed().nearest(label, top, allowed)
        else:
            found = self._passing(self._patterns().nearest(label, None), allowed, top)
        return self._with_itself(label, found, top, allowed)

    def every_ranking(
        self, top: int | None, side: str | None, allowed: "Bools | None", spread: "Spread | None"
    ) -> Iterator[tuple[Name, Kets]]:
        """`ranking` for each name of a side; or with None, for each label on its first side."""
        placed = (self.placed(x if side is None else Name.on(side, x)) for x in self.names())
        if top and self._is_indexed():
            yield from self._keeper().whole(self.machine).every_ranking(top, side, allowed, spread)
        elif self.method.themes:
            names = [name for name in placed if name is not None]
            found = self.themed().nearest_to_each(names, top, allowed, spread)
            for name, kets in zip(names, found, strict=True):
                yield name, self._with_itself(name, kets, top, allowed)
        else:
            yield from ((x, self.ranking(x, top, allowed)) for x in placed if x is not None)

    def all_rankings(
        self, top: int, spread: "Spread | None"
    ) -> "tuple[list[str], Iterator[BestMatches]] | None":
        """`every_ranking` as arrays, if it can be: some labels, and blocks of positions in them."""
        if self.method.sides or not self._is_indexed():
            return None
        index = self._keeper().whole(self.machine).index
        return index.labels.texts(index.owners), index.all_rankings(top, None, spread)

    def can_spread(self) -> bool:
        """Whether `every_ranking` needs only arrays, and no interpreter."""
        return bool(self.method.themes) or self._is_indexed()

    def more_like(
        self, labels: Sequence[str], top: int | None, allowed: "Bools | None" = None
    ) -> Kets:
        """The other names, by their mean score with some labels that have a pattern."""
        from semantic_db.search.patterns import mean_ranking

        wanted = top and top + len(labels)
        if self.method.themes:
            found = self.themed().nearest_to_all(labels, wanted, allowed)
        else:
            rankings = (self._patterns().nearest(label, None) for label in labels)
            found = mean_ranking(self.machine.context.labels, rankings, self.names())
        others = self._passing(found, allowed, wanted).without(dict.fromkeys(labels, 1.0))
        return self._passing(others, None, top)

    def on_one_side(self, labels: Sequence[str]) -> list[Name]:
        """Labels that have a pattern. If one is not on the first side, the others follow it."""
        names = [x if isinstance(x, Name) else self.placed(x) or Name(x) for x in labels]
        side = max(name.side for name in names)
        moved = (self.placed(Name.on(side, x)) if x.side < side else x for x in names)
        placed = [name for name in moved if name is not None]
        if len(placed) < len(names) or len({x.side for x in names} - {FIRST_SIDE}) > 1:
            raise not_of_one_kind(names)
        return placed

    def query(self, text: str) -> "tuple[Patterns, ArrayKets, list[str]]":
        """The documents, free text as a pattern to compare with them, and its words that none has.

        A word may lack its accents, or be part of one such as `l'école`.
        """
        from semantic_db.search.names import Names

        if not self.method.is_for_documents:
            raise EvaluationError(
                f"free text can be compared only with documents, by their {DOCUMENT_WORDS} rules; "
                "read a folder, or name a table's column with --text (text=)"
            )
        documents = self.themed() if self.method.themes else self._keeper().whole(self.machine)
        context = self.machine.context
        words = Names.objects(context, DOCUMENT_WORDS)
        counts = word_counts(text)
        meant = {word: words.meant(word) for word in counts}
        known = add_up((x, float(counts[word])) for word, x in meant.items() if x is not None)
        if not (query := documents.query_of(known)):
            raise EvaluationError(f"no document has any word of {clipped(text)!r}")
        return documents, query, [word for word, x in meant.items() if x is None]

    def resolve(self, typed: str, details: Details | None = None, may_guess: bool = False) -> Name:
        """The name that was meant by what somebody typed."""
        context, method = self.machine.context, self.method
        refusal = f"has no pattern to compare in {method.source}"
        if method.is_for_documents:
            refusal = "has no words to compare"

        def others() -> Kets:
            return context.holders().without({CONTEXT_LABEL: 1.0})

        def size(name: Name) -> int:
            return len(self.pattern(name))

        own = self.names, self.placed, size, self._is_known
        pool = Pool(context, method, "name", *own, refusal, others)
        return resolve(pool, typed, details, may_guess)

    def themed(self) -> "Themed":
        context = self.machine.context
        if self._themed is None or self._themed[:2] != (context, context.version):
            from semantic_db.search.themed import Themed

            self._themed = context, context.version, Themed.of(self.machine, self.method)
        return self._themed[2]

    def _with_itself(
        self, label: str, found: Kets, top: int | None, allowed: "Bools | None"
    ) -> Kets:
        if next(iter(found), None) == label or not (own := self.score(label, label)):
            return found
        if allowed is not None and not self._passing({label: own}, allowed, None):
            return found
        return {str(label): own, **without(found, label, top and top - 1)}

    def _passing(self, ranked: Kets, allowed: "Bools | None", top: int | None) -> "ArrayKets":
        from semantic_db.search.patterns import passing

        return passing(self.machine.context.labels, ranked, allowed, top)

    def _is_known(self, text: str) -> bool:
        context, method = self.machine.context, self.method
        if _has_rules(context, method.ops, text):
            return True
        if method.direction != "out" or context.labels.find(text) < 0:
            return False
        return bool(Finder(self.machine, Method(method.ops, "simm", "none", "in")).pattern(text))

    def _is_indexed(self) -> bool:
        """Whether one index gives every score, and none needs what only the language can do."""
        if not self.method.is_self_similar:
            return not self.method.themes
        context, (op,) = self.machine.context, self.method.ops
        if context.irregular(op) or context.patterns(op) or context.function(op, 1):
            return False
        return bool(context.rows(op)) and context.labels.find(MATCH_ALL) < 0

    def _patterns(self) -> "_Rules | Patterns | Revision":
        if self.method.themes:
            return self.themed()
        if self.method.is_self_similar:
            return _Rules(self.machine, self.method.ops[0])
        return self._keeper().current(self.machine)

    def _keeper(self) -> "PatternKeeper":
        from semantic_db.search.revisions import PatternKeeper

        return self.machine.context.cached(self.method, None, lambda: PatternKeeper(self.method))


def not_of_one_kind(names: Sequence[str]) -> EvaluationError:
    return EvaluationError(f"{listed(names)} are not all of one kind, so cannot be compared")


def _has_rules(context: Context, searched: Sequence[str], label: str) -> bool:
    ops = context.operators_of(label)
    # Every context has rules about itself, under an everyday word.
    return searched[0] in ops if label == CONTEXT_LABEL else bool(ops)


class WordFinder(Finder):
    """Compares words by their neighbours. It offers no rare word, and never guesses at one."""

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

    def resolve(self, typed: str, details: Details | None = None, may_guess: bool = False) -> Name:
        if word := self.known(typed):
            return Name(word)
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

    def themed(self) -> "Themed":
        self._check_counts()
        return super().themed()

    def _keeper(self) -> "PatternKeeper":
        self._check_counts()
        keeper = super()._keeper()
        if not len(keeper.whole(self.machine).index.rows):
            raise EvaluationError(f"no word has a {LEFT} or {RIGHT} rule of its own")
        return keeper

    def _check_counts(self) -> None:
        for op in (*self.method.ops, OCCURRENCES):
            for entry in self.machine.context.irregular(op):
                if not is_pattern(entry.label):
                    raise EvaluationError(
                        f"{op} |{entry.label}> is a stored rule or a sequence, not counts"
                    )
