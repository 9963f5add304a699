from contextlib import nullcontext
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from semantic_db.kernels import labels
from semantic_db.kernels.labels import LabelTable, Spans
from semantic_db.kernels.native import core
from twins import small_blocks


def text(rng):
    stem = rng.choice(["", "a" * 7, "a" * 8, "é" * 8, "b" * rng.randrange(75)])
    return stem + "".join(rng.choices("ab\0\n😀", k=rng.randrange(4)))


def test_every_byte_of_a_text_counts_in_its_hash(monkeypatch):
    monkeypatch.setattr(labels, "SEED", Random(0).getrandbits(64))
    texts = [("a" * at + "b").ljust(size, "a") for size in range(100) for at in range(size)]
    assert len(set(Spans.of(texts).hashed().hashes)) == len(texts)


@pytest.mark.parametrize("seed", range(16))
def test_interning_equals_a_dict(seed):
    rng = Random(seed)
    # With a seed of 0, most hashes collide.
    hashing = patch.object(labels, "SEED", rng.getrandbits(64) * (seed % 4 > 0))
    with hashing, small_blocks() if seed % 2 else nullcontext():
        table, numbers = LabelTable(), {}
        for _ in range(12):
            texts = [text(rng) for _ in range(rng.choice([0, 1, 10, 80, 600]))]
            ids = table.intern_texts(texts)
            assert ids.tolist() == [numbers.setdefault(each, len(numbers)) for each in texts]
            assert table.texts(ids) == texts
            if rng.random() < 0.4:
                table = table.take(np.arange(len(table)))
            asked = [text(rng) for _ in range(rng.choice([5, 30]))]
            assert table.find_all(asked).tolist() == [numbers.get(each, -1) for each in asked]


def test_translating_keeps_each_label():
    rng = Random(0)
    for count in range(40):
        ours, theirs = LabelTable(), LabelTable()
        ours.intern_texts(text(rng) for _ in range(9))
        texts = rng.choices([text(rng) for _ in range(15)], k=count)
        assert ours.texts(ours.translated(theirs, theirs.intern_texts(texts))) == texts


def test_spans_are_joined_and_start_as_strings_do():
    rng = Random(1)
    for count in range(40):
        texts, prefix = [text(rng) for _ in range(count)], text(rng)[: rng.randrange(10)]
        spans = Spans.of(texts)[::-1]
        with small_blocks():
            assert spans.end_to_end()[0].tobytes() == "".join(texts[::-1]).encode()
            assert spans.start_with(prefix).tolist() == [x.startswith(prefix) for x in texts[::-1]]


def test_ctrl_c_after_the_core_has_numbered_labels_leaves_a_numbering_as_it_was():
    numbering, admit = labels.Numbering.of_first(2), core.admit

    def interrupted(*arguments):
        admit(*arguments)
        raise KeyboardInterrupt

    with patch.object(core, "admit", interrupted), pytest.raises(KeyboardInterrupt):
        numbering.extend(np.array([5, 1, 3]))
    numbering.extend(np.array([3, 5]))
    assert numbering.ids.tolist() == [0, 1, 3, 5]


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


def test_a_table_writes_to_no_bytes_that_it_was_lent():
    text = np.frombuffer(bytearray(b"abcdef"), np.uint8)
    table = LabelTable.of(text, np.array([0, 1]))
    assert table.texts(table.intern_texts(["x", "a"])) == ["x", "a"]
    assert text.tobytes() == b"abcdef"
