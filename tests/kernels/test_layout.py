import numpy as np
import pytest

from semantic_db.kernels.layout import laid_out
from semantic_db.kernels.themes import unit


def test_near_vectors_stay_near_and_the_places_repeat():
    rng = np.random.default_rng(0)
    kinds = np.arange(300) % 6
    vectors = unit(
        (rng.normal(size=(6, 20))[kinds] + rng.normal(0, 0.3, (300, 20))).astype(np.float32)
    )
    places = laid_out(vectors)
    distances = np.linalg.norm(places - places[:, None], axis=2) + 9 * np.eye(300)
    assert (kinds[distances.argmin(axis=1)] == kinds).mean() > 0.97
    assert np.array_equal(places, laid_out(vectors))


@pytest.mark.parametrize("shape", [(0, 3), (1, 3), (2, 1), (40, 2)])
def test_few_or_equal_vectors_get_places(shape):
    places = laid_out(np.ones(shape, np.float32))
    assert places.shape == (shape[0], 2) and (np.abs(places - 0.5) <= 0.5001).all()
