from contextlib import ExitStack
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from semantic_db.kernels import labels
from semantic_db.kernels.labels import Spans, hash_of
from twins import small_blocks

# The bits of a hash that are kept: all, a few of the tag, only some below the tag, and none.
HASH_MASKS = [2**64 - 1, 7 << 61, 3 << 62 | 3 << 24, 0]


def text(rng):
    stem = rng.choice(["", "a" * 7, "a" * 8, "é" * 8, "b" * 70])
    return stem + "".join(rng.choices("ab\0\n😀", k=rng.randrange(4)))


@pytest.mark.parametrize("mask", HASH_MASKS, ids=hex)
@pytest.mark.parametrize("seed", range(4))
def test_interning_equals_a_dict(seed, mask):
    rng = Random(seed)
    hashes = Spans.hashes
    with ExitStack() as patches:
        patches.enter_context(patch.object(Spans, "hashes", lambda s: hashes(s) & np.uint64(mask)))
        patches.enter_context(patch.object(labels, "hash_of", lambda data: hash_of(data) & mask))
        if seed % 2:
            patches.enter_context(small_blocks())
        table, numbers = labels.LabelTable(), {}
        for _ in range(8):
            texts = [text(rng) for _ in range(rng.choice([0, 1, 10, 80]))]
            ids = table.intern_texts(texts)
            assert ids.tolist() == list(map(numbers.setdefault, texts, ids.tolist()))
            assert sorted(numbers.values()) == list(range(len(table)))
            assert table.texts(ids) == texts
            asked = [text(rng) for _ in range(20)]
            expected = [numbers.get(each, -1) for each in asked]
            assert table.find_all(asked).tolist() == list(map(table.find, asked)) == expected
