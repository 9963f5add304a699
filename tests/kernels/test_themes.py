"""The decomposition and the rankings of dense rows, against numpy and the plain definitions."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from semantic_db.kernels import nearest, themes
from twins import small_blocks


def sparse(seed, shape, share=0.2):
    rng = np.random.default_rng(seed)
    return csr_array((rng.random(shape) * (rng.random(shape) < share)).astype(np.float32))


@pytest.mark.parametrize("shape", [(40, 25), (25, 40), (1, 9), (9, 1)])
def test_enough_themes_hold_the_whole_matrix(shape):
    matrix = sparse(1, shape, 0.5)
    basis, strengths = themes.decomposed(matrix, 100)
    expected = np.linalg.svd(matrix.toarray(), compute_uv=False)
    assert strengths == pytest.approx(expected, rel=1e-3)
    assert matrix @ basis @ basis.T == pytest.approx(matrix.toarray(), abs=1e-3)


@pytest.mark.parametrize("shape", [(300, 200), (200, 300)])
def test_the_first_themes_are_the_strongest_and_the_same_each_time(shape):
    rng = np.random.default_rng(2)
    dense = rng.random((shape[0], 6)) @ rng.random((6, shape[1])) + sparse(3, shape).toarray() / 9
    basis, strengths = themes.decomposed(matrix := csr_array(dense.astype(np.float32)), 5)
    _, expected, axes = np.linalg.svd(dense)
    assert strengths == pytest.approx(expected[:5], rel=1e-3)
    assert np.abs(axes[:5] @ basis) == pytest.approx(np.eye(5), abs=0.01)
    assert np.array_equal(basis, themes.decomposed(matrix, 5)[0])


def test_a_matrix_holds_no_more_themes_than_its_rank():
    twice = csr_array(np.tile(sparse(4, (3, 30), 0.6).toarray(), (20, 1)))
    assert len(themes.decomposed(twice, 10)[1]) == 3
    assert themes.decomposed(csr_array((4, 5), dtype=np.float32), 10)[0].shape == (5, 0)


def test_a_weak_large_group_gets_themes_of_its_own():
    dense = np.zeros((60, 60), np.float32)
    dense[:30, :30], dense[30:, 30:] = (
        100 * sparse(5, (30, 30)).toarray(),
        sparse(6, (30, 30)).toarray(),
    )
    basis, _ = themes.decomposed_apart(csr_array(dense), 4)
    assert np.linalg.matrix_rank(basis[30:]) == np.linalg.matrix_rank(basis[:30]) == 4


@pytest.mark.parametrize("seed", range(10))
def test_groups_are_the_connected_components(seed):
    matrix = sparse(seed, (50, 40), 0.03)
    with small_blocks():
        found = np.concatenate(themes.groups_of(matrix))
    graph = np.zeros((90, 90))
    graph[:50, 50:] = matrix.toarray()
    expected = connected_components(graph, directed=False)[1]
    is_used = np.append(np.diff(matrix.indptr) > 0, np.ones(40, bool))
    found, expected = found[is_used], expected[is_used]
    assert np.array_equal(found == found[:, None], expected == expected[:, None])


def test_rows_that_share_a_vector_have_its_direction():
    matrix = sparse(7, (400, 6), 0.1)
    matrix = matrix[np.diff(matrix.indptr) > 0]
    examples, which = themes.distinct_rows(matrix)
    every = themes.directions(matrix, np.eye(6, dtype=np.float32))
    assert len(examples) < len(which) and every[examples][which] == pytest.approx(every)


@pytest.mark.parametrize("top", [1, 5, 999, None])
def test_the_best_rows_are_those_of_a_sort(top):
    scores = np.random.default_rng(8).integers(-5, 9, 200).astype(np.float32) / 8
    expected = sorted((scores > 0).nonzero()[0], key=lambda row: -scores[row])[:top]
    rows, best = nearest.best_rows(scores, top)
    assert (rows.tolist(), best.tolist()) == (expected, scores[expected].tolist())
