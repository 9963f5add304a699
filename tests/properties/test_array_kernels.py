import math
from contextlib import ExitStack
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from semantic_db.kernels import labels
from semantic_db.kernels.columns import read_decimals
from semantic_db.kernels.labels import Spans, hash_of
from semantic_db.values.kets import heaviest_first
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


def decimal(rng):
    def digits(least):
        return "".join(rng.choices("0123456789", k=rng.randint(least, rng.choice([2, 8, 20]))))

    return rng.choice(["", "", "-"]) + digits(1) + rng.choice(["", "." + digits(0)])


@pytest.mark.parametrize("seed", range(3))
def test_plain_decimals_read_as_float_does(seed):
    rng = Random(seed)
    texts = ["-0", "0.", "9007199254740993", *(decimal(rng) for _ in range(3000))]
    numbers = read_decimals(Spans.of(texts)).tolist()
    assert list(map(repr, numbers)) == [repr(float(each)) for each in texts]


def test_anything_else_is_read_rightly_or_left_unread():
    rng = Random(0)
    for _ in range(400):
        number = decimal(rng)
        at = rng.randint(0, len(number))
        odd = number[:at] + rng.choice([*"-+._ e/\0٣", "e-7", "e999", "inf"]) + number[at:]
        found = read_decimals(Spans.of([odd, "-", "", "."])).tolist()
        assert all(map(math.isnan, found[1:]))
        if not math.isnan(found[0]):
            assert math.isfinite(found[0])
            assert found[0] == float(odd), odd
            assert odd.isascii() and "_" not in odd


def test_sorting_in_runs_equals_one_stable_sort(monkeypatch):
    monkeypatch.setattr("semantic_db.values.kets._RUN", 7)
    rng = Random(3)
    for size in (0, 1, 7, 8, 60):
        kets = {str(n): float(rng.randrange(4)) for n in range(size)}
        expected = sorted(kets.items(), key=lambda term: -term[1])
        assert list(heaviest_first(kets).items()) == expected
