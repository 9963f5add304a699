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
            assert (
                table.keys.tolist()
                == labels.LabelTable.of(table.buffer, table.offsets).keys.tolist()
            )


@pytest.mark.parametrize("seed", range(10))
def test_a_numbering_equals_a_list(seed):
    rng = Random(seed)
    plain = list(range(rng.choice([0, 5])))
    numbering = labels.Numbering.of_first(len(plain))
    for turn in range(1, 60):
        ids = rng.choices(range(4 * turn), k=rng.choice([0, 1, 3, 20]))
        numbering.extend(np.array(ids, np.int32))
        plain = list(dict.fromkeys(plain + ids))
        if rng.random() < 0.2:
            del plain[rng.randrange(len(plain) + 1) :]
            numbering = numbering.cut_back(len(plain))
        asked = range(-1, 5 * turn)
        expected = [plain.index(x) if x in plain else -1 for x in asked]
        assert numbering.ids.tolist() == plain
        assert list(map(numbering.ordinal, asked)) == expected
        assert numbering.ordinals_of(np.array(asked)).tolist() == expected
