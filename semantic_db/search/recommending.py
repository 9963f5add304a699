"""Recommending: a user's ratings, spread over the themes of everybody's.

With the ratings as a matrix UΣVᵀ, those of one user, r, give r·V·diag(σ²/(σ² + λ))·Vᵀ. That is
ridge regression from the items to themselves.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from semantic_db import progress
from semantic_db.kernels.arrays import Bools, Ints, Spread, in_parallel, offsets_of
from semantic_db.kernels.kets import ArrayKets, as_arrays, each_row
from semantic_db.kernels.measures import row_sums
from semantic_db.kernels.nearest import Predictions, query_blocks
from semantic_db.kernels.postings import best_first
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.themes import DECIMALS, Vectors, groups_of
from semantic_db.search.method import Method
from semantic_db.search.ranking import Recaller
from semantic_db.search.resolving import Pool
from semantic_db.search.sides import FIRST_SIDE, Name, side_of
from semantic_db.search.sources import gathered, label_of, version_of
from semantic_db.search.themes import compressed
from semantic_db.values.kets import Kets

# λ is the square of this theme's strength, or with few themes that of the one a quarter down.
_HALVED_THEME = 16
# A user's ratings are divided by this power of their length, so the keenest do not set the themes.
_EVENING = 1 / 3


class Recommender:
    """The subjects of the method's operators are the users, and their objects the items."""

    def __init__(self, machine: Recaller, method: Method) -> None:
        context = machine.context
        self._context, self._method, self._labels = context, method, context.labels
        self.user_side, self.item_side = (method.sides or [(FIRST_SIDE, FIRST_SIDE)])[0]
        with progress.task(f"reading the ratings of {method.source}"):
            sources = gathered(machine, method)
            self._ratings = sources.patterns[0 : len(sources.owners)]
        self._users = ArrayKets(self._labels, sources.owners)
        # By label number. The last stands for all later labels, and for -1.
        self._popularity = np.bincount(self._ratings.ids, minlength=len(self._labels) + 1)
        self._items = ArrayKets(self._labels, self._popularity.nonzero()[0])
        self._row_of = np.full(len(self._labels) + 1, -1, np.int32)
        self._row_of[sources.owners] = np.arange(len(sources.owners))
        themes, matrix, self._columns = compressed(context, method, _evened(self._ratings), None)
        self._basis, self._ids = themes.basis, label_of(themes.features)
        self._groups, self.count = groups_of(matrix)[1], len(themes.strengths)
        squares = np.square(themes.strengths)
        self._trust = squares / (squares + squares[: min(_HALVED_THEME, self.count // 4 + 1)][-1:])

    @staticmethod
    def of(machine: Recaller, method: Method) -> "Recommender":
        version = version_of(machine.context, method)
        return machine.context.cached(method, version, lambda: Recommender(machine, method))

    def users(self) -> Pool:
        def size(user: Name) -> int:
            return len(self.ratings_of(user))

        own = lambda: self._users, self._user, size, lambda x: self._item(x) is not None
        refusal = f"has no items of its own in {self._method.operators}"
        return Pool(self._context, self._method, "user", *own, refusal)

    def items(self) -> Pool:
        def size(item: Name) -> int:
            return int(self._popularity[self._labels.find(item)])

        own = lambda: self._items, self._item, size, lambda x: self._user(x) is not None
        refusal = f"is among nobody's items in {self._method.operators}"
        return Pool(self._context, self._method, "item", *own, refusal)

    def ratings_of(self, user: str) -> Kets:
        """The user must have some. One that is an item too has itself at 0, to be left out."""
        own = self._ratings[self._row(user) : self._row(user) + 1]
        ratings = ArrayKets(self._labels, own.ids, own.coefficients)
        # A number may well mean another thing on each side, though no header said so.
        is_item = not (self._method.sides or user.isdigit()) and self._item(str(user)) is not None
        return {user: 0.0, **ratings} if is_item else ratings

    def rankings(
        self,
        baskets: Iterable[Kets],
        top: int | None,
        allowed: Bools | None = None,
        spread: Spread | None = None,
    ) -> Iterator[Kets]:
        """For each basket of rated items, the best of the other items."""
        if not (every := list(map(self._rated, baskets))):
            return
        items, ratings = zip(*every, strict=True)
        queries = np.empty((len(items), self.count), np.float32)
        for query, own, shares in zip(queries, items, ratings, strict=True):
            query[:] = shares @ self._basis[own] * self._trust
        offsets = offsets_of(np.array(list(map(len, items))))
        rated = Rows(offsets, np.concatenate(items), np.concatenate(ratings))
        offered = None if allowed is None else allowed.take(self._ids, mode="clip")
        work = Predictions(self._basis, self._groups, queries, rated, top, offered).best
        for found in (spread or in_parallel)(work, query_blocks(len(queries), len(self._basis))):
            yield from each_row(self._labels, found.with_ids(self._ids[found.ids]))

    def reasons(self, basket: Kets, item: str, top: int | None = None) -> Kets:
        """The items of the basket that speak most for another, with their parts of its score."""
        (own, ratings), (target, _) = self._rated(basket), self._rated({item: 1.0})
        if not len(target):
            return {}
        terms = ratings * (self._basis[own] @ (self._basis[target[0]] * self._trust))
        terms *= (self._groups[own] == self._groups[target[0]]) & (own != target[0])
        order, scores = best_first(
            np.arange(len(own)), terms.astype(float).round(DECIMALS).clip(0), top
        )
        names = (Name.on(self.item_side, x) for x in self._labels.texts(self._ids[own[order]]))
        return dict(zip(names, scores.tolist(), strict=True))

    def _user(self, label: str) -> Name | None:
        is_user = side_of(label) in (None, self.user_side) and self._row(label) >= 0
        return Name.on(self.user_side, label) if is_user else None

    def _item(self, label: str) -> Name | None:
        count = self._popularity[min(self._labels.find(label), len(self._popularity) - 1)]
        is_item = count and side_of(label) in (None, self.item_side)
        return Name.on(self.item_side, label) if is_item else None

    def _row(self, user: str) -> int:
        return int(self._row_of[min(self._labels.find(user), len(self._row_of) - 1)])

    def _rated(self, basket: Kets) -> tuple[Ints, Vectors]:
        """The columns of the items that the themes know, and their shares of the best rating."""
        kets = as_arrays(self._labels, basket)
        columns = self._columns[np.minimum(kets.ids, len(self._columns) - 1)]
        ratings = kets.weights()[columns >= 0]
        shares = ratings / (np.abs(ratings).max(initial=0) or 1)
        return columns[columns >= 0], shares.astype(np.float32)


def _evened(ratings: Rows) -> Rows:
    """At a size that single precision can hold, which does not change with every new rating."""
    largest = np.abs(ratings.weights()).max(initial=0)
    if not 1e-6 < largest < 1e6:
        ratings = Rows(ratings.offsets, ratings.ids, ratings.weights() / (largest or 1))
    lengths = np.sqrt(row_sums(ratings, np.square(ratings.weights())))
    return ratings.scaled(np.where(lengths > 0, lengths, 1) ** -_EVENING)
