"""Print ten recommendations for every user of a ratings file, by implicit's ALS."""

import json
import sys

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix


def main(path: str) -> None:
    table = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(0, 1, 2))
    (users, rows), (films, columns) = (
        np.unique(table[:, at].astype(int), return_inverse=True) for at in (0, 1)
    )
    ratings = csr_matrix((table[:, 2].astype(np.float32), (rows, columns)))
    model = AlternatingLeastSquares(32, regularization=10, alpha=0.2)
    model.fit(ratings, show_progress=False)
    best, scores = model.recommend(np.arange(len(users)), ratings, 10)
    for user, own, values in zip(
        users.tolist(), films[best].tolist(), scores.tolist(), strict=True
    ):
        matches = [{"name": x, "score": c} for x, c in zip(own, values, strict=True)]
        print(json.dumps({"name": user, "matches": matches}))


if __name__ == "__main__":
    main(*sys.argv[1:])
