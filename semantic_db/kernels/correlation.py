"""Spearman's rank correlation."""

from collections.abc import Sequence

import numpy as np

from semantic_db.kernels.arrays import Floats


def spearman(a: Sequence[float], b: Sequence[float]) -> float | None:
    """None where it has no value: when either side lacks two different numbers."""
    if len(set(a)) < 2 or len(set(b)) < 2:
        return None
    return round(float(np.corrcoef(_ranks(a), _ranks(b))[0, 1]), 12)


def _ranks(numbers: Sequence[float]) -> Floats:
    """Equal numbers share the mean of their ranks."""
    _, groups, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
    ranks: Floats = (sizes.cumsum() - (sizes - 1) / 2)[groups]
    return ranks
