"""A typed top-30 search beside scipy.sparse, and a search straight after an edit."""

import random
from statistics import mean, median

import numpy as np
from scipy.sparse import csr_array

from benchmarks.measure import BenchmarkError, time_call
from benchmarks.peers.with_scipy import Wikivecs, read_wikivecs
from benchmarks.report import Row
from benchmarks.workload import BUILD_WIKIVEC, Settings, link_file
from semantic_db import SemanticDB

Ranking = list[tuple[str, float]]

TOP = 30
MIN_IN_LINKS = 50
PAGES_PER_REPEAT = 100
TURN = 50
WARM_UPS = 3
EDITS = 50
SEED = 2016


class SparseSearch:
    """Row times transpose. That gives `simm` except where hashes collide."""

    def __init__(self, wikivecs: Wikivecs) -> None:
        self.labels = wikivecs.labels
        self.matrix = wikivecs.matrix
        self.transpose: csr_array = self.matrix.T.tocsr()
        self.in_links = self.matrix.sum(axis=1)

    def top(self, row: int) -> Ranking:
        shared = self.matrix[row : row + 1] @ self.transpose
        scores = shared.data / np.maximum(self.in_links[shared.indices], self.in_links[row])
        best = np.argpartition(-scores, min(TOP, len(scores)) - 1)[:TOP]
        best = best[np.argsort(-scores[best])]
        labels = [self.labels[other] for other in shared.indices[best].tolist()]
        return list(zip(labels, scores[best].tolist(), strict=True))

    def exact_top_scores(self, row: int) -> list[float]:
        """Follow the definition of `simm`, collisions included. For checking, not timing."""
        query = self.matrix[row : row + 1]
        holders = self.transpose[query.indices].tocoo()
        shares = np.minimum(
            query.data[holders.row] / self.in_links[row], holders.data / self.in_links[holders.col]
        )
        scores = np.bincount(np.unique(holders.col, return_inverse=True)[1], shares)
        return np.sort(scores)[::-1][:TOP].tolist()


def search(db: SemanticDB, page: str) -> Ranking:
    # Reading the labels is timed too, as it is for the peer.
    return list(db.run(f"select[1,{TOP}] similar-input[wikivec] wikivec |{page}>").items())


def time_searches(db: SemanticDB, peer: SparseSearch, rows: list[int]) -> list[Row]:
    ours, theirs, answers = [], [], []
    # Turns of several searches share out the machine's noise, yet neither side has the other's
    # data in its cache.
    for start in range(0, len(rows), TURN):
        for row in rows[start : start + TURN]:
            seconds, answer = time_call(search, db, peer.labels[row])
            ours.append(seconds)
            answers.append(answer)
        theirs += [time_call(peer.top, row)[0] for row in rows[start : start + TURN]]

    for row, answer in zip(rows, answers, strict=True):
        found, expected = [score for _, score in answer], peer.exact_top_scores(row)
        if len(found) != len(expected) or not np.allclose(found, expected, rtol=0, atol=1e-9):
            raise BenchmarkError(f"the search for |{peer.labels[row]}> gave the wrong scores")

    what = f"top {TOP} search, median of {len(rows)} pages with {MIN_IN_LINKS} or more in-links"
    return [
        Row(what, median(ours), "scipy.sparse", median(theirs), 0.1),
        Row("the same, mean", mean(ours), "scipy.sparse", mean(theirs)),
    ]


def time_searches_after_edits(db: SemanticDB, pages: list[str]) -> Row:
    """Compare pairs of neighbours in `pages`, which are in order of size."""
    normal, after_edit = [], []
    for number, (first, second) in enumerate(zip(pages[::2], pages[1::2], strict=False)):
        # The new rule copies the one searched for, so a stale index would show.
        pattern = db.run(f"wikivec |{second}>")
        terms = " + ".join(f"{weight:g}|{label}>" for label, weight in pattern.items())
        normal.append(time_call(search, db, first)[0])
        db.run(f"wikivec |new {number}> => {terms}")
        seconds, answer = time_call(search, db, second)
        after_edit.append(seconds)
        if f"new {number}" not in dict(answer):
            raise BenchmarkError(f"the search for |{second}> missed a rule just learned")
    what = "search straight after learning a rule"
    return Row(what, median(after_edit), "ours, normal search", median(normal), 2)


def measure(settings: Settings) -> list[Row]:
    links = link_file(settings.folder, settings.pages)
    peer_build, peer = time_call(SparseSearch, read_wikivecs(links))
    db = SemanticDB()
    db.load(links)
    db.run(BUILD_WIKIVEC)

    # Each page is searched for once only, so that no cache can help.
    rows = np.flatnonzero(peer.in_links >= MIN_IN_LINKS).tolist()
    random.Random(SEED).shuffle(rows)
    warm_up, rows = rows[:WARM_UPS], rows[WARM_UPS:]
    pairs = min(EDITS, len(rows) // 4)
    if pairs == 0:
        raise BenchmarkError(f"too few pages have {MIN_IN_LINKS} in-links; raise --pages")
    for_edits = sorted(rows[: 2 * pairs], key=lambda row: peer.in_links[row])
    sample = rows[2 * pairs :][: PAGES_PER_REPEAT * settings.repeats]

    build = sum(time_call(search, db, peer.labels[row])[0] for row in warm_up)
    return [
        *time_searches(db, peer, sample),
        Row(f"first {WARM_UPS} searches, building the index", build, "scipy transpose", peer_build),
        time_searches_after_edits(db, [peer.labels[row] for row in for_edits]),
    ]
