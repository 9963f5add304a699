from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from semantic_db.kernels import all_pairs
from semantic_db.kernels.kets import rows_of
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.measures import MEASURES, SIMM
from semantic_db.search.index import Index


def tagged(rng, count):
    weights = rng.choice([[1], [1, 1, 2], [0.1, 0.7, 1, 3, 5]])
    tags, others = rng.choice([[1], [1, 2], [0, 1, 2, 3]]), rng.choice([[0], [0, 1], [1, 2, 5]])
    for _ in range(count):
        labels = [f"tag {n}" for n in rng.sample(range(3), rng.choice(tags))]
        labels += [f"x{n}" for n in rng.sample(range(count), rng.choice(others))]
        yield {x: float(rng.choice(weights)) for x in rng.sample(labels, len(labels))}


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("seed", range(12))
def test_leaving_out_outranked_rows_changes_no_ranking(seed, measure):
    rng, labels, measure = Random(seed), LabelTable(), MEASURES[measure]
    rows, top = rows_of(labels, list(tagged(rng, 150))), rng.choice([1, 2, 5])
    excluded = np.array([rng.random() < seed % 2 / 5 for _ in range(len(rows))])
    rows = rows if measure is SIMM else measure.normalised(rows)
    index = Index(labels, np.arange(len(rows)), rows, measure, excluded)

    def rankings(**settings):
        with patch.multiple(all_pairs, _JOB_TERMS=3000, **settings):
            return [
                (query, own.ids.tolist(), own.weights().tolist())
                for queries, matches in index.all_rankings(top)
                for at, query in enumerate(queries.tolist())
                for own in [matches[at : at + 1]]
            ]

    assert rankings(_COMMON=8, _WORTH_LEAVING_OUT=2) == rankings(_WORTH_LEAVING_OUT=0)


def test_three_tags_need_no_more_terms_for_each_of_more_names():
    def terms(count):
        rows = rows_of(LabelTable(), [{f"tag {n % 3}": 1.0} for n in range(count)])
        space = all_pairs.Space(rows, MEASURES["cosine"], np.zeros(count))
        return all_pairs._Pairs(space, 10).terms[-1]

    assert terms(6000) == 10 * terms(600)
