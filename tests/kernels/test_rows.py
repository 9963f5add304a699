from contextlib import nullcontext
from functools import reduce
from operator import add
from random import Random

import numpy as np
import pytest

from semantic_db.kernels.arrays import marks_of, offsets_of
from semantic_db.kernels.coefficients import Sparse, compact
from semantic_db.kernels.kets import ArrayKets, rows_of
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.measures import row_sums
from semantic_db.kernels.rows import Rows
from semantic_db.values.numbers import net
from twins import small_blocks

LABELS = 60


@pytest.fixture(params=range(12))
def rng(request):
    with small_blocks() if request.param % 2 else nullcontext():
        yield Random(request.param)


def plain_rows(rng, may_repeat=True):
    weights = rng.choice([[1.0], [1.0] * 9 + [2.0, -1.0], [1.0, 2.0], [0.1, 0.2, -0.3, 1.0, -0.0]])
    pick = rng.choices if may_repeat and rng.random() < 0.7 else rng.sample
    return [
        [(x, rng.choice(weights)) for x in pick(range(LABELS), k=rng.choice([0, 1, 3, 8, 9, 50]))]
        for _ in range(rng.choice([0, 1, 30]))
    ]


def packed(plain):
    ids, weights = ([ket[side] for row in plain for ket in row] for side in (0, 1))
    offsets = offsets_of(np.array(list(map(len, plain)), np.int64))
    return Rows(offsets, np.array(ids, np.int32), compact(np.array(weights)))


def unpacked(rows):
    kets = list(zip(rows.ids.tolist(), rows.weights().tolist(), strict=True))
    return [kets[rows.offsets[row] : rows.offsets[row + 1]] for row in range(len(rows))]


def test_taking_rows_is_indexing(rng):
    for _ in range(10):
        plain = plain_rows(rng)
        chosen = rng.choices(range(-1, len(plain)), k=rng.randrange(20))
        taken = packed(plain).take(np.array(chosen, np.int64))
        assert unpacked(taken) == [[*plain, []][row] for row in chosen]


def test_slicing_joining_and_dropping_keep_each_coefficient_with_its_ket(rng):
    for _ in range(20):
        parts = [plain_rows(rng) for _ in range(rng.randrange(1, 4))]
        plain, rows = reduce(add, parts), Rows.concatenate(list(map(packed, parts)))
        assert unpacked(rows) == plain
        block = slice(*sorted(rng.choices(range(len(plain) + 1), k=2)))
        assert unpacked(rows[block]) == plain[block]
        odd = [[ket for ket in row if ket[0] % 2] for row in plain]
        assert unpacked(rows.keeping(rows.ids % 2 == 1)) == odd
        assert rows.are_positive() == all(weight > 0 for row in plain for _, weight in row)


def test_coefficients_of_1_take_no_room():
    rows = packed([[(x, 1.0) for x in range(LABELS)], [(7, 1.0), (7, 1.0), (8, 1.0)]]).merged()
    for own in (
        rows,
        rows.take(np.array([1, 0])),
        Rows.concatenate([rows[0:1], packed([[(7, 2.0)]])]),
    ):
        assert isinstance(own.stored, Sparse) and own.stored.values.tolist() == [2]


def test_merging_is_adding_into_a_dict(rng):
    for turn in range(20):
        plain, renumbering = plain_rows(rng), rng.choices(range(-1, LABELS), k=LABELS)
        expected = [{} for _ in plain]
        for row, sums in zip(plain, expected, strict=True):
            for old, weight in row:
                if (new := renumbering[old] if turn % 2 else old) >= 0:
                    sums[new] = net(sums[new], weight) if new in sums else weight
        merged = packed(plain).merged(np.array(renumbering) if turn % 2 else None)
        assert unpacked(merged) == [list(sums.items()) for sums in expected]


def test_rows_by_key_are_those_that_mention_it(rng):
    for turn in range(20):
        plain, count = plain_rows(rng), rng.choice([7, 10**6])
        keys, names = rng.choices(range(count), k=LABELS), rng.choices(range(99), k=len(plain))
        expected = {}
        for name, row in zip(names, plain, strict=True):
            for label, weight in row:
                expected.setdefault(keys[label], []).append((name, weight))
        held, rows = packed(plain).inverted(np.array(names, np.int32), np.array(keys), count)
        assert list(zip(held.tolist(), unpacked(rows), strict=True)) == sorted(expected.items())

        rows = packed(plain).by_key(np.array(names, np.int32), None, LABELS)
        assert unpacked(rows) == [
            [
                (x, weight)
                for x, row in zip(names, plain, strict=True)
                for own, weight in row
                if own == label
            ]
            for label in range(LABELS)
        ], turn


def test_sums_and_marks(rng):
    for _ in range(10):
        rows = packed(plain := plain_rows(rng))
        sums = [reduce(add, (weight for _, weight in row), 0.0) for row in plain]
        assert row_sums(rows, rows.weights()).tolist() == sums
        assert marks_of(rows.ids, LABELS).nonzero()[0].tolist() == sorted({*rows.ids.tolist()})


def test_a_row_that_repeats_a_label_gives_offsets_that_fit():
    labels = LabelTable()
    rows = rows_of(labels, [ArrayKets(labels, labels.intern_texts("aba"))])
    assert unpacked(rows) == [[(0, 1), (1, 1)]]
    assert rows.offsets.tolist() == [0, 2]
