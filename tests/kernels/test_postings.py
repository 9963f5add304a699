from functools import reduce
from operator import add
from random import Random

import numpy as np
import pytest

from semantic_db.kernels.all_pairs import Space, all_nearest, earlier_matches
from semantic_db.kernels.measures import MEASURES, SIMM, single_kets
from semantic_db.kernels.postings import Postings, best_first, overlaps, rows_holding
from semantic_db.values.similarity import tidy_score

from .test_rows import packed, unpacked

LABELS = 300


def patterns(rng, count):
    weights = rng.choice([[1.0], [1.0, 2.0], [0.01, 0.7, 30.0]])
    for _ in range(count):
        length = rng.choice([0, 1, 1, 2, 3, 9, 40, 130])
        labels = rng.sample(range(rng.choice([length + 3, LABELS])), length)
        yield [(label, rng.choice(weights)) for label in labels]


def plain_sum(measure, query, row):
    row = dict(row)
    return reduce(add, (measure.combine(x, row[label]) for label, x in query if label in row), 0.0)


def plain_score(measure, query, row):
    total = plain_sum(measure, query, row)
    return total / (len(query) + len(row) - total) if measure.needs_lengths and total else total


def plain_ranking(scores, top):
    found = ((row, tidy_score(score)) for row, score in scores)
    return sorted((each for each in found if each[1] > 0), key=lambda x: (-x[1], x[0]))[:top]


def plain_pair_scores(measure, raw, plain, row):
    for other, kets in enumerate(plain):
        score = plain_score(measure, plain[row], kets)
        if measure is SIMM and score and len(raw[row]) == len(raw[other]) == 1:
            low, high = sorted((raw[row][0][1], raw[other][0][1]))
            score = low / high
        yield other, score


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("seed", range(4))
def test_both_searches_give_the_plain_sums(seed, name):
    rng, measure = Random(seed), MEASURES[name]
    rows = measure.normalised(packed(list(patterns(rng, rng.choice([3, 120])))))
    postings, plain = Postings(rows, measure), unpacked(rows)
    for query in filter(None, unpacked(measure.normalised(packed(list(patterns(rng, 15)))))):
        query[0] = rng.choice([query[0], (-1, query[0][1]), (10 * LABELS, query[0][1])])
        ids, values = map(np.array, zip(*query, strict=True))
        sums = [plain_sum(measure, query, row) for row in plain]
        assert overlaps(rows, ids, values, measure).tolist() == sums
        assert rows_holding(rows, ids).tolist() == np.nonzero(sums)[0].tolist()

        top = rng.choice([None, 1, 5, 10**12])
        excluded = np.array([rng.random() < 0.2 for _ in plain])
        scores = [(at, plain_score(measure, query, x)) for at, x in enumerate(plain)]
        scores = [each for each in scores if not excluded[each[0]]]
        ranked = best_first(*postings.search(ids, values, top, excluded), top)
        assert list(zip(*ranked, strict=True)) == plain_ranking(scores, top)
        assert len(postings.search(ids, values, -(10**7), None)[0]) == np.count_nonzero(sums)
        if top and len(best := plain_ranking(scores, top)) == top:
            found, _ = postings.search(ids, values, top, excluded, margin=0.5)
            assert {at for at, score in scores if score >= best[-1][1] / 2} <= {*found.tolist()}


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("seed", range(3))
def test_all_pairs_are_each_row_and_then_its_best_matches(seed, name):
    rng, measure = Random(seed), MEASURES[name]
    raw, top = list(patterns(rng, 50)), [1, 4, 999][seed]
    plain = unpacked(rows := measure.normalised(packed(raw)))
    singles = single_kets(packed(raw)) * (measure is SIMM)
    found = [x for _, own in all_nearest(Space(rows, measure, singles), top) for x in unpacked(own)]
    for row, kets in enumerate(plain):
        others = (x for x in plain_pair_scores(measure, raw, plain, row) if x[0] != row)
        assert found[row] == [(row, 1.0), *plain_ranking(others, top - 1)] * bool(kets)


@pytest.mark.parametrize("least", [0.01, 0.25, 0.5, 1])
def test_earlier_matches_are_those_that_reach_the_least_score(least):
    raw = list(map(sorted, patterns(Random(least), 60)))
    plain = unpacked(rows := SIMM.normalised(packed(raw)))
    jobs = earlier_matches(Space(rows, SIMM, single_kets(packed(raw))), least)
    assert sorted(pair for job in jobs for pair in zip(*job, strict=True)) == [
        (row, other)
        for row in range(len(plain))
        for other, score in plain_pair_scores(SIMM, raw, plain, row)
        if other < row and tidy_score(score) >= least
    ]
