"""nDCG at 10 on MovieLens, with every fifth rating held out. One of 4 or more is a hit."""

from functools import partial
from pathlib import Path

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix

from benchmarks.report import AtLeast, Row
from semantic_db import SemanticDB

TOP, LIKED, TARGET = 10, 4, 0.315
# Rows are counted from 1, and held out by what is left of their number after dividing by 5. Our
# method was chosen on splits 1 and 2, and the peer's settings are chosen on the first of those.
REPORTED, TUNING = (0, 3, 4), 1
# Factors, regularisation and the confidence in a rating.
ALS_SETTINGS = [
    *((factors, 10, alpha) for factors in (16, 32, 64) for alpha in (0.2, 0.4)),
    *((16, 30, 1), (32, 5, 0.1), (64, 5, 0.1)),
]


class Split:
    def __init__(self, data_folder: Path, remainder: int) -> None:
        table = np.loadtxt(data_folder / "movielens" / "ratings.csv", delimiter=",", skiprows=1)
        users, films = (np.unique(table[:, at], return_inverse=True)[1] for at in (0, 1))
        is_held = np.arange(1, len(table) + 1) % 5 == remainder
        shape = users.max() + 1, films.max() + 1
        self.known, held = (
            csr_matrix((table[own, 2], (users[own], films[own])), shape)
            for own in (~is_held, is_held)
        )
        self.hits = held.toarray() >= LIKED
        self.users = (self.hits.any(1) & (self.known.toarray() >= LIKED).any(1)).nonzero()[0]

    def ndcg(self, best: np.ndarray) -> float:
        """`best` has a row of films for each of `users`."""
        gains, hits = 1 / np.log2(np.arange(TOP) + 2), self.hits[self.users]
        ideal = gains.cumsum()[np.minimum(hits.sum(1), TOP) - 1]
        return float((np.take_along_axis(hits, best, 1) @ gains / ideal).mean())


def ours(split: Split) -> float:
    db, (users, films) = SemanticDB(), split.known.shape
    db.learn_matrix("rated", split.known, (f"user {n}" for n in range(users)), range(films))
    answers = (db.recommend(user=f"user {n}", top=TOP) for n in split.users)
    return split.ndcg(np.array([[int(match.name) for match in own] for own in answers]))


def als(split: Split, settings: tuple[int, float, float]) -> float:
    factors, regularization, alpha = settings
    model = AlternatingLeastSquares(factors, regularization, alpha, random_state=2016)
    model.fit(split.known, show_progress=False)
    return split.ndcg(model.recommend(split.users, split.known[split.users], TOP)[0])


def measure(data_folder: Path) -> list[Row]:
    tuned = max(ALS_SETTINGS, key=partial(als, Split(data_folder, TUNING)))
    rows: list[Row] = []
    for remainder in REPORTED:
        split, what = Split(data_folder, remainder), f"recommendations: nDCG at {TOP}"
        what = f"the same, holding out rows {remainder}, {remainder + 5}, …" if remainder else what
        theirs = als(split, tuned)
        rows.append(AtLeast(what, ours(split), "implicit's ALS", theirs, TARGET, "{:.3f}".format))
    return rows
