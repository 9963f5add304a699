"""What `db.search()` gives: the questions of `sdb similar` and `sdb words`, answered as results."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, TypeVar

from semantic_db import progress
from semantic_db.results.rankings import (
    Comparison,
    Correlation,
    Ranking,
    Rankings,
    WordPair,
    WordPairs,
)
from semantic_db.search import Finder, WordFinder
from semantic_db.values.similarity import distance

Result = TypeVar("Result")


class Search:
    """Compares the names of one database, with fixed settings and the rules as they stand."""

    def __init__(self, finder: Finder, transact: Callable[[str, Callable[[], Any]], Any]) -> None:
        """`transact` works in the database's turn and a transaction, as a stored rule may learn."""
        self.method = finder.method
        self._finder = finder
        self._transact = transact

    def resolve(self, typed: str) -> str:
        """The name that was meant by what somebody typed."""
        return self._ask(lambda: self._finder.resolve(typed))

    def complete(self, prefix: str, limit: int) -> list[str]:
        from semantic_db.search.names import Names

        finder = self._finder
        return self._ask(
            lambda: Names.of(finder.machine.context, finder.names()).completions(prefix, limit)
        )

    def rank(
        self, typed: str, top: int | None, why: bool, name: str | None = None, brief: bool = False
    ) -> Ranking:
        """What is most like `name`, or else `typed`. A `brief` answer leaves out its pattern."""
        finder, method = self._finder, self.method

        def work() -> Ranking:
            taken = name or finder.resolve(typed)
            matches = tuple(finder.matches(taken, top, why))
            pattern = None if brief else finder.pattern(taken)
            return Ranking(typed, taken, matches, why, method.source, method.scoring, pattern)

        return self._ask(work, f"similar {typed}")

    def rank_all(self, top: int, why: bool, take: Callable[[Iterator[Rankings]], object]) -> None:
        """Hand `take` every name's ranking. A block is worked out when it is asked for."""
        with closing(self._blocks(top, why)) as blocks:
            self._ask(lambda: take(blocks))

    def _blocks(self, top: int, why: bool) -> Generator[Rankings, None, None]:
        import numpy as np

        with progress.task("comparing every name") as task:
            labels, answers = self._finder.all_rankings(top)
            task.total, texts = len(labels), np.array(labels, object)
            for queries, rows in answers:
                matches, reasons = texts[rows.ids].tolist(), None
                if why:
                    reasons = list(
                        map(self._finder.why, texts[queries.repeat(rows.lengths())], matches)
                    )
                names, scores = texts[queries].tolist(), rows.weights().tolist()
                yield Rankings(names, rows.offsets.tolist(), matches, scores, reasons)
                task.advance(len(queries))

    def _ask(self, work: Callable[[], Result], description: str = "similar") -> Result:
        answer: Result = self._transact(description, work)
        return answer


class WordSearch(Search):
    """Compares words by their neighbours."""

    _finder: WordFinder

    def compare(self, typed: str, other_typed: str, why: bool) -> Comparison:
        finder = self._finder

        def work() -> Comparison:
            word, other = finder.resolve(typed), finder.resolve(other_typed)
            score, (left, right) = finder.score(word, other), finder.sides(word, other)
            reasons = finder.why(word, other) if why else None
            apart = distance(left, right)
            return Comparison(word, other, score, self.method.scoring, apart, left, right, reasons)

        return self._ask(work)

    def score_pairs(
        self, pairs: Iterable[tuple[str, str, float | None]], why: bool
    ) -> tuple[WordPairs, Correlation]:
        """Score the pairs of known words, and say how the scores follow any ratings."""
        from semantic_db.kernels.measures import spearman

        finder = self._finder

        def work() -> tuple[WordPairs, Correlation]:
            scored, scores, ratings = [], [], []
            for word, other, rating in pairs:
                if (a := finder.known(word)) and (b := finder.known(other)):
                    score = finder.score(a, b)
                    scored.append(WordPair(a, b, score, finder.why(a, b) if why else None))
                    if rating is not None:
                        scores.append(score)
                        ratings.append(rating)
            return WordPairs(tuple(scored)), Correlation(spearman(scores, ratings), len(ratings))

        return self._ask(work)
