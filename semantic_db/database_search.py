"""What `db.search()` and its like give: the questions of `sdb similar`, `words`, `analogy` and
`recommend`, answered as results.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from semantic_db import progress
from semantic_db.errors import EvaluationError
from semantic_db.results.rankings import (
    Block,
    Columns,
    Comparison,
    Correlation,
    DetailedMatch,
    Match,
    Ranking,
    RankingList,
    Rankings,
    WordPair,
    WordPairs,
)
from semantic_db.search import Finder, WordFinder
from semantic_db.search.details import Details
from semantic_db.search.finder import not_of_one_kind
from semantic_db.search.method import Method
from semantic_db.search.ranking import Recaller, without
from semantic_db.search.reasons import REASONS, reasons_from
from semantic_db.search.resolving import Pool, resolve
from semantic_db.search.sides import FIRST_SIDE, Name, may_have_sides
from semantic_db.values.kets import Kets, add_up
from semantic_db.values.similarity import distance

if TYPE_CHECKING:
    from semantic_db.kernels.all_pairs import BestMatches
    from semantic_db.kernels.arrays import Bools, Spread
    from semantic_db.search.recommending import Recommender

Result = TypeVar("Result")
# Works in the database's turn and a transaction, as a stored rule may learn.
Transact = Callable[[str, Callable[[], Any]], Any]
# Is handed many answers. A block is worked out when it is asked for.
Take = Callable[[Iterator[Block]], object]

_RANKINGS_IN_A_BLOCK = 256


class Asking(NamedTuple):
    """How to answer: with which details, how many matches, and whether with their reasons."""

    transact: Transact
    details: Details
    top: int | None = 30
    why: bool = False
    # Whether a name may be taken for one that is spelt alike. Whoever allows that must say so.
    may_guess: bool = False


class Tally(NamedTuple):
    """Of some analogies: how many were right, and had an answer to check; and the unknown names."""

    right: int
    checked: int
    unknown: list[str]


class Answerer(ABC):
    """Answers questions with fixed settings, and the rules as they stand."""

    def __init__(self, method: Method, asking: Asking) -> None:
        self.method, self._asking, self._details = method, asking, asking.details
        self.columns = Columns(
            asking.why, self._details.gives_titles(method), self._details.columns
        )

    def theme_count(self) -> int:
        """Finds the themes, if the method has any."""
        return self._ask(self._theme_count)

    def describe(self) -> str:
        return self._ask(lambda: f"{self.method.source}, by {self._scoring()}")

    @abstractmethod
    def _theme_count(self) -> int: ...

    def _scoring(self) -> str:
        return self.method.scoring(self._theme_count())

    def _allowed(self, side: str) -> "Bools | None":
        return self._details.allowed(self.method, side)

    def _titled(self, name: str) -> str:
        return str(self._details.titled(self.method, name))

    def _ranking(
        self,
        typed: Sequence[str],
        names: Sequence[Name],
        found: Kets,
        side: str,
        why: Callable[[str], Iterable[str]],
        form: Callable[[list[str]], str] = " + ".join,
    ) -> Ranking:
        """`form` makes one text of the names, and `why` gives a match's reasons."""
        if self._asking.why or self._details:
            matches = tuple(self._match(Name.on(side, x), c, why) for x, c in found.items())
        else:
            matches = tuple(map(Match, found.keys(), found.values()))
        titles, is_guess = list(map(self._titled, names)), any(name.is_guess for name in names)
        query, source = form(list(map(str, typed or titles))), self.method.source
        heading = query, form(titles), matches, self.columns, source, self._scoring()
        return Ranking(*heading, side=side, is_guess=is_guess, label=str(names[0]) if names else "")

    def _match(self, name: Name, score: float, why: Callable[[str], Iterable[str]]) -> Match:
        found = islice(why(name), REASONS) if self._asking.why else ()
        reasons = tuple(self._details.titled(self.method, reason) for reason in found)
        if not self._details:
            return Match(str(name), score, reasons)
        match = DetailedMatch(self._titled(name), score, reasons)
        return match.with_details(str(name), self._details.shown(self.method, name))

    def _stream(self, blocks: Generator[Block, None, None], take: Take) -> None:
        with closing(blocks):
            self._ask(lambda: take(blocks))

    def _ask(self, work: Callable[[], Result], description: str = "similar") -> Result:
        answer: Result = self._asking.transact(description, work)
        return answer


def _in_blocks(description: str, count: int, rankings: Iterator[Ranking]) -> Iterator[Block]:
    with progress.task(description, count) as task:
        while block := list(islice(rankings, _RANKINGS_IN_A_BLOCK)):
            yield RankingList(block)
            task.advance(len(block))


class Search(Answerer):
    """Compares the names of one database. A `Name` that it is given is taken as it is."""

    def __init__(self, finder: Finder, asking: Asking) -> None:
        super().__init__(finder.method, asking)
        self._finder = finder

    def resolve(self, typed: str) -> str:
        """The name that was meant by what somebody typed."""
        return self._ask(lambda: self._resolve(typed))

    def knows(self, label: str) -> bool:
        return self._ask(lambda: self._finder.placed(label) is not None)

    def may_have_sides(self) -> bool:
        """Whether it takes numbers in two columns for the same things, though nothing said so."""
        context, (op, *others) = self._finder.machine.context, self.method.ops
        is_joined = self.method.direction == "both" and not (others or self.method.sides)
        return is_joined and self._ask(lambda: may_have_sides(context, op))

    def can_spread(self) -> bool:
        return self._ask(self._finder.can_spread)

    def complete(self, prefix: str, limit: int) -> list[str]:
        from semantic_db.search.names import Names

        def work() -> list[str]:
            context, names = self._finder.machine.context, self._finder.names()
            every = self._details.titles() or [Names.of(context, names)]
            return [name for own in every for name in own.completions(prefix, limit)]

        return self._ask(work)

    def rank(
        self, typed: Sequence[str], with_pattern: bool = False, others_only: bool = False
    ) -> Ranking:
        """What is most like one name, which comes first; or like several, which are left out."""
        finder, top = self._finder, self._asking.top

        def work() -> Ranking:
            if len({name.side for name in typed if isinstance(name, Name)}) > 1:
                raise not_of_one_kind(list(map(self._titled, typed)))
            names = finder.on_one_side(list(map(self._resolve, typed)))
            distinct, side = list(dict.fromkeys(names)), names[0].side
            if len(names) > 1:
                found = finder.more_like(distinct, top, self._allowed(side))
            elif others_only:
                found = finder.ranking(names[0], top and top + 1, self._allowed(side))
                found = without(found, names[0], top)
            else:
                found = finder.ranking(names[0], top, self._allowed(side))
            said = [self._titled(x) if isinstance(x, Name) else x for x in typed]
            ranking = self._ranking(said, names, found, side, partial(finder.why, distinct))
            if not with_pattern or len(names) > 1:
                return ranking
            pattern = finder.pattern(names[0])
            if self._details.is_titled:
                pattern = add_up((self._titled(x), c) for x, c in pattern.items())
            return ranking._replace(pattern=pattern)

        return self._ask(work, f"similar {typed[0]}")

    def rank_text(self, text: str) -> Ranking:
        """The documents most like some free text."""

        def work() -> Ranking:
            documents, query, unknown = self._finder.query(text)
            found = documents.answering(query, self._asking.top, self._allowed(FIRST_SIDE))

            def why(name: str) -> Kets:
                return reasons_from(documents.query_terms(query, name))

            ranking = self._ranking([], [], found, FIRST_SIDE, why)
            return ranking._replace(query=text, name=text, role="query", unknown=tuple(unknown))

        return self._ask(work)

    def rank_all(
        self, take: Take, chosen_side: str | None = None, spread: "Spread | None" = None
    ) -> None:
        """Every name's ranking, or one side's: that which is chosen, or which details describe.

        `spread` does the search elsewhere, if `can_spread`.
        """

        def blocks() -> Generator[Block, None, None]:
            finder, top = self._finder, self._asking.top
            if top and self.columns == Columns() and not self._details:
                with progress.task("comparing every name") as task:
                    if every := finder.all_rankings(top, spread):
                        yield from _as_columns(*every, task)
                        return
            side = self._details.side(self.method) if chosen_side is None else chosen_side
            allowed = self._allowed(side or FIRST_SIDE)
            rankings = (
                self._ranking([], [name], kets, name.side, partial(finder.why, [name]))
                for name, kets in finder.every_ranking(top, side, allowed, spread)
            )
            yield from _in_blocks("comparing every name", len(finder.names()), rankings)

        self._stream(blocks(), take)

    def analogy(self, typed: Sequence[str]) -> Ranking:
        """The answers to "A is to B as C is to what?". The method must have themes."""
        return self._ask(lambda: self._analogy(typed, list(map(self._resolve, typed))))

    def analogies(self, questions: Sequence[Sequence[str]], take: Take) -> Tally:
        """Each question is A, B, C and perhaps the answer. With an unknown name it gets none."""
        checks: list[bool] = []
        meant: dict[str, Name | None] = {}

        def known(typed: str) -> Name | None:
            if typed not in meant:
                try:
                    meant[typed] = self._finder.resolve(typed, self._details)
                except EvaluationError:
                    meant[typed] = None
            return meant[typed]

        def answer(question: Sequence[str]) -> Ranking:
            names = [name for name in map(known, question[:3]) if name is not None]
            if len(names) < 3:
                return Ranking(text := _as_analogy(list(question[:3])), text, (), self.columns)
            ranking = self._analogy(question[:3], names)
            if len(question) > 3 and (expected := known(question[3])) is not None:
                checks.append([match.label for match in ranking.matches[:1]] == [expected])
            return ranking

        def blocks() -> Generator[Block, None, None]:
            yield from _in_blocks("answering the questions", len(questions), map(answer, questions))

        self._stream(blocks(), take)
        return Tally(sum(checks), len(checks), [x for x, name in meant.items() if name is None])

    def _analogy(self, typed: Sequence[str], names: list[Name]) -> Ranking:
        side = names[1].side
        found = self._finder.themed().analogous(names, self._asking.top, self._allowed(side))
        why = partial(self._finder.why, [name for name in names[1:] if name.side == side])
        return self._ranking(typed, names, found, side, why, _as_analogy)._replace(role="question")

    def _theme_count(self) -> int:
        return self._finder.theme_count()

    def _resolve(self, typed: str) -> Name:
        if isinstance(typed, Name):
            if (name := self._finder.placed(typed)) is None:
                cause = f"has no pattern to compare in {self.method.operators}"
                raise EvaluationError(f"{self._titled(typed)!r} {cause}")
            return name
        return self._finder.resolve(typed, self._details, self._asking.may_guess)


def _as_analogy(names: list[str]) -> str:
    return "{} : {} :: {} : ?".format(*names)


def _as_columns(
    labels: list[str], answers: "Iterator[BestMatches]", task: progress.Task
) -> Iterator[Rankings]:
    import numpy as np

    task.total, texts = len(labels), np.array(labels, object)
    for queries, rows in answers:
        names, matches = texts[queries].tolist(), texts[rows.ids].tolist()
        yield Rankings(names, rows.offsets.tolist(), matches, rows.weights().tolist())
        task.advance(len(queries))


class WordSearch(Search):
    """Compares words by their neighbours."""

    _finder: WordFinder

    def compare(self, typed: str, other_typed: str) -> Comparison:
        finder, why = self._finder, self._asking.why

        def work() -> Comparison:
            word, other = str(finder.resolve(typed)), str(finder.resolve(other_typed))
            score, (left, right) = finder.score(word, other), finder.sides(word, other)
            reasons = finder.why([word], other) if why else None
            apart = distance(left, right)
            return Comparison(word, other, score, self._scoring(), apart, left, right, reasons)

        return self._ask(work)

    def score_pairs(
        self, pairs: Iterable[tuple[str, str, float | None]]
    ) -> tuple[WordPairs, Correlation]:
        """Score the pairs of known words, and say how the scores follow any ratings."""
        from semantic_db.kernels.measures import spearman

        finder, why = self._finder, self._asking.why

        def work() -> tuple[WordPairs, Correlation]:
            scored, scores, ratings = [], [], []
            for word, other, rating in pairs:
                if (a := finder.known(word)) and (b := finder.known(other)):
                    score = finder.score(a, b)
                    scored.append(WordPair(a, b, score, finder.why([a], b) if why else None))
                    if rating is not None:
                        scores.append(score)
                        ratings.append(rating)
            return WordPairs(tuple(scored)), Correlation(spearman(scores, ratings), len(ratings))

        return self._ask(work)


class Recommendations(Answerer):
    """Recommends items to a user, or to whoever likes some others."""

    def __init__(self, machine: Recaller, method: Method, asking: Asking) -> None:
        super().__init__(method, asking)
        self._machine = machine

    def rank(
        self, typed: Sequence[str], user: str | None = None, ratings: Sequence[float] | None = None
    ) -> Ranking:
        """With no `ratings`, an item counts as the user's best. All of those are left out."""

        def work() -> Ranking:
            recommender = self._recommender()
            items = [self._resolve(recommender.items(), x, self._asking.may_guess) for x in typed]
            # Somebody with a like name is somebody else.
            users = [] if user is None else [self._resolve(recommender.users(), user, False)]
            basket = dict(recommender.ratings_of(users[0])) if users else {}
            best = max(map(abs, basket.values()), default=0) or 1.0
            basket.update(zip(items, ratings or [best] * len(items), strict=True))
            (found,) = recommender.rankings([basket], self._asking.top, self._items_allowed())
            said = list(typed) if user is None else [user, *typed]
            ranking = self._answer(said, users + items, basket, found)
            return ranking._replace(role="likes" if user is None else "user")

        return self._ask(work, "recommend")

    def rank_either(self, names: Sequence[Name]) -> Ranking:
        """For these items, but for the first of them that is only a user, which is the user."""
        is_item = self._ask(
            lambda: [self._recommender().items().placed(self._own(x)) is not None for x in names]
        )
        at = is_item.index(False) if False in is_item else len(names)
        return self.rank([*names[:at], *names[at + 1 :]], names[at] if at < len(names) else None)

    def rank_all(self, take: Take, spread: "Spread | None" = None) -> None:
        """For every user."""

        def blocks() -> Generator[Block, None, None]:
            recommender = self._recommender()
            users = [Name.on(recommender.user_side, x) for x in recommender.users().names()]
            baskets = map(recommender.ratings_of, users)
            found = recommender.rankings(baskets, self._asking.top, self._items_allowed(), spread)
            rankings = (
                self._answer([], [user], recommender.ratings_of(user), kets)
                for user, kets in zip(users, found, strict=True)
            )
            yield from _in_blocks("recommending to every user", len(users), rankings)

        self._stream(blocks(), take)

    def _answer(self, typed: list[str], names: list[Name], basket: Kets, found: Kets) -> Ranking:
        recommender = self._recommender()

        def why(item: str) -> Kets:
            return recommender.reasons(basket, item, REASONS)

        return self._ranking(typed, names, found, recommender.item_side, why)

    def _resolve(self, pool: Pool, typed: str, may_guess: bool) -> Name:
        if not isinstance(typed, Name):
            return resolve(pool, typed, self._details, may_guess)
        if (name := pool.placed(self._own(typed))) is None:
            raise EvaluationError(f"{self._titled(typed)!r} {pool.refusal}")
        return name

    def _own(self, name: Name) -> str:
        """Its side may come from other operators than these."""
        return name if self.method.sides else name.label

    def _items_allowed(self) -> "Bools | None":
        return self._allowed(self._recommender().item_side)

    def _theme_count(self) -> int:
        return self._recommender().count

    def _recommender(self) -> "Recommender":
        from semantic_db.search.recommending import Recommender

        return Recommender.of(self._machine, self.method)
