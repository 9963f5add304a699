"""Columns of a table, as spans: joining them, and finding where their texts change."""

from collections.abc import Sequence

import numpy as np

from semantic_db.kernels.arrays import Ints, blocks, for_each
from semantic_db.kernels.spans import Spans


def joined(parts: Sequence[Spans]) -> Spans:
    """The texts of all the parts in order. A buffer that they all share is not copied."""
    if len(parts) == 1:
        return parts[0]
    lengths = np.concatenate([part.lengths for part in parts])
    buffers = {id(part.buffer): part.buffer for part in parts}
    if len(buffers) == 1:
        return Spans(parts[0].buffer, np.concatenate([part.starts for part in parts]), lengths)
    shifts = dict(zip(buffers, np.cumsum([0, *map(len, buffers.values())]), strict=False))
    starts = np.concatenate([part.starts + shifts[id(part.buffer)] for part in parts])
    return Spans(np.concatenate(list(buffers.values())), starts, lengths)


def changes(texts: Spans) -> Ints:
    """Where each run of equal neighbours starts."""
    is_start = np.ones(len(texts), np.bool_)
    above, below = texts[:-1], texts[1:]

    def compare(block: slice) -> None:
        is_start[1:][block] = ~below[block].equal(above[block])

    for_each(compare, blocks(len(below)))
    return is_start.nonzero()[0]
